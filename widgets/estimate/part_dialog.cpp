#include "widgets/estimate/part_dialog.hpp"

#include "core/base/error.hpp"
#include "widgets/theme/labels.hpp"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QSpinBox>

namespace lutra {
namespace {

QSpinBox* countBox(const char* name, std::int64_t value) {
    auto* box = new QSpinBox;
    box->setObjectName(name);
    box->setRange(0, 1'000'000'000);
    box->setValue(static_cast<int>(value));
    box->setButtonSymbols(QAbstractSpinBox::NoButtons);
    return box;
}

} // namespace

PartDialog::PartDialog(const Part& start, std::function<void(const Part&)> save, QWidget* parent)
    : QDialog(parent), save_(std::move(save)), name_(new QLineEdit(toQString(start.name))),
      board_(new QLineEdit(toQString(start.board))), family_(new QComboBox), lut_(countBox("lut", start.lut)),
      ff_(countBox("ff", start.ff)), dsp_(countBox("dsp", start.dsp)), bram18_(countBox("bram18", start.bram18)),
      uram_(countBox("uram", start.uram)), problem_(plainLabel()) {
    setWindowTitle(tr("Add Part"));
    name_->setObjectName("name");
    name_->setPlaceholderText("xcku115-flvb2104-2-i");
    board_->setPlaceholderText(tr("optional"));
    // In the order of DspFamily.
    family_->addItems(
        {tr("DSP48E1 (7 series, Zynq-7000)"), tr("DSP48E2 (UltraScale, UltraScale+)"), tr("DSP58 (Versal)")});
    family_->setCurrentIndex(static_cast<int>(start.family));
    connect(name_, &QLineEdit::textEdited, this, [this](const QString& name) {
        family_->setCurrentIndex(static_cast<int>(dspFamilyOf(name.trimmed().toStdString())));
    });
    problem_->setObjectName("problem");
    problem_->setWordWrap(true);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    auto* form = new QFormLayout(this);
    form->addRow(hintLabel(
        tr("The row \"Available\" of an HLS report has these figures. The part is kept for all your projects.")));
    form->addRow(tr("&Part"), name_);
    form->addRow(tr("&Board"), board_);
    form->addRow(tr("&Multiplier"), family_);
    form->addRow(tr("&LUT"), lut_);
    form->addRow(tr("&FF"), ff_);
    form->addRow(tr("&DSP"), dsp_);
    form->addRow(tr("B&RAM18 (two a tile)"), bram18_);
    form->addRow(tr("&URAM"), uram_);
    form->addRow(problem_);
    form->addRow(buttons);
}

Part PartDialog::part() const {
    return {.name = name_->text().trimmed().toStdString(),
            .board = board_->text().trimmed().toStdString(),
            .family = static_cast<DspFamily>(family_->currentIndex()),
            .lut = lut_->value(),
            .ff = ff_->value(),
            .dsp = dsp_->value(),
            .bram18 = bram18_->value(),
            .uram = uram_->value()};
}

void PartDialog::accept() {
    try {
        save_(part());
        QDialog::accept();
    } catch (const Error& error) {
        problem_->setText(toQString(error.what()));
    }
}

} // namespace lutra
