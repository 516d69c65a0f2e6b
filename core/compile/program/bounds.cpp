#include "core/compile/program/bounds.hpp"

#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"

#include <algorithm>
#include <numeric>

namespace lutra::lowering {
namespace {

void requireWidth(int bits) {
    if (bits > maxWidth) {
        fail("an exact result needs {} bits, and the limit is {}; narrow the types that lead to it", bits, maxWidth);
    }
}

CodeRange checked(const CodeRange& codes) {
    requireWidth(codes.signedWidth());
    return codes;
}

/// The codes at a fraction that is no coarser.
CodeRange refined(const Bounds& bounds, int fraction) {
    const int added = fraction - bounds.fraction;
    if (bounds.codes != CodeRange()) {
        requireWidth(bounds.codes.signedWidth() + added);
    }
    return {shiftLeft(bounds.codes.low, added), shiftLeft(bounds.codes.high, added)};
}

CodeRange withZero(const CodeRange& codes) {
    return {std::min<Wide>(codes.low, 0), std::max<Wide>(codes.high, 0)};
}

/// From the bounds of an exact sum to those of the sum of its rounded terms, each of which moves by less than a step.
Bounds afterRoundingTerms(const Bounds& sum, int count, int fraction) {
    if (fraction >= sum.fraction) {
        return {refined(sum, fraction), fraction};
    }
    const auto outward = [&](Wide magnitude) {
        return magnitude == 0 ? 0 : roundCode(magnitude, sum.fraction - fraction, Rounding::Trn) + count;
    };
    return {{-outward(-sum.codes.low), outward(sum.codes.high)}, fraction};
}

Bounds productBounds(const Bounds& a, const Bounds& b) {
    requireWidth(a.codes.signedWidth() + b.codes.signedWidth());
    const auto [low, high] = std::minmax({a.codes.low * b.codes.low, a.codes.low * b.codes.high,
                                          a.codes.high * b.codes.low, a.codes.high * b.codes.high});
    return {{low, high}, a.fraction + b.fraction};
}

} // namespace

Bounds boundsOf(const BoundValue& value) {
    return {value.range, value.type.fraction()};
}

Bounds unionOf(const Bounds& a, const Bounds& b) {
    const int fraction = std::max(a.fraction, b.fraction);
    const CodeRange first = refined(a, fraction);
    const CodeRange second = refined(b, fraction);
    return {{std::min(first.low, second.low), std::max(first.high, second.high)}, fraction};
}

Bounds elementwiseBounds(primitives::Elementwise::Op op, const std::vector<Bounds>& operands) {
    using enum primitives::Elementwise::Op;
    const bool aligns = op != Multiply && operands.size() > 1;
    const int fraction = aligns ? std::max(operands[0].fraction, operands[1].fraction) : 0;
    const CodeRange a = aligns ? refined(operands[0], fraction) : CodeRange();
    const CodeRange b = aligns ? refined(operands[1], fraction) : CodeRange();
    switch (op) {
    case Cast:
    case Quantise:
        return operands[0];
    case Multiply:
        return productBounds(operands[0], operands[1]);
    case Add:
        return {checked({a.low + b.low, a.high + b.high}), fraction};
    case Subtract:
        return {checked({a.low - b.high, a.high - b.low}), fraction};
    case Maximum:
        return {{std::max(a.low, b.low), std::max(a.high, b.high)}, fraction};
    case Minimum:
        return {{std::min(a.low, b.low), std::min(a.high, b.high)}, fraction};
    case IfGreater:
        break;
    }
    return unionOf(operands[2], operands[3]);
}

Bounds sumBounds(const Bounds& term, int count, int fraction) {
    const Bounds exact = productBounds({withZero(term.codes), term.fraction}, {{count, count}, 0});
    return afterRoundingTerms(exact, count, fraction);
}

Bounds weightedSumBounds(const Bounds& input, const BoundValue& weights, int columns, int fraction) {
    const std::vector<Wide>& codes = *weights.codes;
    const int rows = sizeOf(codes) / columns;
    requireWidth(input.codes.signedWidth() + weights.range.signedWidth() + ceilLog2(rows));
    std::vector<CodeRange> columnSums(columns);
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns; ++column) {
            const Wide weight = codes[row * columns + column];
            columnSums[column].low += std::min<Wide>(weight, 0);
            columnSums[column].high += std::max<Wide>(weight, 0);
        }
    }
    const CodeRange x = withZero(input.codes);
    CodeRange sum;
    for (const CodeRange& w : columnSums) {
        sum.low = std::min(sum.low, x.low * w.high + x.high * w.low);
        sum.high = std::max(sum.high, x.high * w.high + x.low * w.low);
    }
    return afterRoundingTerms({sum, input.fraction + weights.type.fraction()}, rows, fraction);
}

