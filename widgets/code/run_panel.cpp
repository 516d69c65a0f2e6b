#include "widgets/code/run_panel.hpp"

#include "widgets/code/code_font.hpp"
#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTimer>

#include <mutex>
#include <utility>

namespace lutra {
namespace {

constexpr int mostLines = 5000;
constexpr std::size_t longestLine = 1000;
constexpr int refreshMilliseconds = 100;

QString clockTime(qint64 seconds) {
    return QString::asprintf("%lld:%02lld:%02lld", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

} // namespace

/// Holds the newest lines between refreshes, so that a talkative program cannot flood the window with events.
class RunPanel::Feed {
public:
    void add(std::string_view line) {
        const std::lock_guard lock(mutex_);
        lines_.append(toQString(line.substr(0, longestLine)) + (line.size() > longestLine ? "…" : ""));
        if (lines_.size() > mostLines) {
            lines_.removeFirst();
        }
    }

    QStringList take() {
        const std::lock_guard lock(mutex_);
        return std::exchange(lines_, {});
    }

private:
    std::mutex mutex_;
    QStringList lines_;
};

RunPanel::RunPanel(const QString& title, const QString& verb, QWidget* parent)
    : QWidget(parent), title_(title), verb_(verb), timer_(new QTimer(this)), status_(plainLabel()),
      run_(new QPushButton), log_(new QPlainTextEdit) {
    status_->setObjectName("runStatus");
    status_->setWordWrap(true);
    status_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    // A long path has nowhere to wrap, and must not widen the window.
    status_->setMinimumWidth(1);
    run_->setObjectName("run");
    auto* tools = new QPushButton(tr("Tools…"));
    tools->setObjectName("tools");
    log_->setAccessibleName(tr("Log"));
    log_->setFont(codeFont());
    log_->setReadOnly(true);
    log_->setLineWrapMode(QPlainTextEdit::NoWrap);
    log_->setMaximumBlockCount(mostLines);
    log_->setMinimumHeight(1);
    auto* row = new QHBoxLayout;
    row->addWidget(status_, 1);
    row->addWidget(run_, 0, Qt::AlignTop);
    row->addWidget(tools, 0, Qt::AlignTop);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(6, 6, 6, 6);
    layout->addLayout(row);
    layout->addWidget(log_, 1);

    timer_->setInterval(refreshMilliseconds);
    connect(timer_, &QTimer::timeout, this, [this] {
        takeLines();
        showState();
    });
    connect(run_, &QPushButton::clicked, this, [this] {
        if (state_ == State::Running) {
            emit stopRequested();
        } else {
            emit startRequested();
        }
    });
    connect(tools, &QPushButton::clicked, this, &RunPanel::toolsRequested);
    clear({});
}

std::function<void(std::string_view)> RunPanel::begin(const QString& message) {
    clear(message);
    state_ = State::Running;
    feed_ = std::make_shared<Feed>();
    age_.start();
    timer_->start();
    run_->setText(tr("Stop"));
    run_->setIcon(icon("stop"));
    showState();
    return [feed = feed_](std::string_view line) { feed->add(line); };
}

void RunPanel::end(State state, const QString& message) {
    takeLines();
    feed_.reset();
    timer_->stop();
    state_ = state;
    message_ = message;
    run_->setText(verb_);
    run_->setIcon(icon("run"));
    showState();
}

void RunPanel::clear(const QString& message) {
    outdated_ = false;
    end(State::Idle, message);
    log_->clear();
}

void RunPanel::setOutdated(bool outdated) {
    outdated_ = outdated;
    showState();
}

void RunPanel::takeLines() {
    if (const QStringList lines = feed_ ? feed_->take() : QStringList(); !lines.isEmpty()) {
        log_->appendPlainText(lines.join('\n'));
    }
}

void RunPanel::showState() {
    QString text = message_;
    QString mark;
    QColor colour = theme::mutedText();
    if (state_ == State::Running) {
        text += ' ' + clockTime(age_.elapsed() / 1000);
        mark = QStringLiteral(" …");
        colour = theme::text();
    } else if (state_ != State::Idle && outdated_) {
        text = tr("For another design than the current one: %1").arg(text);
    } else if (state_ != State::Idle) {
        mark = state_ == State::Passed ? QStringLiteral(" ✓") : QStringLiteral(" ⚠");
        colour = state_ == State::Passed ? theme::good() : theme::danger();
    }
    QPalette colours;
    colours.setColor(QPalette::WindowText, colour);
    status_->setPalette(colours);
    status_->setText(text);
    setWindowTitle(title_ + mark);
}

void RunPanel::changeEvent(QEvent* event) {
    QWidget::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) {
        showState();
    }
}

} // namespace lutra
