#include "widgets/diagnose/findings_panel.hpp"

#include "core/base/utility.hpp"
#include "core/explore/diagnosis/diagnosis.hpp"
#include "core/model/design/effects.hpp"
#include "core/model/model.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/tables.hpp"
#include "widgets/theme/theme.hpp"

#include <QBoxLayout>
#include <QEvent>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTableWidget>

#include <algorithm>

namespace lutra {
namespace {

enum Column { SeverityColumn, LayerColumn, MessageColumn, HarmColumn, FixColumn, ColumnCount };

/// Each row has a button, which is too slow for thousands; the harmful findings come first anyway.
constexpr int mostRows = 100;

/// It sorts by its key if it has one, and else by its text.
class FindingItem : public QTableWidgetItem {
public:
    explicit FindingItem(const QString& text, std::optional<double> key = {}) : QTableWidgetItem(text), key_(key) {}

    bool operator<(const QTableWidgetItem& other) const override {
        return key_ ? key_ < static_cast<const FindingItem&>(other).key_ : readsBefore(text(), other.text());
    }

private:
    std::optional<double> key_;
};

QTableWidgetItem* severityItem(Finding::Severity severity) {
    const std::array labels{FindingsPanel::tr("Note"), FindingsPanel::tr("⚠ Warning"), FindingsPanel::tr("⚠ Critical")};
    const std::array colors{theme::mutedText(), theme::warning(), theme::danger()};
    auto* item = new FindingItem(labels.at(static_cast<std::size_t>(severity)), -static_cast<double>(severity));
    item->setForeground(colors.at(static_cast<std::size_t>(severity)));
    return item;
}

QString describeFix(const Fix& fix) {
    QStringList lines;
    for (const Fix::Edit& edit : fix.edits) {
        lines.append(toQString(fmt::format("{} · {}: {}", edit.layer, knobLabel(edit.knob), briefText(edit.value))));
    }
    return lines.join('\n');
}

} // namespace

FindingsPanel::FindingsPanel(QWidget* parent)
    : QWidget(parent), status_(hintLabel()), table_(new QTableWidget(0, ColumnCount)) {
    status_->setAlignment(Qt::AlignCenter);
    table_->setAccessibleName(tr("Findings"));
    table_->setHorizontalHeaderLabels({{}, tr("Layer"), tr("Finding"), tr("Harm"), tr("Fix")});
    table_->horizontalHeaderItem(HarmColumn)
        ->setToolTip(tr("The error in the model's outputs, as a share of their RMS"));
    table_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table_->horizontalHeader()->setSectionResizeMode(MessageColumn, QHeaderView::Stretch);
    table_->horizontalHeader()->setHighlightSections(false);
    table_->verticalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    sortOnRequest(*table_->horizontalHeader());
    table_->verticalHeader()->hide();
    table_->setSelectionBehavior(QAbstractItemView::SelectRows);
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    table_->setTabKeyNavigation(false);
    table_->setAlternatingRowColors(true);
    table_->setShowGrid(false);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(status_);
    layout->addWidget(table_);
    const auto choose = [this](int row) {
        emit layerChosen(table_->item(row, LayerColumn)->data(Qt::UserRole).toInt());
    };
    connect(table_, &QTableWidget::cellClicked, this, choose);
    connect(table_, &QTableWidget::cellActivated, this, choose);
    clear({});
}

void FindingsPanel::setDiagnosis(std::shared_ptr<const Diagnosis> diagnosis) {
    diagnosis_ = std::move(diagnosis);
    status_->setText(tr("No findings: fixed point follows float on this data."));
    table_->setEnabled(true);
    fill();
}

void FindingsPanel::setOutdated() {
    status_->setText(tr("Tracing…"));
    table_->setEnabled(false);
}

void FindingsPanel::clear(const QString& reason) {
    diagnosis_.reset();
    status_->setText(reason);
    fill();
}

void FindingsPanel::fill() {
    const int rows = diagnosis_ ? std::min(sizeOf(diagnosis_->findings), mostRows) : 0;
    table_->setSortingEnabled(false);
    table_->setRowCount(0);
    table_->setRowCount(rows);
    for (int row = 0; row < rows; ++row) {
        fillRow(row, diagnosis_->findings[row]);
    }
    table_->setSortingEnabled(true);
    const auto alarms =
        rows > 0
            ? std::ranges::count_if(diagnosis_->findings,
                                    [](const Finding& finding) { return finding.severity != Finding::Severity::Note; })
            : 0;
    setWindowTitle(alarms > 0 ? tr("Findings (⚠ %1)").arg(alarms) : tr("Findings"));
    table_->setVisible(rows > 0);
    status_->setVisible(rows == 0);
}

void FindingsPanel::fillRow(int row, const Finding& finding) {
    table_->setItem(row, SeverityColumn, severityItem(finding.severity));
    table_->setItem(row, LayerColumn,
                    new FindingItem(toQString(diagnosis_->model->layers[finding.layer].name), finding.layer));
    table_->item(row, LayerColumn)->setData(Qt::UserRole, finding.layer);
    table_->setItem(row, MessageColumn, new FindingItem(toQString(finding.message)));
    // A symptom has no knob, and no harm apart from that of its cause.
    const double harm = finding.knob.empty() ? 0 : finding.harm;
    table_->setItem(row, HarmColumn, new FindingItem(harm > 0 ? toQString(percentText(harm)) : "", harm));
    if (finding.fix) {
        auto* button = new QPushButton(toQString(finding.fix->label));
        button->setObjectName(QStringLiteral("fix%1").arg(row));
        button->setToolTip(plainToolTip(describeFix(*finding.fix)));
        connect(button, &QPushButton::clicked, this, [this, finding] { emit fixRequested(finding); });
        table_->setCellWidget(row, FixColumn, button);
    }
}

void FindingsPanel::changeEvent(QEvent* event) {
    QWidget::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) {
        fill();
    }
}

} // namespace lutra
