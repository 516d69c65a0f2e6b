#include "widgets/diagnose/fit_dialog.hpp"

#include "core/diagnosis/findings.hpp"
#include "core/diagnosis/fit_preview.hpp"
#include "core/model/model.hpp"
#include "widgets/diagnose/layer_rows.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>

namespace lutra {
namespace {

QSpinBox* addWidthBox(QBoxLayout& row, const QString& label, const char* name) {
    auto* box = new QSpinBox;
    box->setObjectName(name);
    box->setRange(leastFitBits, mostFitBits);
    box->setValue(FitOptions().valueBits);
    box->setSuffix(FitDialog::tr(" bits"));
    auto* caption = new QLabel(label);
    caption->setBuddy(box);
    row.addWidget(caption);
    row.addWidget(box);
    row.addSpacing(12);
    return box;
}

QString textOf(const std::optional<Setting>& setting) {
    return setting ? toQString(toString(*setting)) : QStringLiteral("–");
}

} // namespace

FitDialog::FitDialog(QWidget* parent)
    : QDialog(parent), status_(plainLabel()),
      changes_(new LayerRows({{tr("Layer")}, {tr("Setting")}, {tr("Now")}, {tr("Fitted")}})) {
    setWindowTitle(tr("Fit precision"));
    resize(780, 540);
    auto* widths = new QHBoxLayout;
    weightBits_ = addWidthBox(*widths, tr("&Weights"), "weightBits");
    valueBits_ = addWidthBox(*widths, tr("&Values"), "valueBits");
    widths->addStretch();
    status_->setWordWrap(true);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    apply_ = buttons->addButton(tr("&Apply"), QDialogButtonBox::AcceptRole);
    apply_->setObjectName("applyFit");
    apply_->setDefault(true);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(
        hintLabel(tr("Each type gets the sign and the integer bits that suit its values on your data, "
                     "and rounds and saturates. Accumulators and tables follow; trained quantisers stay.")));
    layout->addLayout(widths);
    layout->addWidget(changes_, 1);
    layout->addWidget(status_);
    layout->addWidget(buttons);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(weightBits_, &QSpinBox::valueChanged, this, &FitDialog::optionsChanged);
    connect(valueBits_, &QSpinBox::valueChanged, this, &FitDialog::optionsChanged);
    setStatus({});
}

FitOptions FitDialog::options() const {
    return {.weightBits = weightBits_->value(), .valueBits = valueBits_->value()};
}

void FitDialog::setStatus(const QString& text) {
    status_->setText(text);
    changes_->setEnabled(false);
    apply_->setEnabled(false);
}

void FitDialog::setPreview(const Model& model, const FitPreview& preview) {
    QList<LayerRows::Row> rows;
    for (const Change& change : preview.changes) {
        const QColor color = change.automatic ? theme::mutedText() : QColor();
        rows.append(
            {change.layer,
             {{toQString(model.layers[change.layer].name), {}, color},
              {toQString(knobLabel(change.knob)), {}, color},
              {textOf(change.before), {}, color},
              {(change.automatic && change.after ? tr("auto → ") : QString()) + textOf(change.after), {}, color}}});
    }
    changes_->setRows(rows);
    changes_->setEnabled(true);
    apply_->setEnabled(true);
    status_->setText(tr("Emulated, the outputs differ from float by %1 of their RMS; now they do by %2.")
                         .arg(toQString(percentText(preview.errorAfter)), toQString(percentText(preview.errorBefore))) +
                     (preview.warning.empty() ? QString() : '\n' + toQString(preview.warning)));
}

} // namespace lutra
