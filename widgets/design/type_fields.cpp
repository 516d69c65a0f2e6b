#include "widgets/design/type_fields.hpp"

#include "widgets/design/input_manners.hpp"
#include "widgets/design/setting_words.hpp"
#include "widgets/theme/labels.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QSpinBox>

#include <algorithm>

namespace lutra {
namespace {

using Field = FieldEdit::Field;

/// In the order of allRoundings and allOverflows.
constexpr std::array roundingHelp{
    QT_TRANSLATE_NOOP("lutra::TypeFields", "Round down. It costs nothing, but biases sums."),
    QT_TRANSLATE_NOOP("lutra::TypeFields", "Round toward zero."),
    QT_TRANSLATE_NOOP("lutra::TypeFields", "Round to the nearest; a tie goes up."),
    QT_TRANSLATE_NOOP("lutra::TypeFields", "Round to the nearest; a tie goes down."),
    QT_TRANSLATE_NOOP("lutra::TypeFields", "Round to the nearest; a tie goes toward zero."),
    QT_TRANSLATE_NOOP("lutra::TypeFields", "Round to the nearest; a tie goes away from zero."),
    QT_TRANSLATE_NOOP("lutra::TypeFields", "Round to the nearest; a tie goes to even.")};
constexpr std::array overflowHelp{
    QT_TRANSLATE_NOOP("lutra::TypeFields", "Keep the low bits. It costs nothing, but a large value changes sign."),
    QT_TRANSLATE_NOOP("lutra::TypeFields", "Clamp to the range."),
    QT_TRANSLATE_NOOP("lutra::TypeFields", "Give zero for a value out of range."),
    QT_TRANSLATE_NOOP("lutra::TypeFields", "Clamp to a range that is symmetric about zero.")};

template <typename Modes, typename Help>
void addModes(QComboBox* list, const Modes& modes, const Help& help) {
    for (std::size_t i = 0; i < modes.size(); ++i) {
        list->addItem(toQString(nameOf(modes.at(i))));
        list->setItemData(list->count() - 1, TypeFields::tr(help.at(i)), Qt::ToolTipRole);
    }
}

/// Nothing if the types differ in it.
template <typename Value>
std::optional<int> common(const std::vector<FixedType>& types, Value FixedType::* field) {
    const bool agree = std::all_of(types.begin(), types.end(),
                                   [&](const FixedType& type) { return type.*field == types.front().*field; });
    return agree ? std::optional(static_cast<int>(types.front().*field)) : std::nullopt;
}

void showIndex(QComboBox* list, std::optional<int> index) {
    const QSignalBlocker quiet(list);
    list->setCurrentIndex(index.value_or(-1));
}

} // namespace

/// Its arrows add a bit to every type or take one away, so they also work where the types differ.
class TypeFields::BitsBox : public QSpinBox {
public:
    BitsBox(int least, int most, std::function<void(int)> step) : least_(least), step_(std::move(step)) {
        setRange(least, most);
        setKeyboardTracking(false);
    }

    void showBits(std::optional<int> bits) {
        // Setting even the same value would wipe out what is being typed.
        if (bits ? isMixed() || *bits != value() : !isMixed() || value() != minimum()) {
            const QSignalBlocker quiet(this);
            setMinimum(bits ? least_ : least_ - 1);
            setSpecialValueText(bits ? QString() : TypeFields::tr("mixed"));
            setValue(bits.value_or(minimum()));
        }
    }

    void dropTyping() {
        const QSignalBlocker quiet(this);
        setValue(value());
    }

    void stepBy(int steps) override {
        interpretText();
        step_(steps);
        selectAll();
    }

protected:
    StepEnabled stepEnabled() const override {
        return isMixed() ? StepUpEnabled | StepDownEnabled : QSpinBox::stepEnabled();
    }

private:
    bool isMixed() const { return minimum() < least_; }

