#include "widgets/theme/empty_page.hpp"

#include "widgets/theme/labels.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace lutra {

EmptyPage::EmptyPage(const QString& view) : reason_(hintLabel()), attach_(new QPushButton(tr("Attach data…"))) {
    reason_->setObjectName(view + "Reason");
    reason_->setAlignment(Qt::AlignCenter);
    attach_->setObjectName(view + "Attach");
    connect(attach_, &QPushButton::clicked, this, &EmptyPage::dataRequested);
    auto* layout = new QVBoxLayout(this);
    layout->addStretch();
    layout->addWidget(reason_);
    layout->addWidget(attach_, 0, Qt::AlignCenter);
    layout->addStretch();
}

void EmptyPage::setReason(const QString& reason) {
    reason_->setText(reason);
}

void EmptyPage::setLacksData(bool lacksData) {
    attach_->setVisible(lacksData);
}

} // namespace lutra
