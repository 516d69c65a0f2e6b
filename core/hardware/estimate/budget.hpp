#pragma once

#include "core/hardware/reports/figures.hpp"
#include "core/hardware/schedule/schedule.hpp"

namespace lutra {

struct Limit {
    /// A count is of cycles or of resources. Percent, of the part, is for resources; Nanoseconds for latency and II.
    enum class Unit { Count, Percent, Nanoseconds };
    double amount = 0;
    Unit unit = Unit::Count;

    bool operator==(const Limit&) const = default;
};

/// The most that the user can spend of each figure.
using Budget = PerFigure<std::optional<Limit>>;

/// Reads "30%", "1200", "50k", "100ns" or "2us". Throws an Error that says what the figure accepts.
Limit parseLimit(Figure figure, std::string_view text);
std::string toString(const Limit& limit);
/// Reads a list such as "latency=100ns,lut=30%,dsp=1200"; an empty text sets no limit.
Budget parseBudget(std::string_view text);
/// The text that parseBudget reads back.
std::string toString(const Budget& budget);

/// Throws an Error if a limit is a share of a part whose size is not known.
void checkBudget(const Budget& budget, const Part& part);
/// The limit in cycles or resources. Nothing if there is none, or it is a share of a part of unknown capacity.
std::optional<std::int64_t> allowanceOf(const Budget& budget, Figure figure, const Target& target);
/// The figures that are above their allowance.
std::vector<Figure> overBudget(const Figures& figures, const Budget& budget, const Target& target);
/// The budget, with the size of the part for each resource that it does not limit.
Budget withinPart(Budget budget);
/// "LUTs is 1200 against a limit of 1000", for each figure that is above the budget or the size of the part.
std::string excessOver(const Figures& figures, const Budget& budget, const Target& target);

} // namespace lutra
