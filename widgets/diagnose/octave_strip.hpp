#pragma once

#include <QRectF>
#include <QString>

class QPainter;

namespace lutra {

struct FixedType;
struct TypeTrace;

/// The powers of two between which a type tells magnitudes apart: from its step up to its limit.
int stepExponent(const FixedType& type);
int limitExponent(const FixedType& type);

/// A histogram of magnitudes on a log2 axis, with a type's window on it.
struct OctaveStrip {
    /// The exponents at the left and at the right end.
    int least = 0;
    int most = 0;

    /// Wide enough for a type and for all but the very smallest of its values.
    static OctaveStrip around(const TypeTrace& trace, const FixedType& type);
    OctaveStrip unitedWith(const OctaveStrip& other) const;

    double xOf(double exponent, const QRectF& area) const;
    /// Bars above the window are drawn as a danger, and those below it as a warning.
    void paint(QPainter& painter, const QRectF& area, const TypeTrace& trace, const FixedType& type) const;
    void paintLabels(QPainter& painter, const QRectF& area) const;
};

/// Plain text on a type's values, overflows and proven range.
QString describeType(const TypeTrace& trace);

} // namespace lutra
