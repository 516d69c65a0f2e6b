#include "widgets/diagnose/octave_strip.hpp"

#include "core/explore/diagnosis/findings.hpp"
#include "core/explore/diagnosis/trace.hpp"
#include "widgets/plot/ticks.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

constexpr int margin = 2;
constexpr int labelPitch = 40;

/// The octave below which lie next to none of the values.
int lowestOctave(const Distribution& values) {
    std::uint64_t below = 0;
    int exponent = Distribution::leastExponent;
    for (; exponent < Distribution::mostExponent; ++exponent) {
        below += values.inOctave(exponent);
        if (below * 100 > values.count() - values.zeros()) {
            break;
        }
    }
    return exponent;
}

} // namespace

int stepExponent(const FixedType& type) {
    return -type.fraction();
}

int limitExponent(const FixedType& type) {
    return type.integer - (type.isSigned ? 1 : 0);
}

OctaveStrip OctaveStrip::around(const TypeTrace& trace, const FixedType& type) {
    OctaveStrip strip{stepExponent(type), limitExponent(type)};
    if (const double largest = trace.values.largestMagnitude(); largest > 0) {
        strip =
            strip.unitedWith({std::max(lowestOctave(trace.values), std::ilogb(largest) - 24), std::ilogb(largest) + 1});
    }
    return {strip.least - margin, strip.most + margin};
}

OctaveStrip OctaveStrip::unitedWith(const OctaveStrip& other) const {
    return {std::min(least, other.least), std::max(most, other.most)};
}

double OctaveStrip::xOf(double exponent, const QRectF& area) const {
    return area.left() + area.width() * std::clamp((exponent - least) / (most - least), 0.0, 1.0);
}

void OctaveStrip::paint(QPainter& painter, const QRectF& area, const TypeTrace& trace, const FixedType& type) const {
    const double left = xOf(stepExponent(type), area);
    const double right = xOf(limitExponent(type), area);
    painter.fillRect(QRectF(left, area.top(), right - left, area.height()),
                     theme::blend(theme::surface(), theme::accent(), 0.16));
    std::uint64_t fullest = 1;
    for (int exponent = least; exponent < most; ++exponent) {
        fullest = std::max(fullest, trace.values.inOctave(exponent));
    }
    for (int exponent = least; exponent < most; ++exponent) {
        if (const std::uint64_t count = trace.values.inOctave(exponent); count > 0) {
            // The root and the least height keep a few overflows visible beside millions of values.
            const double share = std::sqrt(static_cast<double>(count) / static_cast<double>(fullest));
            const double height = std::max(share * (area.height() - 2), 2.5);
            const double x = xOf(exponent, area);
            const QColor color = exponent >= limitExponent(type) ? theme::danger()
                                 : exponent < stepExponent(type) ? theme::warning()
                                                                 : theme::mutedText();
            painter.fillRect(QRectF(x + 0.5, area.bottom() - height, xOf(exponent + 1, area) - x - 1, height), color);
        }
    }
    for (const double x : {left, right}) {
        painter.fillRect(QRectF(x - 1, area.top(), 2, area.height()), theme::accent());
    }
}

void OctaveStrip::paintLabels(QPainter& painter, const QRectF& area) const {
    int stride = 1;
    while (stride * area.width() < labelPitch * (most - least) && stride < most - least) {
        stride *= 2;
    }
    painter.setPen(theme::mutedText());
    for (int exponent = least + 1; exponent < most; ++exponent) {
        if (exponent % stride == 0) {
            painter.drawText(QRectF(xOf(exponent, area) - labelPitch / 2.0, area.top(), labelPitch, area.height()),
                             Qt::AlignCenter, exponent == 0 ? QStringLiteral("1") : powerLabel(2, exponent));
        }
    }
}

QString describeType(const TypeTrace& trace) {
    return toQString(fmt::format(
        "{} holds {:.4g} to {:.4g} in steps of {:.3g}\nSeen: {:.4g} to {:.4g}\n"
        "Worst case: {:.4g} to {:.4g}\n{} {}, and {} become zero",
        toString(trace.type), trace.type.lowest(), trace.type.highest(), trace.type.step(), trace.values.low(),
        trace.values.high(), trace.provenLow, trace.provenHigh, percentText(trace.overflowShare()),
        trace.type.overflow == Overflow::Wrap ? "wrap" : "saturate", percentText(trace.vanishedShare())));
}

} // namespace lutra
