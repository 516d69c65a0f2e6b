#pragma once

#include <QElapsedTimer>
#include <QWidget>

#include <functional>
#include <memory>
#include <string_view>

class QLabel;
class QPlainTextEdit;
class QPushButton;
class QTimer;

namespace lutra {

/// The live log and the outcome of an outside program, with the buttons that start and stop it.
class RunPanel : public QWidget {
    Q_OBJECT

public:
    enum class State { Idle, Running, Passed, Failed };

    /// `verb` is on the button that starts a run.
    RunPanel(const QString& title, const QString& verb, QWidget* parent = nullptr);

    /// Starts an empty log. Any thread may call the result with a line, for as long as it likes.
    std::function<void(std::string_view)> begin(const QString& message);
    /// Ends the run, and keeps its log.
    void end(State state, const QString& message);
    /// Drops the log too.
    void clear(const QString& message);
    /// Whether the outcome is that of another design than the current one.
    void setOutdated(bool outdated);

    State state() const { return state_; }

signals:
    void startRequested();
    void stopRequested();
    void toolsRequested();

protected:
    void changeEvent(QEvent* event) override;

private:
    class Feed;

    void takeLines();
    void showState();

    QString title_;
    QString verb_;
    QString message_;
    State state_ = State::Idle;
    bool outdated_ = false;
    std::shared_ptr<Feed> feed_;
    QElapsedTimer age_;
    QTimer* timer_;
    QLabel* status_;
    QPushButton* run_;
    QPlainTextEdit* log_;
};

} // namespace lutra
