#include "widgets/design/target_bar.hpp"

#include "core/base/error.hpp"
#include "core/hardware/schedule/parts.hpp"
#include "widgets/design/input_manners.hpp"
#include "widgets/theme/labels.hpp"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QLineEdit>

namespace lutra {
namespace {

/// Shows 5 ns rather than 5.0000, and takes what the knob takes, such as 200 MHz, whatever the locale.
class PeriodBox : public QDoubleSpinBox {
public:
    PeriodBox() { setDecimals(6); }

    QString textFromValue(double period) const override { return QString::number(period, 'g', 5) + " ns"; }
    /// What is shown may be rounded, and must not come back as another period.
    double valueFromText(const QString& text) const override {
        return text == textFromValue(value()) ? value() : periodIn(text).value_or(value());
    }
    QValidator::State validate(QString& text, int& /*position*/) const override {
        return periodIn(text) ? QValidator::Acceptable : QValidator::Intermediate;
    }

private:
    static std::optional<double> periodIn(const QString& text) {
        try {
            return std::get<double>(parseSetting(knobs::clock, text.toStdString()));
        } catch (const Error&) {
            return std::nullopt;
        }
    }
};

QString describePart(const Part& part) {
    const std::string size =
        fmt::format("{} LUT, {} FF, {} {}, {} BRAM18", part.lut, part.ff, part.dsp, nameOf(part.family), part.bram18);
    return toQString(size);
}

} // namespace

TargetBar::TargetBar(QWidget* parent)
    : QWidget(parent), part_(new QComboBox), clock_(new PeriodBox), io_(new QComboBox) {
    setObjectName("targetBar");
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(4, 0, 4, 0);
    layout->setSpacing(4);
    const auto add = [&](QWidget* input, const char* id) {
        const Knob& knob = knobOf(id);
        input->setObjectName(id);
        input->setAccessibleName(toQString(knob.label));
        input->setToolTip(plainToolTip(toQString(knob.help)));
        mindManners(input);
        layout->addWidget(input);
    };
    add(part_, knobs::part);
    add(clock_, knobs::clock);
    add(io_, knobs::ioType);
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);

    part_->setEditable(true);
    part_->setInsertPolicy(QComboBox::NoInsert);
    part_->setMaxVisibleItems(20);
    part_->setFixedWidth(fontMetrics().horizontalAdvance("xcvu13p-flga2577-2L-e") + 36);
    connect(part_, &QComboBox::activated, this, &TargetBar::readPart);
    connect(part_->lineEdit(), &QLineEdit::editingFinished, this, &TargetBar::readPart);

    clock_->setRange(knobOf(knobs::clock).least, knobOf(knobs::clock).most);
    clock_->setSingleStep(0.5);
    clock_->setKeyboardTracking(false);
    clock_->setFixedWidth(fontMetrics().horizontalAdvance("3.3333 ns") + 30);
    connect(clock_, &QDoubleSpinBox::valueChanged, this, [this](double period) { emit edited(knobs::clock, period); });

    for (const std::string& word : knobOf(knobs::ioType).choices) {
        io_->addItem("io_" + toQString(word), toQString(word));
    }
    connect(io_, &QComboBox::currentIndexChanged, this,
            [this] { emit edited(knobs::ioType, io_->currentData().toString().toStdString()); });
    setDesign({});
}

void TargetBar::setParts(const std::vector<Part>& parts) {
    part_->clear();
    for (const Part& part : parts) {
        const QString name = toQString(part.name);
        part_->addItem(part.board.empty() ? name : QStringLiteral("%1  (%2)").arg(name, toQString(part.board)), name);
        part_->setItemData(part_->count() - 1, plainToolTip(describePart(part)), Qt::ToolTipRole);
    }
    part_->view()->setMinimumWidth(part_->view()->sizeHintForColumn(0) + 24);
    showPart();
}

void TargetBar::setDesign(const Design& design) {
    if (const QString name = toQString(toString(design.resolve(knobs::part).value)); name != partName_) {
        partName_ = name;
        showPart();
    }
    const QSignalBlocker quietClock(clock_);
    const QSignalBlocker quietIo(io_);
    const double period = std::get<double>(design.resolve(knobs::clock).value);
    if (period != clock_->value()) {
        clock_->setValue(period);
    }
    clock_->setToolTip(
        plainToolTip(toQString(fmt::format("{} It is {:.4g} MHz.", knobOf(knobs::clock).help, 1e3 / period))));
    io_->setCurrentIndex(io_->findData(toQString(toString(design.resolve(knobs::ioType).value))));
}

void TargetBar::readPart() {
    const QString typed = part_->currentText().trimmed();
    const int listed = part_->findText(typed);
    const QString name = listed >= 0 ? part_->itemData(listed).toString() : typed;
    if (!name.isEmpty() && name != partName_) {
        emit edited(knobs::part, name.toStdString());
    }
    showPart();
}

void TargetBar::showPart() {
    part_->setCurrentIndex(part_->findData(partName_));
    part_->lineEdit()->setText(partName_);
    part_->lineEdit()->setCursorPosition(0);
}

} // namespace lutra
