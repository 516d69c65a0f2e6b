#include "widgets/diagnose/fit_dialog.hpp"

#include "core/explore/diagnosis/findings.hpp"
#include "core/model/design/effects.hpp"
#include "widgets/diagnose/layer_rows.hpp"
#include "widgets/plot/ticks.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QGridLayout>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>

#include <utility>

namespace lutra {
namespace {

QSpinBox* addWidthBox(QBoxLayout& row, const QString& label, const char* name, int bits) {
    auto* box = new QSpinBox;
    box->setObjectName(name);
    box->setRange(leastFitBits, mostFitBits);
    box->setValue(bits);
    box->setSuffix(FitDialog::tr(" bits"));
    auto* caption = new QLabel(label);
    caption->setBuddy(box);
    row.addWidget(caption);
    row.addWidget(box);
    row.addSpacing(12);
    return box;
}

QString textOf(const std::optional<Setting>& setting) {
    return setting ? toQString(briefText(*setting)) : QStringLiteral("–");
}

QList<LayerRows::Column> changeColumns() {
    const QString seen = FitDialog::tr("In float, on the data");
    return {{FitDialog::tr("Layer")},
            {FitDialog::tr("Setting")},
            {FitDialog::tr("Smallest"), seen},
            {FitDialog::tr("Largest"), seen},
            {FitDialog::tr("Now")},
            {FitDialog::tr("Fitted"), FitDialog::tr("Clear a check mark to keep that setting as it is")}};
}

/// A column of the outcome: a heading, and the figure without and with the fit.
using Outcome = std::array<QString, 3>;

QList<Outcome> outcomesOf(const FitProposal& proposal) {
    const std::string& id = proposal.metric->id;
    QList<Outcome> outcomes{Outcome{QString(), FitDialog::tr("Now"), FitDialog::tr("Fitted")}};
    if (id != "relative_error") {
        outcomes.append(
            {FitDialog::tr("%1 (float %2)")
                 .arg(toQString(proposal.metric->label), shortNumber(proposal.after.floatScores.at(id).value)),
             shortNumber(proposal.before.fixedScores.at(id).value),
             shortNumber(proposal.after.fixedScores.at(id).value)});
    }
    outcomes.append(Outcome{FitDialog::tr("Error"), toQString(percentText(proposal.preview.errorBefore)),
                            toQString(percentText(proposal.preview.errorAfter))});
    for (const Figure figure : {Figure::Latency, Figure::Lut, Figure::Ff, Figure::Dsp, Figure::Bram18}) {
        const auto textIn = [&](const Evaluation& evaluation) {
            return evaluation.estimate ? compactNumber(static_cast<double>(evaluation.estimate->hls.total[figure]))
                                       : FitDialog::tr("none");
        };
        outcomes.append(Outcome{toQString(labelOf(figure)), textIn(proposal.before), textIn(proposal.after)});
    }
    return outcomes;
}

} // namespace

FitDialog::FitDialog(const FitOptions& options, QWidget* parent)
    : QDialog(parent), status_(plainLabel()), changes_(new LayerRows(changeColumns())), outcome_(new QWidget),
      outcomeGrid_(new QGridLayout(outcome_)) {
    setWindowTitle(tr("Fit precision"));
    resize(880, 600);
    changes_->header()->setStretchLastSection(true);
    outcome_->setObjectName("fitOutcome");
    outcome_->setToolTip(
        plainToolTip(tr("Scores are emulated. Error is the RMS difference of the outputs from float, as "
                        "a share of their RMS. The rest are estimates of the HLS report, in cycles "
                        "and counts.")));
    outcomeGrid_->setVerticalSpacing(2);
    auto* widths = new QHBoxLayout;
    weightBits_ = addWidthBox(*widths, tr("&Weights"), "weightBits", options.weightBits);
    valueBits_ = addWidthBox(*widths, tr("&Values"), "valueBits", options.valueBits);
    widths->addStretch();
    status_->setWordWrap(true);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    apply_ = buttons->addButton(tr("&Apply"), QDialogButtonBox::AcceptRole);
    apply_->setObjectName("applyFit");
    apply_->setDefault(true);
    // Or Enter would cancel whenever Apply had been disabled.
    buttons->button(QDialogButtonBox::Cancel)->setAutoDefault(false);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(hintLabel(
        tr("Each type gets the sign and the integer bits that suit its values on your data, "
           "and rounds and saturates. Accumulators and tables follow; trained quantisers and locked settings stay.")));
    layout->addLayout(widths);
    layout->addWidget(changes_, 1);
    layout->addWidget(outcome_);
    layout->addWidget(status_);
    layout->addWidget(buttons);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    for (QSpinBox* box : {weightBits_, valueBits_}) {
        // Enter repeats the value, which must not disable Apply just before it is pressed.
        connect(box, &QSpinBox::valueChanged, this, [this, last = box->value()](int bits) mutable {
            if (std::exchange(last, bits) != bits) {
                emit optionsChanged();
            }
        });
    }
    connect(changes_, &LayerRows::rowChecked, this, [this](int row, bool checked) {
        if (checked) {
            declined_.erase(keys_[row]);
        } else {
            declined_.insert(keys_[row]);
        }
        emit optionsChanged();
    });
    setStatus({});
}

FitOptions FitDialog::options() const {
    return {.weightBits = weightBits_->value(), .valueBits = valueBits_->value()};
}

void FitDialog::setStatus(const QString& text) {
    status_->setText(text);
    outcome_->setEnabled(false);
    apply_->setEnabled(false);
}

void FitDialog::setProposal(const Model& model, const FitProposal& proposal) {
    showChanges(model, proposal);
    showOutcome(proposal);
    apply_->setEnabled(true);
    apply_->setDefault(true);
    QString status = tr("Fitted to %1 samples. Scores are emulated; latency and resources are estimated.")
                         .arg(proposal.ranges->samples);
    if (proposal.preview.changes.empty()) {
        status = proposal.locksLeft.empty()
                     ? tr("The design is fitted already.")
                     : tr("There is nothing to change. Edit > Unlock All frees locked settings.");
    } else if (!proposal.preview.warning.empty()) {
        status = "⚠ " + toQString(proposal.preview.warning);
    }
    status_->setText(proposal.locksLeft.empty() ? status : status + '\n' + toQString(proposal.locksLeft));
}

void FitDialog::showChanges(const Model& model, const FitProposal& proposal) {
    QList<LayerRows::Row> rows;
    keys_.clear();
    for (const Change& change : proposal.preview.changes) {
        const QColor color = change.automatic || change.declined ? theme::mutedText() : QColor();
        const auto demand = proposal.ranges->demands.find(keys_.emplace_back(TypeKey{change.layer, change.knob}));
        const auto seen = [&](double (Distribution::*end)() const) {
            if (demand == proposal.ranges->demands.end()) {
                return LayerRows::Cell();
            }
            const double value = (demand->second.values.*end)();
            return LayerRows::Cell{shortNumber(value), value, color};
        };
        rows.append(
            {change.layer,
             {{toQString(model.layers[change.layer].name), {}, color},
              {toQString(knobLabel(change.knob)), {}, color},
              seen(&Distribution::low),
              seen(&Distribution::high),
              {textOf(change.before), {}, color},
              {(change.automatic && change.after ? tr("auto → ") : QString()) + textOf(change.after), {}, color}},
             change.canBeDeclined() ? std::optional(!change.declined) : std::nullopt});
    }
    changes_->setRows(rows);
}

void FitDialog::showOutcome(const FitProposal& proposal) {
    qDeleteAll(outcome_->findChildren<QLabel*>());
    for (int column = 0; const Outcome& outcome : outcomesOf(proposal)) {
        for (int row = 0; const QString& text : outcome) {
            QLabel* label = row == 0 ? hintLabel(text) : plainLabel(text);
            QFont font = label->font();
            font.setBold(row == 2);
            label->setFont(font);
            label->setWordWrap(false);
            label->setAlignment(column == 0 ? Qt::AlignLeft : Qt::AlignRight);
            outcomeGrid_->addWidget(label, row++, column);
        }
        ++column;
    }
    outcome_->setEnabled(true);
}

} // namespace lutra
