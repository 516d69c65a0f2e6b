#pragma once

#include <QAbstractScrollArea>

#include <memory>
#include <vector>

class QTextLayout;

namespace lutra {

class Listing;

/// Highlighted C++ to read, select, search and copy. Only the lines in view are laid out, so a file of a million
/// weights opens as fast as a short one.
class SourceView : public QAbstractScrollArea {
    Q_OBJECT

public:
    enum class Search { FromSelection, Next, Previous };

    explicit SourceView(QWidget* parent = nullptr);

    /// Another version of the same file stays at the same place of the same layer.
    void setListing(std::shared_ptr<const Listing> listing);
    const Listing* listing() const { return listing_.get(); }
    /// Fades the text.
    void setOutdated(bool outdated);
    void markLayers(std::vector<int> layers);
    /// Scrolls to the first marked layer that has lines here.
    void revealMarked();
    int topLine() const;

    /// Selects and shows a match, going round the end of the file. Tells whether there is one.
    bool find(const QString& text, Search search);
    QString selectedText() const;

signals:
    void layerClicked(int layer);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    int lineHeight() const;
    int linesInView() const;
    int gutterWidth() const;
    int textLeft() const;
    void fitScrollBars();
    void layOut(QTextLayout& layout, int line) const;
    int columnOf(std::size_t offset, int line) const;
    std::size_t offsetAt(const QPoint& point) const;
    bool isMarked(int line) const;
    void paintLine(QPainter& painter, int line, int top) const;
    void select(std::size_t anchor, std::size_t cursor);
    void revealCursor();
    void copy() const;

    std::shared_ptr<const Listing> listing_;
    std::vector<int> marked_;
    bool outdated_ = false;
    /// The ends of the selection, as offsets into the listing's text.
    std::size_t anchor_ = 0;
    std::size_t cursor_ = 0;
};

} // namespace lutra
