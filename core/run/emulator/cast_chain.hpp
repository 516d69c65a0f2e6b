#pragma once

#include "core/model/element_types.hpp"
#include "core/run/emulator/lane.hpp"
#include "core/run/emulator/pass.hpp"

namespace lutra {

/// Turns a series of casts into the fewest passes, each in the narrowest lane that is exact.
/// It follows the range and the fraction of the codes, and leaves out whatever cannot act on that range.
class CastChain {
public:
    struct Stage {
        Pass pass;
        Lane lane;
    };

    CastChain(const CodeRange& range, int fraction);

    /// An empty chain for the codes of this empty one without their lowest bits.
    CastChain withoutLowBits(int bits) const;

    CastChain& castTo(const FixedType& type);
    /// Casts row i to the type at i modulo their number, and gives codes of their container.
    CastChain& castTo(const ElementTypes& types);
    /// The result must have at most maxWidth bits.
    CastChain& rescale(int fraction, Rounding rounding = Rounding::Trn);
    CastChain& clamp(const CodeRange& limits);
    CastChain& scale(int factor);
    /// Divides by 2^bits, and cuts the quotient toward zero.
    CastChain& halve(int bits);
    CastChain& takeLogarithmicCell(int mantissaBits);
    /// Narrows the range to one that was proven elsewhere.
    CastChain& assume(const CodeRange& proven);
    /// Counts in `tally`, which has the lane of range(), what a cast to the type would do.
    CastChain& surveyCast(const Slot& tally, const FixedType& type);
    /// The same for each row's own type. Rows without bits lose nothing that counts.
    CastChain& surveyCast(const Slot& tally, const ElementTypes& types);
    CastChain& surveyLimits(const Slot& tally, const CodeRange& limits);

    const CodeRange& range() const { return range_; }
    int fraction() const { return fraction_; }
    const std::vector<Stage>& stages() const { return stages_; }
    /// The chain may be fed codes cut down to signed integers of this many bits or more. It is below the width of
    /// their range if the chain starts by wrapping.
    int inputBits() const { return inputBits_; }

private:
    void add(const Pass& pass, int bits) { stages_.push_back({pass, laneFor(bits)}); }
    void round(const Rounder& rounder, int bits);
    passes::RowCast rowCastTo(const ElementTypes& types, int index) const;
    passes::Survey surveyOf(const Slot& tally, const FixedType& type) const;
    void wrap(const FixedType& type);
    void saturate(const FixedType& type);
    CodeRange roundedRange(int fraction, Rounding rounding) const;
    CodeRange codesRoundedInto(const CodeRange& limits, const FixedType& type) const;

    CodeRange range_;
    int fraction_;
    int inputBits_;
    std::vector<Stage> stages_;
};

} // namespace lutra
