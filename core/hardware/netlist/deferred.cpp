#include "core/hardware/netlist/deferred.hpp"

#include "core/base/number/cast.hpp"

#include <algorithm>
#include <utility>

namespace lutra::netlisting {
namespace {

/// What makes rounding down round as the mode does, for numbers of a range on a finer grid. Ties to even need a further
/// step. There is none if the mode looks at the sign, and the range has both.
std::optional<Dyadic> roundingOffset(Rounding rounding, const DyadicRange& range, int from, int to) {
    const bool isPositive = range.low.code() >= 0;
    const bool hasOneSign = isPositive || range.high.code() <= 0;
    const Dyadic half(1, to + 1);
    const Dyadic least(1, from);
    switch (rounding) {
    case Rounding::Trn:
        return Dyadic();
    case Rounding::Rnd:
    case Rounding::RndConv:
        return half;
    case Rounding::RndMinInf:
        return half - least;
    case Rounding::TrnZero:
        return hasOneSign ? std::optional(isPositive ? Dyadic() : Dyadic(1, to) - least) : std::nullopt;
    case Rounding::RndZero:
    case Rounding::RndInf:
        break;
    }
    const bool tiesGoUp = isPositive == (rounding == Rounding::RndInf);
    return hasOneSign ? std::optional(tiesGoUp ? half : half - least) : std::nullopt;
}

Signal wrapped(const Signal& x, const FixedType& type) {
    const NetRow row = x.row(type.fraction(), type.width);
    const Dyadic period(1, -type.integer);
    if (x.fraction() > -type.integer && x.range().high - x.range().low < period) {
        const auto [low, high] =
            std::pair(castCode(x.codes().low, x.fraction(), type), castCode(x.codes().high, x.fraction(), type));
        if (low <= high) {
            return {row, type.fraction(), {low, high}};
        }
    }
    return {row, type.fraction(), type.codes()};
}

} // namespace

Deferred::Deferred(Signal signal) : signal_(std::move(signal)), range_(signal_.range()) {}

Deferred::Deferred(std::shared_ptr<SumBank> bank, int use, int output) : use_(use), output_(output) {
    SumBank::Sum& sum = bank->at(use, output);
    if (sum.range.low == sum.range.high) {
        sum.isNeeded = false;
        *this = Deferred(sum.range.low + sum.constantPart);
        return;
    }
    source_ = bank->source();
    bank_ = std::move(bank);
    offset_ = sum.offset = sum.constantPart;
    range_ = sum.range + offset_;
}

Deferred Deferred::sumOf(Workshop& workshop, SumMatrix matrix, std::vector<Signal> inputs,
                         const std::optional<DyadicRange>& known) {
    auto bank = std::make_shared<SumBank>(std::move(matrix), workshop.cells.source);
    SumBank::Sum& sum = bank->at(bank->addUse(std::move(inputs)), 0);
    if (known) {
        sum.range = DyadicRange::of(sum.range.clamped(*known + -sum.constantPart).codesAt(sum.fraction), sum.fraction);
    }
    return {std::move(bank), 0, 0};
}

Deferred Deferred::sumOf(Workshop& workshop, const SignalTerms& terms) {
    if (terms.terms.size() == 1 && !terms.terms[0].isNegative) {
        return Deferred(terms.terms[0].signal.within(terms.range));
    }
    SumMatrix matrix{.outputs = {{}}};
    std::vector<Signal> inputs;
    for (const auto& [signal, isNegative] : terms.terms) {
        matrix.outputs[0].push_back({static_cast<int>(inputs.size()), Dyadic(isNegative ? -1 : 1, 0)});
        inputs.push_back(signal);
    }
    return sumOf(workshop, std::move(matrix), std::move(inputs), terms.range);
}

int Deferred::unclampedFraction() const {
    const int base = bank_ ? bank_->at(use_, output_).fraction : signal_.fraction();
    return grid_.value_or(std::max(base - exponent_, offset_.fraction()));
}

int Deferred::fraction() const {
    return std::max({unclampedFraction(), range_.low.fraction(), range_.high.fraction()});
}

DyadicRange Deferred::unclampedRange() const {
    const DyadicRange base = bank_ ? bank_->at(use_, output_).range : signal_.range();
    const DyadicRange sum = base * Dyadic(1, -exponent_) + offset_;
    if (tieGrid_) {
        return (sum.rounded(*tieGrid_, Rounding::Trn) + Dyadic(-1, *grid_ + 1)).rounded(*grid_, Rounding::RndConv);
    }
    return grid_ ? sum.rounded(*grid_, Rounding::Trn) : sum;
}

Signal Deferred::built(Workshop& workshop) const {
    if (isConstant()) {
        return Signal(range_.low);
    }
    if (bank_ && !bank_->isBuilt()) {
        bank_->build(workshop);
    }
    CellBuilder& cells = workshop.cells;
    const CellSource reader = std::exchange(cells.source, source_.layer == noLayer ? cells.source : source_);
    Signal x = (bank_ ? bank_->at(use_, output_).result : signal_).shifted(exponent_);
    const Dyadic missing = offset_ - (bank_ ? bank_->at(use_, output_).offset.shifted(exponent_) : Dyadic());
    if (!missing.isZero()) {
        x = add(cells, x, Signal(missing));
    }
    if (tieGrid_) {
        const CodeRange codes = unclampedRange().codesAt(*grid_);
        NetRow row = x.row(*grid_, std::max(bitsOf(codes), 1));
        row[0] = cells.all({row[0], cells.any(x.row(*tieGrid_, *tieGrid_ - *grid_))});
        x = Signal(std::move(row), *grid_, codes);
    } else if (grid_) {
        x = x.floored(*grid_);
    }
    x = clamp(cells, x, range_);
    cells.source = reader;
    return x;
}

Deferred Deferred::withOffset(const Dyadic& offset) const {
    Deferred result = *this;
    result.offset_ = offset;
    if (bank_ && !bank_->isBuilt()) {
        bank_->at(use_, output_).offset = offset.shifted(-exponent_);
    }
    return result;
}

Deferred Deferred::plus(Workshop& workshop, const Dyadic& constant) const {
    if (constant.isZero() || isConstant()) {
        return constant.isZero() ? *this : Deferred(range_.low + constant);
    }
    // Limits are cheap where they are powers of two, so they stay where they are.
    if (!isLinear()) {
        return Deferred(built(workshop)).plus(workshop, constant);
    }
    Deferred result = withOffset(offset_ + constant);
    result.range_ = range_ + constant;
    result.source_ = workshop.cells.source;
    return result;
}

Deferred Deferred::shifted(int exponent) const {
    Deferred result = *this;
    result.exponent_ += exponent;
    result.offset_ = offset_.shifted(exponent);
    result.grid_ = grid_ ? std::optional(*grid_ - exponent) : std::nullopt;
    result.tieGrid_ = tieGrid_ ? std::optional(*tieGrid_ - exponent) : std::nullopt;
    result.range_ = range_ * Dyadic(1, -exponent);
    return result;
}

Deferred Deferred::rounded(Workshop& workshop, int fraction, Rounding rounding) const {
    const DyadicRange range = range_.rounded(fraction, rounding);
    if (range.low == range.high) {
        return Deferred(range.low);
    }
    const int from = unclampedFraction();
    Deferred result = *this;
    if (from > fraction) {
        if (tieGrid_) {
            return Deferred(built(workshop)).rounded(workshop, fraction, rounding);
        }
        const std::optional<Dyadic> offset = roundingOffset(rounding, range_, from, fraction);
        if (!offset) {
            const Signal x = built(workshop);
            const Signal step = Signal::ofBit(roundsUp(workshop.cells, x, fraction, rounding), fraction);
            return Deferred(add(workshop.cells, x.floored(fraction), step).within(range));
        }
        result = withOffset(offset_ + *offset);
        result.grid_ = fraction;
        result.tieGrid_ = rounding == Rounding::RndConv ? std::optional(from) : std::nullopt;
        result.source_ = workshop.cells.source;
    }
    result.range_ = range;
    return result;
}

Deferred Deferred::clamped(Workshop& workshop, const DyadicRange& limits) const {
    if (limits.contains(range_)) {
        return *this;
    }
    Deferred result = *this;
    result.range_ = range_.clamped(limits);
    result.source_ = workshop.cells.source;
    return result.isConstant() ? Deferred(result.range_.low) : result;
}

Deferred Deferred::fitted(Workshop& workshop, const FixedType& type) const {
    const DyadicRange limits = DyadicRange::of(type.codes(), type.fraction());
    if (limits.contains(range_) || type.overflow == Overflow::Sat || type.overflow == Overflow::SatSym) {
        return clamped(workshop, limits);
    }
    const Signal x = built(workshop);
    if (type.overflow == Overflow::Wrap) {
        return Deferred(wrapped(x, type));
    }
    const NetBit overflows = isOutside(workshop.cells, x, limits);
    return Deferred(choose(workshop.cells, overflows, {}, x, x.range().clamped(limits).joined({})));
}

} // namespace lutra::netlisting