    int least_;
    std::function<void(int)> step_;
};

TypeFields::TypeFields(const QString& label, QWidget* parent)
    : QWidget(parent), sign_(makeList(Field::Sign)), width_(makeBits(Field::Width, 1, maxWidth)),
      integer_(makeBits(Field::Integer, -maxIntegerBits, maxIntegerBits)), rounding_(makeList(Field::Rounding)),
      overflow_(makeList(Field::Overflow)), range_(hintLabel()), layout_(new QVBoxLayout(this)) {
    sign_->addItems({tr("unsigned"), tr("signed")});
    addModes(rounding_, allRoundings, roundingHelp);
    addModes(overflow_, allOverflows, overflowHelp);
    range_->setObjectName("range");

    auto* bits = new QHBoxLayout;
    auto* modes = new QHBoxLayout;
    const auto add = [&](QHBoxLayout* row, QWidget* input, const char* name, const QString& title,
                         const QString& help) {
        input->setObjectName(name);
        input->setAccessibleName(label + ", " + title);
        input->setToolTip(plainToolTip(help));
        input->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        mindManners(input);
        if (input != sign_) {
            QLabel* caption = plainLabel(title);
            caption->setForegroundRole(QPalette::PlaceholderText);
            row->addWidget(caption);
        }
        row->addWidget(input, input == sign_ || input == rounding_ ? 4 : 3);
    };
    add(bits, sign_, "sign", tr("Sign"), tr("An unsigned type saves a bit where no value is negative."));
    add(bits, width_, "width", tr("Bits"), tr("The width: all bits, the sign included."));
    add(bits, integer_, "integer", tr("Int"),
        tr("The bits before the binary point, the sign included. They may be below 0 or above the width."));
    add(modes, rounding_, "rounding", tr("Round"), tr("What becomes of a value between two steps."));
    add(modes, overflow_, "overflow", tr("Over"), tr("What becomes of a value beyond the range."));

    layout_->setContentsMargins({});
    layout_->setSpacing(4);
    layout_->addLayout(bits);
    layout_->addLayout(modes);
    layout_->addWidget(range_);
}

TypeFields::BitsBox* TypeFields::makeBits(Field field, int least, int most) {
    auto* box = new BitsBox(least, most, [this, field](int steps) { emit edited({field, steps, true}); });
    connect(box, &QSpinBox::valueChanged, this, [this, field](int bits) { emit edited({field, bits}); });
    return box;
}

QComboBox* TypeFields::makeList(Field field) {
    auto* list = new QComboBox;
    list->setPlaceholderText(tr("mixed"));
    connect(list, &QComboBox::currentIndexChanged, this, [this, field](int index) { emit edited({field, index}); });
    return list;
}

void TypeFields::setTypes(const std::vector<Setting>& values) {
    std::vector<FixedType> types;
    for (const Setting& value : values) {
        if (const auto* type = std::get_if<FixedType>(&value)) {
            types.push_back(*type);
        } else if (const auto* list = std::get_if<ElementTypes>(&value)) {
            std::ranges::remove_copy(list->types(), std::back_inserter(types), noBits);
        }
    }
    range_->setText(types.size() == 1 ? rangeText(types.front()) : QString());
    range_->setHidden(types.size() != 1);
    if (types.empty()) {
        // An edit of one field starts from this type.
        types.push_back(std::get<FixedType>(knobOf(knobs::result).fallback));
    }
    showIndex(sign_, common(types, &FixedType::isSigned));
    width_->showBits(common(types, &FixedType::width));
    integer_->showBits(common(types, &FixedType::integer));
    showIndex(rounding_, common(types, &FixedType::rounding));
    showIndex(overflow_, common(types, &FixedType::overflow));
}

void TypeFields::dropTyping() {
    width_->dropTyping();
    integer_->dropTyping();
}

void TypeFields::setDecoration(QWidget* decoration) {
    delete decoration_;
    decoration_ = decoration;
    if (decoration_ != nullptr) {
        layout_->insertWidget(layout_->indexOf(range_), decoration_);
        setTabOrder(overflow_, decoration_);
    }
}

} // namespace lutra