Bounds channelSumBounds(const BoundValue& input, int channels, int groups, const BoundValue& weights, int columns,
                        int fraction) {
    const std::vector<Wide>& codes = *weights.codes;
    const std::vector<CodeRange>& ranges = *input.elementRanges;
    const int rows = sizeOf(codes) / columns;
    requireWidth(input.range.signedWidth() + weights.range.signedWidth() + ceilLog2(rows));
    std::vector<CodeRange> ofChannels(channels);
    for (int i = 0, period = std::lcm(sizeOf(ranges), channels); i < period; ++i) {
        ofChannels[i % channels] = ofChannels[i % channels].joined(ranges[i % ranges.size()]);
    }
    const int groupChannels = channels / groups;
    CodeRange all;
    for (int column = 0; column < columns; ++column) {
        const CodeRange* group = &ofChannels[column / (columns / groups) * groupChannels];
        CodeRange sum;
        for (int row = 0; row < rows; ++row) {
            const Wide weight = codes[row * columns + column];
            const CodeRange& x = group[row % groupChannels];
            sum.low += std::min(x.low * weight, x.high * weight);
            sum.high += std::max(x.low * weight, x.high * weight);
        }
        all = all.joined(sum);
    }
    return afterRoundingTerms({all, input.type.fraction() + weights.type.fraction()}, rows, fraction);
}

BoundValue castBounds(const Bounds& exact, const ElementTypes& types) {
    BoundValue whole{.type = types.container(), .exactFraction = exact.fraction, .exactRange = exact.codes};
    std::vector<CodeRange> ranges;
    for (int i = 0; i < types.size(); ++i) {
        const BoundValue own = castBounds(exact, types[i]);
        ranges.push_back({types.contained(i, own.range.low), types.contained(i, own.range.high)});
        whole.range = i == 0 ? ranges[i] : whole.range.joined(ranges[i]);
        whole.mayOverflow = whole.mayOverflow || (own.mayOverflow && types[i] != noBits);
    }
    whole.elementRanges = std::make_shared<const std::vector<CodeRange>>(std::move(ranges));
    return whole;
}

BoundValue castBounds(const Bounds& exact, const FixedType& type) {
    const auto rounded = [&](Wide code) {
        if (code != 0 && signedBitLength(code) + type.fraction() - exact.fraction > maxWidth + 1) {
            return code < 0 ? -(Wide{1} << maxWidth) : Wide{1} << maxWidth;
        }
        return alignCode(code, exact.fraction, type.fraction(), type.rounding);
    };
    CodeRange range{rounded(exact.codes.low), rounded(exact.codes.high)};
    const bool mayOverflow = !type.codes().contains(range);
    if (mayOverflow && type.overflow == Overflow::Wrap) {
        range = type.codes();
    } else if (mayOverflow) {
        range = {std::clamp(range.low, type.minCode(), type.maxCode()),
                 std::clamp(range.high, type.minCode(), type.maxCode())};
        range = type.overflow == Overflow::SatZero ? withZero(range) : range;
    }
    return {.type = type,
            .range = range,
            .exactFraction = exact.fraction,
            .exactRange = exact.codes,
            .mayOverflow = mayOverflow};
}

} // namespace lutra::lowering
