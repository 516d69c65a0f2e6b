#pragma once

#include "core/explore/results/outcome.hpp"
#include "core/workbench/destination.hpp"

namespace lutra {

/// Stores the designs of one search or compression in the order in which they come. Its record is made with the first.
class ResultGroup {
public:
    /// The evaluator, the destination and the listener must outlive it.
    ResultGroup(const Evaluator& evaluator, SweepRecord record, Destination& destination,
                const ResultListener& listener, const Job& job);

    /// The losses are on the rows that steered the choice, and on those that were held out.
    void add(const Design& design, const Outcome& outcome, const Loss& searched, const Loss& heldOut);
    /// Names and pins the design, unless the user has marked it already.
    void pinAsBest(const Design& design);
    RowId id();

private:
    const Evaluator& evaluator_;
    SweepRecord record_;
    Destination& destination_;
    const ResultListener& listener_;
    /// It cannot be stopped, since work that is stopped still stores what it has.
    Job job_;
    std::map<Hash, int> turns_;
};

} // namespace lutra
