#include "widgets/design/setting_row.hpp"

#include "widgets/design/input_manners.hpp"
#include "widgets/design/type_fields.hpp"
#include "widgets/design/type_list.hpp"
#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>

#include <limits>

namespace lutra {
namespace {

void setInk(QWidget* widget, QPalette::ColorRole role, const QColor& colour) {
    if (widget->palette().color(role) != colour) {
        QPalette palette;
        palette.setColor(role, colour);
        widget->setPalette(palette);
    }
}

QLabel* messageLabel(const char* name) {
    QLabel* label = plainLabel();
    label->setObjectName(name);
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    return label;
}

QLayout* buttonPair(QToolButton* first, QToolButton* second) {
    auto* pair = new QHBoxLayout;
    pair->setSpacing(0);
    pair->addWidget(first);
    pair->addWidget(second);
    return pair;
}

} // namespace

SettingRow::SettingRow(std::string knob, QWidget* parent)
    : QWidget(parent), knob_(std::move(knob)), refusal_(messageLabel("refusal")), origin_(plainLabel()),
      padlock_(new QToolButton), reset_(new QToolButton), caveat_(messageLabel("caveat")),
      applyToAll_(new QToolButton) {
    const QString label = toQString(knobLabel(knob_));
    setObjectName(toQString(knob_));
    setToolTip(plainToolTip(knobHelp(knob_)));

    origin_->setObjectName("origin");
    origin_->setMinimumWidth(1);
    origin_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    padlock_->setObjectName("lock");
    padlock_->setAutoRaise(true);
    // The row keeps its shape when there is nothing to lock.
    QSizePolicy keepsRoom = padlock_->sizePolicy();
    keepsRoom.setRetainSizeWhenHidden(!knobOf(knob_).modelWide);
    padlock_->setSizePolicy(keepsRoom);
    connect(padlock_, &QToolButton::clicked, this, [this] { emit edited(LockEdit{summary_.locks.empty()}); });
    reset_->setObjectName("reset");
    reset_->setAccessibleName(tr("Reset %1").arg(label));
    reset_->setIcon(icon("reset"));
    reset_->setAutoRaise(true);
    connect(reset_, &QToolButton::clicked, this, [this] {
        dropTyping();
        emit edited(ResetEdit());
    });

    applyToAll_->setObjectName("applyToAll");
    applyToAll_->setText(tr("Apply to All"));
    applyToAll_->setToolTip(tr("Remove the settings that override this one"));
    connect(applyToAll_, &QToolButton::clicked, this, [this] { emit edited(ApplyToAllEdit()); });

    QWidget* editor = makeEditor();
    editor->setObjectName("value");
    editor->setAccessibleName(label);
    editor->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    mindManners(editor);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addLayout(knobOf(knob_).form == Knob::Form::Type ? makeTypeLines(editor) : makePlainLine(editor));
    layout->addWidget(refusal_);
    if (fields_ != nullptr) {
        layout->addWidget(fields_);
        layout->addWidget(typeList_);
        setExpanded(false);
    }
    // It comes last, so that its appearing does not move a field from under the pointer.
    auto* caveatLine = new QHBoxLayout;
    caveatLine->addWidget(caveat_, 1);
    caveatLine->addWidget(applyToAll_);
    layout->addLayout(caveatLine);
}

QWidget* SettingRow::makeEditor() {
    if (!isPicked(knob_)) {
        text_ = new QLineEdit;
        text_->setMaxLength(std::numeric_limits<int>::max());
        connect(text_, &QLineEdit::editingFinished, this, &SettingRow::readText);
        return text_;
    }
    list_ = new QComboBox;
    list_->setPlaceholderText(tr("mixed"));
    list_->setMaxVisibleItems(20);
    connect(list_, &QComboBox::currentIndexChanged, this, [this](int index) { emit edited(choices_.at(index).value); });
    return list_;
}

QLayout* SettingRow::makeTypeLines(QWidget* editor) {
    const QString label = toQString(knobLabel(knob_));
    expander_ = new QToolButton;
    expander_->setObjectName("expand");
    expander_->setText(label);
    expander_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    expander_->setIconSize({10, 10});
    expander_->setAutoRaise(true);
    expander_->setMinimumWidth(1);
    connect(expander_, &QToolButton::clicked, this, [this] { emit expansionEdited(!isExpanded()); });

    automatic_ = new QToolButton;
    automatic_->setObjectName("auto");
    automatic_->setText(tr("Auto"));
    automatic_->setAccessibleName(tr("%1, auto").arg(label));
    automatic_->setToolTip(tr("Let Lutra work the type out"));
    automatic_->setCheckable(true);
    connect(automatic_, &QToolButton::clicked, this, [this](bool on) {
        dropTyping();
        emit edited(on ? KnobEdit(Setting(Automatic())) : KnobEdit(FreezeEdit()));
    });

    makeListEditors();
    fields_ = new TypeFields(label);
    connect(fields_, &TypeFields::edited, this, [this](const FieldEdit& edit) {
        emit edited(edit);
        dropTyping();
    });

    auto* heading = new QHBoxLayout;
    heading->addWidget(expander_);
    heading->addWidget(origin_, 1);
    heading->addLayout(buttonPair(padlock_, reset_));
    auto* value = new QHBoxLayout;
    value->setSpacing(4);
    value->addWidget(editor, 1);
    value->addWidget(each_);
    value->addWidget(automatic_);
    auto* lines = new QVBoxLayout;
    lines->setSpacing(0);
    lines->addLayout(heading);
    lines->addLayout(value);
    return lines;
}

void SettingRow::makeListEditors() {
    const QString label = toQString(knobLabel(knob_));
    each_ = new QToolButton;
    each_->setObjectName("each");
    each_->setText(tr("Each"));
    each_->setAccessibleName(tr("%1, a type for each channel").arg(label));
    each_->setToolTip(tr("Give each channel or input feature a type of its own"));
    each_->setCheckable(true);
    connect(each_, &QToolButton::clicked, this, [this](bool on) {
        dropTyping();
        emit edited(ListEdit{on});
        emit expansionEdited(on || isExpanded());
    });

    typeList_ = new TypeList(label);
    connect(typeList_, &TypeList::edited, this, [this](const EntriesEdit& edit) {
        dropTyping();
        emit edited(edit);
    });
    connect(typeList_, &TypeList::refused, this, [this](const QString& reason) {
        refusal_->setText(reason);
        showMessages();
    });
}

QLayout* SettingRow::makePlainLine(QWidget* editor) {
    const int letter = fontMetrics().averageCharWidth();
    QLabel* label = plainLabel(toQString(knobLabel(knob_)));
    label->setWordWrap(true);
    label->setFixedWidth(14 * letter);
    origin_->setFixedWidth(fontMetrics().horizontalAdvance(tr("each layer")));
    auto* line = new QHBoxLayout;
    line->addWidget(label);
    line->addWidget(editor, 1);
    line->addWidget(origin_);
    line->addLayout(buttonPair(padlock_, reset_));
    return line;
}

void SettingRow::setExpanded(bool expanded) {
    if (fields_ != nullptr) {
        fields_->setHidden(!expanded);
        expander_->setArrowType(expanded ? Qt::DownArrow : Qt::RightArrow);
        showList();
    }
}

void SettingRow::setChannels(int channels) {
    channels_ = channels;
    showList();
}

const ElementTypes* SettingRow::listedTypes() const {
    return subject_.isOneLayer() ? std::get_if<ElementTypes>(summary_.value()) : nullptr;
}

void SettingRow::showList() {
    if (typeList_ == nullptr) {
        return;
    }
    const ElementTypes* types = listedTypes();
    each_->setHidden(types == nullptr && channels_ < 2);
    each_->setChecked(types != nullptr);
    typeList_->setHidden(types == nullptr || !isExpanded());
    if (types != nullptr) {
        typeList_->setTypes(*types);
    }
}

bool SettingRow::isExpanded() const {
    return fields_ != nullptr && !fields_->isHidden();
}

void SettingRow::setSummary(const SettingSummary& summary, const Subject& subject) {
    if (summary == summary_ && subject == subject_) {
        return;
    }
    const bool isSuperseded =
        subject != subject_ || (summary.values != summary_.values && text_ != nullptr && !text_->hasFocus());
    if (subject != subject_ && fields_ != nullptr) {
        fields_->dropTyping();
    }
    summary_ = summary;
    subject_ = subject;
    if (isSuperseded) {
        dropTyping();
    } else {
        showValue();
        showMessages();
    }
    showOrigin();
    showLock();
}

void SettingRow::readText() {
    if (!text_->isModified()) {
        return;
    }
    if (text_->text().trimmed().isEmpty()) {
        dropTyping();
        return;
    }
    Setting value;
    try {
        value = parseSetting(knob_, text_->text().toStdString());
    } catch (const Error& error) {
        refusal_->setText(toQString(error.what()));
        showMessages();
        return;
    }
    dropTyping();
    emit edited(value);
}

void SettingRow::dropTyping() {
    refusal_->clear();
    if (text_ != nullptr) {
        text_->setModified(false);
    }
    showValue();
    showMessages();
}

void SettingRow::showValue() {
    if (list_ != nullptr) {
        showChoices();
        return;
    }
    if (!text_->isModified() && text_->text() != valueText(summary_)) {
        text_->setText(valueText(summary_));
        text_->setCursorPosition(0);
    }
    text_->setPlaceholderText(placeholderText(summary_));
    const bool isFaint = summary_.outdated || summary_.mode == SettingMode::Dormant;
    setInk(text_, QPalette::Text, isFaint ? theme::mutedText() : theme::text());
    if (fields_ != nullptr) {
        fields_->setTypes(summary_.values);
        automatic_->setChecked(summary_.mode == SettingMode::Automatic);
        automatic_->setEnabled(summary_.mode != SettingMode::Dormant && summary_.origin != Origin::Trained);
        showList();
    }
}

void SettingRow::showChoices() {
    const QSignalBlocker quiet(list_);
    if (std::vector<SettingChoice> choices = choicesOf(summary_); choices != choices_) {
        choices_ = std::move(choices);
        list_->clear();
        for (const SettingChoice& choice : choices_) {
            list_->addItem(choice.label);
        }
    }
    list_->setCurrentIndex(currentChoice(summary_, choices_));
}

void SettingRow::showOrigin() {
    const bool isResettable = !summary_.resettable.empty();
    QString origin = originText(summary_, subject_);
    // A list says so itself, and a plain line has room for one word.
    if (summary_.mode == SettingMode::Automatic && list_ == nullptr && !summary_.settled) {
        origin = fields_ != nullptr ? tr("auto, %1").arg(origin) : tr("auto");
    }
    origin_->setText(origin);
    origin_->setToolTip(plainToolTip(originHelp(summary_, subject_)));
    origin_->setForegroundRole(isResettable ? QPalette::Link : QPalette::PlaceholderText);
    // Qt would pass the focus of a button that is disabled to the next row.
    if (!isResettable && reset_->hasFocus()) {
        findChild<QWidget*>("value")->setFocus();
    }
    reset_->setEnabled(isResettable);
    const bool isWithin = isResettable && summary_.resettable.front().scope.level != subject_.level;
    reset_->setToolTip(isWithin ? tr("Remove what is set for single layers and kinds") : tr("Remove this setting"));
}

void SettingRow::showLock() {
    const bool isOpen = summary_.locks.empty();
    padlock_->setHidden(summary_.lockState == LockState::Pointless);
    padlock_->setIcon(icon(isOpen ? "unlocked" : summary_.lockState == LockState::Partly ? "partly-locked" : "locked"));
    padlock_->setAccessibleName((isOpen ? tr("Lock %1") : tr("Unlock %1")).arg(toQString(knobLabel(knob_))));
    padlock_->setToolTip(lockHelp(summary_, subject_) + (isOpen ? tr(" Click to lock it.") : tr(" Click to unlock.")));
}

void SettingRow::showMessages() {
    refusal_->setHidden(refusal_->text().isEmpty());
    setInk(refusal_, QPalette::WindowText, theme::danger());
    caveat_->setText(caveatText(summary_, subject_));
    caveat_->setHidden(caveat_->text().isEmpty());
    setInk(caveat_, QPalette::WindowText, theme::warning());
    applyToAll_->setHidden(summary_.exceptions == 0);
}

void SettingRow::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape && text_ != nullptr && text_->isModified()) {
        dropTyping();
    } else {
        QWidget::keyPressEvent(event);
    }
}

void SettingRow::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange && !summary_.knob.empty()) {
        showValue();
        showMessages();
    }
    QWidget::changeEvent(event);
}

} // namespace lutra
