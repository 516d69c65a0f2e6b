#include "widgets/plot/ticks.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

/// Lets a tick that lies on an end survive the rounding of a quotient or a logarithm.
constexpr double slack = 1e-9;

double roundStep(double least) {
    const double decade = std::pow(10.0, std::floor(std::log10(least)));
    for (const double factor : {1.0, 2.0, 5.0}) {
        if (factor * decade >= least * (1 - slack)) {
            return factor * decade;
        }
    }
    return 10 * decade;
}

QString decadeLabel(int exponent) {
    return exponent >= -3 && exponent <= 9 ? shortNumber(std::pow(10.0, exponent)) : powerLabel(10, exponent);
}

} // namespace

QList<Tick> linearTicks(double low, double high, int most, double leastStep) {
    const double magnitude = std::max(std::abs(low), std::abs(high));
    if (!std::isfinite(high - low) || high - low <= magnitude * 1e-13) {
        return {};
    }
    const double step = roundStep(std::max(leastStep, (high - low) / std::max(most, 2)));
    const int digits = static_cast<int>(std::log10(magnitude / step)) + 2;
    const double first = std::ceil(low / step - slack);
    const int count = static_cast<int>(std::floor(high / step + slack) - first) + 1;
    QList<Tick> ticks;
    for (int i = 0; i < count; ++i) {
        const double value = (first + i) * step;
        ticks.append({value, shortNumber(value, std::max(digits, 4))});
    }
    return ticks;
}

QList<Tick> logarithmicTicks(double low, double high, int most, double leastStep) {
    if (!(low > 0) || !std::isfinite(high) || high <= low) {
        return {};
    }
    const double decades = std::log10(high) - std::log10(low);
    if (decades < 1) {
        // Even steps crowd together at the high end, which so decides how many there is room for.
        const double crowding = high * std::log(high / low) / (high - low);
        return linearTicks(low, high, static_cast<int>(most / crowding), leastStep);
    }
    const int stride = static_cast<int>(std::ceil(decades / std::max(most, 2)));
    const QList<double> factors = 3 * decades <= most ? QList<double>{1, 2, 5} : QList<double>{1};
    const int last = static_cast<int>(std::ceil(std::log10(high)));
    QList<Tick> ticks;
    for (int exponent = static_cast<int>(std::floor(std::log10(low))); exponent <= last; ++exponent) {
        for (const double factor : factors) {
            const double value = factor * std::pow(10.0, exponent);
            if (exponent % stride == 0 && value >= std::max(low, leastStep) * (1 - slack) &&
                value <= high * (1 + slack)) {
                ticks.append({value, factors.size() == 1 ? decadeLabel(exponent) : shortNumber(value)});
            }
        }
    }
    return ticks;
}

QString shortNumber(double value, int digits) {
    const double magnitude = std::abs(value);
    if (magnitude == 0) {
        return QStringLiteral("0");
    }
    if (magnitude < 1e4 || magnitude >= 1e12) {
        return QString::number(value, 'g', magnitude >= 100 && magnitude < 1e4 ? std::max(digits, 4) : digits);
    }
    const int thousands = magnitude >= 1e9 ? 3 : magnitude >= 1e6 ? 2 : 1;
    return QString::number(value / std::pow(1e3, thousands), 'g', std::max(digits, 3)) +
           QStringLiteral("kMG").at(thousands - 1);
}

QString powerLabel(int base, int exponent) {
    QString label = QString::number(base);
    for (const QChar digit : QString::number(exponent)) {
        label += digit.isDigit() ? QStringLiteral("⁰¹²³⁴⁵⁶⁷⁸⁹").at(digit.digitValue()) : QChar(u'⁻');
    }
    return label;
}

} // namespace lutra
