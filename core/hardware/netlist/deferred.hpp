#pragma once

#include "core/hardware/netlist/multipliers.hpp"
#include "core/hardware/netlist/sum_bank.hpp"

#include <memory>
#include <optional>

namespace lutra::netlisting {

/// A number whose last steps are not built yet:
///     clamp(round down(base * 2^exponent + offset))
/// Rounding and clamping are monotone, so their order does not matter, and a bias, a ReLU and several casts all fold
/// into these few steps. If the base is a sum, its adders take the offset.
class Deferred {
public:
    Deferred() = default;
    explicit Deferred(Signal signal);
    explicit Deferred(const Dyadic& constant) : Deferred(Signal(constant)) {}
    /// One sum of a bank, with its constant part.
    Deferred(std::shared_ptr<SumBank> bank, int use, int output);
    /// The one sum of a matrix. More may be known of its range than the inputs tell.
    static Deferred sumOf(Workshop& workshop, SumMatrix matrix, std::vector<Signal> inputs,
                          const std::optional<DyadicRange>& known);
    static Deferred sumOf(Workshop& workshop, const SignalTerms& terms);

    const DyadicRange& range() const { return range_; }
    bool isConstant() const { return range_.low == range_.high; }
    /// Of a grid that holds it.
    int fraction() const;
    /// The constant that it adds to a finished signal, if that is all that is left to do; otherwise zero.
    Dyadic plainOffset() const { return bank_ || !isLinear() ? Dyadic() : offset_; }

    Signal built(Workshop& workshop) const;

    Deferred plus(Workshop& workshop, const Dyadic& constant) const;
    /// Times 2^exponent.
    Deferred shifted(int exponent) const;
    Deferred rounded(Workshop& workshop, int fraction, Rounding rounding) const;
    Deferred clamped(Workshop& workshop, const DyadicRange& limits) const;
    /// What the type's overflow mode makes of a number that lies on its grid.
    Deferred fitted(Workshop& workshop, const FixedType& type) const;
    Deferred cast(Workshop& workshop, const FixedType& type) const {
        return rounded(workshop, type.fraction(), type.rounding).fitted(workshop, type);
    }

private:
    bool isLinear() const { return !grid_ && unclampedRange() == range_; }
    int unclampedFraction() const;
    DyadicRange unclampedRange() const;
    Deferred withOffset(const Dyadic& offset) const;

    /// The base is the sum if there is a bank, and else the signal.
    Signal signal_;
    std::shared_ptr<SumBank> bank_;
    int use_ = 0;
    int output_ = 0;
    int exponent_ = 0;
    Dyadic offset_;
    /// The fraction to which it is rounded down.
    std::optional<int> grid_;
    /// For ties to even: the last bit is cleared if the dropped bits, down to this fraction, are all zero.
    std::optional<int> tieGrid_;
    /// Its ends are the limits of the clamp.
    DyadicRange range_;
    /// Of the last step that was deferred.
    CellSource source_;
};

} // namespace lutra::netlisting
