#include "widgets/frame/job_indicator.hpp"

#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QToolButton>

namespace lutra {

JobIndicator::JobIndicator(const QString& label, QWidget* parent) : QWidget(parent), bar_(new QProgressBar) {
    bar_->setFixedSize(110, 10);
    bar_->setTextVisible(false);
    bar_->setAccessibleName(label);
    auto* cancel = new QToolButton;
    cancel->setIcon(icon("close"));
    cancel->setIconSize({12, 12});
    cancel->setAutoRaise(true);
    cancel->setToolTip(tr("Cancel"));
    cancel->setAccessibleName(tr("Cancel: %1").arg(label));
    connect(cancel, &QToolButton::clicked, this, &JobIndicator::cancelRequested);

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(6, 0, 0, 0);
    row->addWidget(plainLabel(label));
    row->addWidget(bar_);
    row->addWidget(cancel);

    constexpr int noticeableMilliseconds = 150;
    delay_.setSingleShot(true);
    delay_.setInterval(noticeableMilliseconds);
    connect(&delay_, &QTimer::timeout, this, &QWidget::show);
    hide();
}

void JobIndicator::setBusy(bool busy) {
    if (busy) {
        // An empty range shows activity until the job reports a share.
        bar_->setRange(0, 0);
        delay_.start();
    } else {
        delay_.stop();
        hide();
    }
}

void JobIndicator::setProgress(double share) {
    constexpr int steps = 1000;
    bar_->setRange(0, steps);
    bar_->setValue(qRound(share * steps));
}

} // namespace lutra
