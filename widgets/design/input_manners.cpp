#include "widgets/design/input_manners.hpp"

#include <QAbstractSpinBox>
#include <QKeyEvent>
#include <QLineEdit>

namespace lutra {
namespace {

bool holdsTyping(QWidget* input) {
    const auto* line = qobject_cast<QLineEdit*>(input);
    if (line == nullptr && qobject_cast<QAbstractSpinBox*>(input) == nullptr) {
        line = input->findChild<QLineEdit*>();
    }
    return line != nullptr && line->isModified();
}

class Manners : public QObject {
public:
    using QObject::QObject;

    bool eventFilter(QObject* watched, QEvent* event) override {
        auto* input = static_cast<QWidget*>(watched);
        bool passesOn = event->type() == QEvent::Wheel && !input->hasFocus();
        if (event->type() == QEvent::ShortcutOverride) {
            const auto* key = static_cast<QKeyEvent*>(event);
            passesOn = (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo)) && !holdsTyping(input);
        }
        if (passesOn) {
            event->ignore();
        }
        return passesOn;
    }
};

} // namespace

void mindManners(QWidget* input) {
    input->setFocusPolicy(Qt::StrongFocus);
    input->installEventFilter(new Manners(input));
}

} // namespace lutra
