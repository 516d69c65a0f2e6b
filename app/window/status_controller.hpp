#pragma once

#include <QObject>

class QLabel;
class QToolButton;

namespace lutra {

class Shell;

/// The window's title, and the status bar's account of the model, the data and the design's notices.
class StatusController : public QObject {
    Q_OBJECT

public:
    explicit StatusController(Shell& shell);

private:
    void showProject();
    void showNotices();

    Shell& shell_;
    QLabel* summary_;
    QToolButton* notices_;
};

} // namespace lutra
