#include "widgets/explore/influence_view.hpp"

#include "core/base/utility.hpp"
#include "widgets/explore/text_table_view.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>

namespace lutra {

InfluenceView::InfluenceView(QWidget* parent)
    : QWidget(parent), group_(new QComboBox), table_(new TextTableView), note_(hintLabel()) {
    group_->setAccessibleName(tr("Sweep or search"));
    group_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    table_->setAccessibleName(tr("Which settings mattered"));
    table_->horizontalHeader()->setMinimumSectionSize(fontMetrics().horizontalAdvance("Latency") + 12);
    auto* top = new QHBoxLayout;
    top->addWidget(group_, 0, Qt::AlignTop);
    top->addWidget(note_, 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(4, 4, 0, 0);
    column->addLayout(top);
    column->addWidget(table_, 1);
    connect(group_, &QComboBox::activated, this, &InfluenceView::showChosen);
    showChosen();
}

void InfluenceView::setInfluences(const std::vector<SettingInfluence>& influences) {
    // An open list is left alone while results come in.
    if (!std::ranges::equal(influences, influences_, {}, &SettingInfluence::group, &SettingInfluence::group)) {
        const QString chosen = group_->currentText();
        group_->clear();
        for (const SettingInfluence& influence : influences) {
            group_->addItem(toQString(influence.group));
        }
        group_->setCurrentText(chosen);
    }
    influences_ = influences;
    showChosen();
}

void InfluenceView::showChosen() {
    constexpr double strongestTint = 0.5;
    group_->setVisible(influences_.size() > 1);
    if (influences_.empty()) {
        table_->setTable({});
        note_->setText(tr("No sweep or search has varied a setting over three or more of the listed results."));
        return;
    }
    const SettingInfluence& influence = influences_[group_->currentIndex()];
    table_->setTable(tableOf(influence));
    note_->setText(toQString(table_->table().note));
    for (int figure = 0; figure < sizeOf(influence.figures); ++figure) {
        for (int setting = 0; setting < sizeOf(influence.settings); ++setting) {
            QColor tint = theme::accent();
            tint.setAlphaF(static_cast<float>(strongestTint * influence.shares[figure][setting]));
            table_->item(setting, 1 + figure)->setBackground(tint);
        }
    }
}

} // namespace lutra
