#include "widgets/explore/limit_list.hpp"

#include "core/base/quantity.hpp"
#include "core/run/metrics/metrics.hpp"
#include "widgets/theme/labels.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>

#include <algorithm>

namespace lutra {

class LimitList::Row : public QWidget {
public:
    Row(LimitList& list, const LossLimit& limit)
        : list_(list), loss_(new QLineEdit), metric_(new QComboBox), meaning_(hintLabel()), remove_(new QToolButton) {
        loss_->setObjectName("maxLoss");
        loss_->setAccessibleName(LimitList::tr("Largest loss"));
        loss_->setToolTip(LimitList::tr("How far the metric may fall short of float's. 0.5% is the same as 0.005."));
        loss_->setPlaceholderText(LimitList::tr("any"));
        loss_->setMaximumWidth(100);
        metric_->setObjectName("metric");
        metric_->setAccessibleName(LimitList::tr("Metric"));
        for (const Metric* metric : list.metrics_) {
            metric_->addItem(toQString(metric->label), toQString(metric->id));
        }
        metric_->setCurrentIndex(metric_->findData(toQString(limit.metric)));
        remove_->setObjectName("removeLimit");
        remove_->setText(LimitList::tr("Remove"));
        remove_->setAutoRaise(true);
        auto* line = new QHBoxLayout(this);
        line->setContentsMargins({});
        line->addWidget(loss_);
        line->addWidget(plainLabel(LimitList::tr("of")));
        line->addWidget(metric_);
        line->addWidget(meaning_, 1);
        line->addWidget(remove_);

        suggestLoss();
        if (limit.loss) {
            loss_->setText(QString::number(*limit.loss));
        }
        showMeaning();
        connect(metric_, &QComboBox::currentIndexChanged, this, &Row::suggestLoss);
        connect(metric_, &QComboBox::currentIndexChanged, this, &Row::follow);
        connect(loss_, &QLineEdit::textChanged, this, &Row::follow);
        connect(remove_, &QToolButton::clicked, this, [this] { list_.removeRow(this); });
    }

    const Metric& metric() const { return *list_.metrics_.at(metric_->currentIndex()); }
    void setRemovable(bool isRemovable) { remove_->setVisible(isRemovable); }

    LossLimit limit() const {
        if (!loss() && !loss_->text().trimmed().isEmpty()) {
            fail("the loss '{}' is not a number such as 0.002 or 0.5%", loss_->text().toStdString());
        }
        return {metric().id, loss()};
    }

private:
    std::optional<double> loss() const { return parseShare(loss_->text().toStdString()); }
    std::optional<double> floatScore() const { return findValue(list_.floatScores_, metric().id); }

    void suggestLoss() {
        metric_->setToolTip(plainToolTip(toQString(metric().help)));
        loss_->setText(QString::number(list_.usualLoss_(metric(), floatScore().value_or(0)), 'g', 2));
    }

    void showMeaning() {
        meaning_->clear();
        if (const std::optional<double> score = floatScore(); score && loss()) {
            const bool higher = metric().higherIsBetter;
            meaning_->setText(
                (higher ? LimitList::tr("at least %1; float has %2") : LimitList::tr("at most %1; float has %2"))
                    .arg(higher ? *score - *loss() : *score + *loss(), 0, 'g', 4)
                    .arg(*score, 0, 'g', 4));
        }
    }

    void follow() {
        showMeaning();
        emit list_.changed();
    }

    LimitList& list_;
    QLineEdit* loss_;
    QComboBox* metric_;
    QLabel* meaning_;
    QToolButton* remove_;
};

LimitList::LimitList(std::vector<const Metric*> metrics, MetricValues floatScores, UsualLoss usualLoss, QWidget* parent)
    : QWidget(parent), metrics_(std::move(metrics)), floatScores_(std::move(floatScores)), usualLoss_(usualLoss),
      column_(new QVBoxLayout(this)), add_(new QPushButton(tr("&Add a Limit"))) {
    add_->setObjectName("addLimit");
    add_->setAutoDefault(false);
    add_->setToolTip(tr("A design must keep all limits"));
    column_->setContentsMargins({});
    column_->addWidget(add_, 0, Qt::AlignLeft);
    connect(add_, &QPushButton::clicked, this, &LimitList::addUnusedMetric);
}

void LimitList::setLimits(const LossLimits& limits) {
    qDeleteAll(rows_);
    rows_.clear();
    for (const LossLimit& limit : limits) {
        if (std::ranges::count(metrics_, limit.metric, &Metric::id) > 0) {
            addRow(limit);
        }
    }
    if (rows_.empty()) {
        addUnusedMetric();
    }
}

LossLimits LimitList::limits() const {
    LossLimits limits;
    std::ranges::transform(rows_, std::back_inserter(limits), &Row::limit);
    return limits;
}

void LimitList::addRow(const LossLimit& limit) {
    Row* row = rows_.emplace_back(new Row(*this, limit));
    column_->insertWidget(column_->indexOf(add_), row);
    showButtons();
    emit changed();
}

void LimitList::addUnusedMetric() {
    const auto unused = std::ranges::find_if(metrics_, [&](const Metric* metric) {
        return std::ranges::none_of(rows_, [&](const Row* row) { return &row->metric() == metric; });
    });
    if (unused != metrics_.end()) {
        addRow({(*unused)->id});
    }
}

void LimitList::removeRow(Row* row) {
    std::erase(rows_, row);
    row->hide();
    row->deleteLater();
    showButtons();
    emit changed();
}

void LimitList::showButtons() {
    add_->setEnabled(rows_.size() < metrics_.size());
    for (Row* row : rows_) {
        row->setRemovable(rows_.size() > 1);
    }
}

} // namespace lutra
