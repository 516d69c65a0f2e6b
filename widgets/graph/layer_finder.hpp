#pragma once

#include <QLineEdit>

namespace lutra {

class GraphView;

/// A search field that goes to a layer as its name or kind is typed.
class LayerFinder : public QLineEdit {
    Q_OBJECT

public:
    explicit LayerFinder(GraphView& view, QWidget* parent = nullptr);

signals:
    /// "2 of 7", "No match" or nothing.
    void statusChanged(const QString& status);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    std::vector<int> matches() const;
    /// Counts round in both directions.
    void goToMatch(int index);

    GraphView& view_;
    int index_ = 0;
};

} // namespace lutra
