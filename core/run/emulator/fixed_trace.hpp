#pragma once

#include "core/compile/program/plan.hpp"
#include "core/read/data/array.hpp"
#include "core/run/block/block.hpp"

#include <limits>

namespace lutra {

/// What happened to the numbers that were cast to one value's type. For the accumulator of a sum they are the sums
/// of the rounded terms, so none vanishes. All counts are 0 for constants and copies.
struct CastCounts {
    std::uint64_t casts = 0;
    /// Beyond the type's range after rounding.
    std::uint64_t overflowed = 0;
    /// Not zero, but rounded to zero.
    std::uint64_t vanished = 0;
    /// For the output of a Table: the inputs that lay beyond the table.
    std::uint64_t beyondTable = 0;
    /// The extremes before the cast.
    double lowest = std::numeric_limits<double>::infinity();
    double highest = -std::numeric_limits<double>::infinity();

    CastCounts& operator+=(const CastCounts& other);
    bool operator==(const CastCounts&) const = default;
};

/// Runs a Plan bit for bit one block at a time, keeps every value of that block, and counts what each cast did.
/// Give each thread a copy: copies share the prepared weights and have their own values.
class FixedTrace {
public:
    /// The Plan must outlive the trace.
    explicit FixedTrace(const Plan& plan, int lanes = mostLanes());
    FixedTrace(const FixedTrace& other);
    FixedTrace& operator=(const FixedTrace&) = delete;
    ~FixedTrace();

    /// Runs one block of the inputs, which are as for emulate.
    void run(const std::vector<Array>& inputs, std::size_t block);

    /// A value after its cast, as real numbers: any but a constant or an accumulator, values inside a Scan included.
    /// It is converted when first asked for, and valid until the next run.
    BlockValues valueOf(ValueId value);
    /// Of the last block's samples alone. Inputs and accumulators have counts too.
    CastCounts countsOf(ValueId value) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace lutra
