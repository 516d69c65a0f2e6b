#pragma once

#include "core/model/model.hpp"
#include "widgets/design/type_decorator.hpp"

#include <QObject>

class QPoint;

namespace lutra {

class Shell;

/// Joins the editors of a design, and the scoreboard that follows them, to the Document.
class DesignController : public QObject {
    Q_OBJECT

public:
    explicit DesignController(Shell& shell);

    /// The window places these three.
    QWidget* inspector() const;
    QWidget* scoreboard() const;
    QWidget* targetBar() const;

    void setTypeDecorator(TypeDecorator decorator);
    /// Opens the layer's settings in a popup.
    void editAt(LayerId layer, const QPoint& globalPosition);
};

} // namespace lutra
