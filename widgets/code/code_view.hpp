#pragma once

#include "widgets/code/source_view.hpp"

class QComboBox;
class QLabel;
class QLineEdit;

namespace lutra {

struct FirmwareListing;

/// The Code tab: the files of the firmware, with the lines of the selected layers marked.
class CodeView : public QWidget {
    Q_OBJECT

public:
    /// Each command gets a button.
    explicit CodeView(const QList<QAction*>& commands, QWidget* parent = nullptr);

    void setFirmware(std::shared_ptr<const FirmwareListing> firmware);
    /// Fades the code, which is no longer that of the current design.
    void setOutdated();
    /// Shows nothing but the reason.
    void clear(const QString& reason);
    void setSelection(const std::vector<int>& layers);

signals:
    void shown();
    void layerChosen(int layer);

protected:
    bool event(QEvent* event) override;

private:
    void turnToSelection();
    void showFile();
    void showStatus();
    void search(SourceView::Search direction);

    std::shared_ptr<const FirmwareListing> firmware_;
    std::vector<int> selection_;
    bool outdated_ = false;
    /// The selection has changed since the code was last scrolled to it.
    bool revealIsDue_ = false;
    QComboBox* files_;
    QLineEdit* search_;
    QLabel* status_;
    QLabel* reason_;
    SourceView* source_;
};

} // namespace lutra
