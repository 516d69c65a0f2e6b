#pragma once

#include <QAction>

#include <functional>

namespace lutra {

/// An action that belongs to `owner` and calls `run`. Tests find it by `name`.
inline QAction* makeCommand(QObject* owner, const char* name, const QString& text, std::function<void()> run,
                            const QKeySequence& shortcut = {}) {
    auto* action = new QAction(text, owner);
    action->setObjectName(name);
    action->setShortcut(shortcut);
    QObject::connect(action, &QAction::triggered, owner, std::move(run));
    return action;
}

} // namespace lutra
