#pragma once

#include <QTimer>
#include <QWidget>

class QProgressBar;

namespace lutra {

/// A job's name, progress and cancel button, for the status bar. Jobs that end at once never make it flicker.
class JobIndicator : public QWidget {
    Q_OBJECT

public:
    explicit JobIndicator(const QString& label, QWidget* parent = nullptr);

    void setBusy(bool busy);
    void setProgress(double share);

signals:
    void cancelRequested();

private:
    QProgressBar* bar_;
    QTimer delay_;
};

} // namespace lutra
