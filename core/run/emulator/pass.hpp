#pragma once

#include "core/base/number/fixed_type.hpp"
#include "core/run/block/workspace.hpp"

#include <memory>
#include <variant>
#include <vector>

namespace lutra {

/// Every rounding mode as one formula:
///     (x + offset + (x < 0 ? offsetIfNegative : 0) + ((x >> dropped) & parity)) >> dropped
struct Rounder {
    int dropped = 0;
    Wide offset = 0;
    Wide offsetIfNegative = 0;
    Wide parity = 0;
    /// The bits of a lane in which it is exact for the range that it was made for.
    int exactBits = 0;

    /// Drops bits from codes in a range. It drops fewer if that changes nothing.
    static Rounder make(const CodeRange& range, int dropped, Rounding rounding);

    bool onlyAdds() const { return offsetIfNegative == 0 && parity == 0; }
    /// If not, the low bits of the result follow from the low bits of x.
    bool looksAtSign() const { return offsetIfNegative != 0; }
};

/// The loops that casts are made of. Each changes rows in place.
namespace passes {

/// ((x + offset) << left) >> right, where the bits that leave the lane on the left are lost.
struct Shift {
    Wide offset = 0;
    int left = 0;
    int right = 0;
};

struct Mask {
    Wide bits = 0;
};

struct Scale {
    Wide factor = 1;
};

struct Clamp {
    CodeRange limits;
};

struct ZeroOutside {
    CodeRange limits;
};

/// logarithmicCell(x).
struct Logarithm {
    int mantissaBits = 0;
};

/// Changes nothing, but notes for each sample what it saw.
struct Survey {
    enum TallyRow { Lowest, Highest, Seen, Safe, Vanished, TallyRows };
    Slot tally;
    /// Codes in this count as Safe.
    CodeRange safe;
    /// Codes in this, 0 apart, count as Vanished.
    CodeRange vanishing;
};

/// The cast of one row to a type of its own. It gives codes of a container: rounded, then shifted left, then fitted.
struct RowCast {
    Rounder rounder;
    /// Unless the type wraps, rounded codes are clamped to this before the shift, so that it cannot leave the lane.
    CodeRange nearby;
    int left = 0;
    Overflow overflow = Overflow::Wrap;
    /// The type's least and greatest codes in the container.
    CodeRange limits;
};

/// Row i of the value goes through the pass at i modulo their number.
template <typename RowPass>
struct EachRow {
    std::shared_ptr<const std::vector<RowPass>> passes;
};

} // namespace passes

using Pass =
    std::variant<passes::Shift, Rounder, passes::Mask, passes::Scale, passes::Clamp, passes::ZeroOutside,
                 passes::Logarithm, passes::Survey, passes::EachRow<passes::RowCast>, passes::EachRow<passes::Survey>>;

} // namespace lutra
