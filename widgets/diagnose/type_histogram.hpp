#pragma once

#include "core/base/number/fixed_type.hpp"
#include "widgets/diagnose/octave_strip.hpp"

#include <QWidget>

#include <memory>
#include <optional>

namespace lutra {

/// The magnitudes that reach a type, under its window. Dragging the window moves the binary point; dragging an end
/// adds or removes bits there. The arrow keys do the same: alone, with Ctrl for the step, with Shift for the limit.
class TypeHistogram : public QWidget {
    Q_OBJECT

public:
    explicit TypeHistogram(QWidget* parent = nullptr);

    /// Without a trace the widget takes no room.
    void setTrace(std::shared_ptr<const TypeTrace> trace);
    void setType(const FixedType& type);
    const FixedType& type() const { return type_; }
    /// Where a power of two is drawn.
    QPoint positionOf(double exponent) const;

signals:
    /// Once for each drag or key.
    void typeEdited(const lutra::FixedType& type);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    enum class Grip { Step, Whole, Limit };
    struct Drag {
        Grip grip = Grip::Whole;
        double from = 0;
        FixedType original;
    };

    static FixedType moved(FixedType type, Grip grip, int octaves);
    Grip gripAt(double x) const;
    QRectF barArea() const;
    void refresh();

    std::shared_ptr<const TypeTrace> trace_;
    FixedType type_;
    OctaveStrip strip_{0, 1};
    std::optional<Drag> drag_;
};

} // namespace lutra
