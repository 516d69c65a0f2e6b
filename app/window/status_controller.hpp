#pragma once

#include <QObject>

class QLabel;

namespace lutra {

class Shell;

/// The window's title, and the status bar's account of the model and the data.
class StatusController : public QObject {
    Q_OBJECT

public:
    explicit StatusController(Shell& shell);

private:
    void showProject();

    Shell& shell_;
    QLabel* summary_;
};

} // namespace lutra
