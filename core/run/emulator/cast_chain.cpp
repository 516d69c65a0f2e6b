#include "core/run/emulator/cast_chain.hpp"

#include "core/base/number/cast.hpp"
#include "core/compile/program/table.hpp"

#include <algorithm>

namespace lutra {
namespace {

/// The code at another fraction, or a code beyond every type if it would not fit a Wide.
Wide alignSaturating(Wide code, int from, int to, Rounding rounding) {
    if (code != 0 && signedBitLength(code) + to - from > maxWidth + 1) {
        return code < 0 ? -(Wide{1} << maxWidth) : Wide{1} << maxWidth;
    }
    return alignCode(code, from, to, rounding);
}

/// The common codes, or an empty range that fits every lane.
CodeRange intersect(const CodeRange& a, const CodeRange& b) {
    const CodeRange common{std::max(a.low, b.low), std::min(a.high, b.high)};
    return common.low <= common.high ? common : CodeRange{1, 0};
}

/// The first code of a range from which on `holds` is true; one past the range if there is none.
template <typename Predicate>
Wide firstWhere(CodeRange range, const Predicate& holds) {
    while (range.low <= range.high) {
        const Wide middle = (range.low & range.high) + ((range.low ^ range.high) >> 1);
        if (holds(middle)) {
            range.high = middle - 1;
        } else {
            range.low = middle + 1;
        }
    }
    return range.low;
}

template <typename RowPass>
passes::EachRow<RowPass> eachRow(std::vector<RowPass> rows) {
    return {std::make_shared<const std::vector<RowPass>>(std::move(rows))};
}

} // namespace

CastChain::CastChain(const CodeRange& range, int fraction)
    : range_(range), fraction_(fraction), inputBits_(range.signedWidth()) {}

CastChain CastChain::withoutLowBits(int bits) const {
    return {roundedRange(fraction_ - bits, Rounding::Trn), fraction_ - bits};
}

CastChain& CastChain::castTo(const FixedType& type) {
    if (type.codes().contains(roundedRange(type.fraction(), type.rounding))) {
        return rescale(type.fraction(), type.rounding);
    }
    if (type.overflow == Overflow::Wrap) {
        wrap(type);
    } else {
        saturate(type);
    }
    return *this;
}

CastChain& CastChain::castTo(const ElementTypes& types) {
    const FixedType& container = types.container();
    std::vector<passes::RowCast> casts;
    int bits = container.width + 2;
    for (int i = 0; i < types.size(); ++i) {
        casts.push_back(rowCastTo(types, i));
        bits = std::max(bits, casts.back().rounder.exactBits);
    }
    add(eachRow(std::move(casts)), bits);
    range_ = container.codes();
    fraction_ = container.fraction();
    return *this;
}

CastChain& CastChain::rescale(int fraction, Rounding rounding) {
    const CodeRange result = roundedRange(fraction, rounding);
    if (fraction < fraction_) {
        const Rounder rounder = Rounder::make(range_, fraction_ - fraction, rounding);
        round(rounder, rounder.exactBits);
    } else if (fraction > fraction_ && result != range_) {
        add(passes::Shift{.left = fraction - fraction_}, result.signedWidth());
    }
    range_ = result;
    fraction_ = fraction;
    return *this;
}

CastChain& CastChain::clamp(const CodeRange& limits) {
    if (!limits.contains(range_)) {
        const CodeRange result{std::clamp(range_.low, limits.low, limits.high),
                               std::clamp(range_.high, limits.low, limits.high)};
        add(passes::Clamp{result}, std::max(range_.signedWidth(), result.signedWidth()));
        range_ = result;
    }
    return *this;
}

CastChain& CastChain::scale(int factor) {
    if (factor != 1) {
        const Wide first = range_.low * factor;
        const Wide last = range_.high * factor;
        range_ = {std::min(first, last), std::max(first, last)};
        add(passes::Scale{factor}, range_.signedWidth());
    }
    return *this;
}

CastChain& CastChain::halve(int bits) {
    fraction_ += bits;
    return rescale(fraction_ - bits, Rounding::TrnZero);
}

CastChain& CastChain::takeLogarithmicCell(int mantissaBits) {
    add(passes::Logarithm{mantissaBits}, range_.signedWidth());
    range_ = {logarithmicCell(range_.low, mantissaBits), logarithmicCell(range_.high, mantissaBits)};
    return *this;
}

CastChain& CastChain::assume(const CodeRange& proven) {
    range_ = intersect(range_, proven);
    return *this;
}

CastChain& CastChain::surveyCast(const Slot& tally, const FixedType& type) {
    add(surveyOf(tally, type), range_.signedWidth());
    return *this;
}

CastChain& CastChain::surveyCast(const Slot& tally, const ElementTypes& types) {
    std::vector<passes::Survey> surveys;
    for (const FixedType& type : types.types()) {
        surveys.push_back(type == noBits ? passes::Survey{tally, range_, {}} : surveyOf(tally, type));
    }
    add(eachRow(std::move(surveys)), range_.signedWidth());
    return *this;
}

CastChain& CastChain::surveyLimits(const Slot& tally, const CodeRange& limits) {
    add(passes::Survey{tally, intersect(range_, limits), {}}, range_.signedWidth());
    return *this;
}

void CastChain::round(const Rounder& rounder, int bits) {
    if (rounder.onlyAdds()) {
        add(passes::Shift{.offset = rounder.offset, .right = rounder.dropped}, bits);
    } else {
        add(rounder, bits);
    }
}

passes::RowCast CastChain::rowCastTo(const ElementTypes& types, int index) const {
    const FixedType& type = types[index];
    if (type == noBits) {
        return {.rounder = Rounder::make(range_, 0, type.rounding)};
    }
    const int kept = std::min(fraction_, type.fraction());
    // A longer shift would do no more: after this one every code but 0 overflows, and its low bits are zeros.
    const int left = std::min(types.container().fraction() - kept, types.container().width);
    const CodeRange limits{types.contained(index, type.minCode()), types.contained(index, type.maxCode())};
    return {.rounder = Rounder::make(range_, fraction_ - kept, type.rounding),
            .nearby = {(limits.low >> left) - 1, (limits.high >> left) + 1},
            .left = left,
            .overflow = type.overflow,
            .limits = limits};
}

passes::Survey CastChain::surveyOf(const Slot& tally, const FixedType& type) const {
    return {tally, codesRoundedInto(type.codes(), type), codesRoundedInto({0, 0}, type)};
}

void CastChain::wrap(const FixedType& type) {
    // Adding as many bits as the type has already leaves only zeros.
    const int added = std::clamp(type.fraction() - fraction_, 0, type.width);
    const Rounder rounder = Rounder::make(range_, std::max(fraction_ - type.fraction(), 0), type.rounding);
    const int lowBits = rounder.looksAtSign() ? rounder.exactBits : rounder.dropped + type.width;
    if (stages_.empty()) {
        inputBits_ = std::min(inputBits_, lowBits);
    }
    const int bits = std::max({std::min(lowBits, rounder.exactBits), type.codes().signedWidth(), added + 1});
    const int spare = bitsOf(laneFor(bits)) - type.width;
    const bool shiftsOnce = type.isSigned && rounder.onlyAdds() && rounder.dropped <= spare && added < type.width;
    if (shiftsOnce) {
        add(passes::Shift{rounder.offset, spare + added - rounder.dropped, spare}, bits);
    } else {
        if (added > 0) {
            add(passes::Shift{.left = added}, bits);
        } else if (rounder.dropped > 0) {
            round(rounder, bits);
        }
        add(type.isSigned ? Pass(passes::Shift{.left = spare, .right = spare}) : passes::Mask{type.maxCode()}, bits);
    }
    range_ = type.codes();
    fraction_ = type.fraction();
}

void CastChain::saturate(const FixedType& type) {
    if (const int added = std::min(type.fraction() - fraction_, type.width); added > 0) {
        // What would overflow still does after this, but by so little that it fits a lane.
        clamp({(type.minCode() >> added) - 1, (type.maxCode() >> added) + 1});
        range_ = {shiftLeft(range_.low, added), shiftLeft(range_.high, added)};
        add(passes::Shift{.left = added}, std::max(range_.signedWidth(), added + 1));
        fraction_ = type.fraction();
    }
    rescale(type.fraction(), type.rounding);
    if (type.overflow == Overflow::SatZero) {
        add(passes::ZeroOutside{intersect(range_, type.codes())}, range_.signedWidth());
        range_ = intersect({std::min<Wide>(range_.low, 0), std::max<Wide>(range_.high, 0)}, type.codes());
    } else {
        clamp(type.codes());
    }
}

CodeRange CastChain::roundedRange(int fraction, Rounding rounding) const {
    return {alignSaturating(range_.low, fraction_, fraction, rounding),
            alignSaturating(range_.high, fraction_, fraction, rounding)};
}

CodeRange CastChain::codesRoundedInto(const CodeRange& limits, const FixedType& type) const {
    const auto rounded = [&](Wide code) { return alignSaturating(code, fraction_, type.fraction(), type.rounding); };
    return intersect(range_, {firstWhere(range_, [&](Wide code) { return rounded(code) >= limits.low; }),
                              firstWhere(range_, [&](Wide code) { return rounded(code) > limits.high; }) - 1});
}

} // namespace lutra
