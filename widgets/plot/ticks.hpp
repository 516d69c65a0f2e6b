#pragma once

#include <QList>
#include <QString>

namespace lutra {

struct Tick {
    double value = 0;
    QString label;
};

/// At most about `most` round numbers from low to high, at least `leastStep` apart.
QList<Tick> linearTicks(double low, double high, int most, double leastStep = 0);
/// The same for a logarithmic axis: powers of ten, with 2 and 5 between them where there is room.
QList<Tick> logarithmicTicks(double low, double high, int most, double leastStep = 0);

/// "0.25", "12k", "3.5M", "2e-06": short, with at most this many significant digits.
QString shortNumber(double value, int digits = 4);
/// "2⁻³" for a base of 2 and an exponent of -3.
QString powerLabel(int base, int exponent);

} // namespace lutra
