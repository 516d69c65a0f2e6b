#include "widgets/explore/job_list.hpp"

#include "widgets/theme/labels.hpp"

#include <QBoxLayout>
#include <QGridLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>

#include <utility>

namespace lutra {

class JobList::Row : public QFrame {
public:
    Row() : title_(headingLabel({}, 1)), status_(plainLabel()), progress_(new QProgressBar), layout_(new QHBoxLayout) {
        setFrameShape(StyledPanel);
        setBackgroundRole(QPalette::Base);
        setAutoFillBackground(true);
        status_->setObjectName("jobStatus");
        status_->setWordWrap(true);
        status_->setTextInteractionFlags(Qt::TextSelectableByMouse);
        progress_->setRange(0, steps);
        progress_->setFixedWidth(140);
        auto* lines = new QVBoxLayout(this);
        lines->setContentsMargins(8, 3, 4, 3);
        lines->setSpacing(2);
        lines->addLayout(layout_);
        layout_->setSpacing(8);
        layout_->addWidget(title_);
        layout_->addWidget(status_, 1);
        layout_->addWidget(progress_);
    }

    void setCard(const JobCard& card) {
        card_ = card;
        title_->setText(title_->fontMetrics().elidedText(card.title, Qt::ElideRight, widestTitle));
        title_->setToolTip(plainToolTip(card.title));
        status_->setText(card.status);
        progress_->setVisible(card.share.has_value());
        progress_->setValue(static_cast<int>(card.share.value_or(0) * steps));
        showCells();
        while (buttons_.size() < card.buttons.size()) {
            addButton();
        }
        for (qsizetype i = 0; i < buttons_.size(); ++i) {
            const JobCard::Button button = card.buttons.value(i);
            buttons_[i]->setObjectName(button.name);
            buttons_[i]->setText(button.text);
            buttons_[i]->setVisible(i < card.buttons.size());
        }
    }

private:
    static constexpr int steps = 1000;
    static constexpr int widestTitle = 300;

    void showCells() {
        delete std::exchange(cells_, nullptr);
        if (card_.cells.isEmpty()) {
            return;
        }
        cells_ = new QWidget;
        cells_->setObjectName("jobCells");
        auto* grid = new QGridLayout(cells_);
        grid->setContentsMargins({});
        grid->setHorizontalSpacing(24);
        grid->setVerticalSpacing(0);
        for (const JobCard::Cell& cell : card_.cells) {
            const int column = grid->columnCount();
            int row = 0;
            for (QLabel* label : {hintLabel(cell.caption), headingLabel(cell.value), hintLabel(cell.detail)}) {
                label->setWordWrap(false);
                label->setToolTip(plainToolTip(cell.toolTip));
                grid->addWidget(label, row++, column);
            }
        }
        grid->setColumnStretch(grid->columnCount(), 1);
        layout()->addWidget(cells_);
    }

    void addButton() {
        auto* button = new QPushButton;
        connect(button, &QPushButton::clicked, this, [this, index = buttons_.size()] {
            // A copy, since pressing it may replace the card.
            if (const std::function<void()> press = card_.buttons.value(index).press) {
                press();
            }
        });
        layout_->addWidget(button);
        buttons_.append(button);
    }

    JobCard card_;
    QLabel* title_;
    QLabel* status_;
    QProgressBar* progress_;
    QHBoxLayout* layout_;
    QList<QPushButton*> buttons_;
    QWidget* cells_ = nullptr;
};

JobList::JobList(QWidget* parent) : QWidget(parent) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(2);
    hide();
}

void JobList::setCards(const QList<JobCard>& cards) {
    while (rows_.size() < cards.size()) {
        rows_.append(new Row);
        layout()->addWidget(rows_.last());
    }
    for (qsizetype i = 0; i < rows_.size(); ++i) {
        rows_[i]->setCard(cards.value(i));
        rows_[i]->setVisible(i < cards.size());
    }
    setVisible(!cards.isEmpty());
}

} // namespace lutra
