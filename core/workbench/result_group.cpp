#include "core/workbench/result_group.hpp"

#include "core/base/utility.hpp"
#include "core/explore/results/result_table.hpp"
#include "core/explore/results/type_widths.hpp"

#include <algorithm>
#include <iterator>

namespace lutra {

ResultGroup::ResultGroup(const Evaluator& evaluator, SweepRecord record, Destination& destination,
                         const ResultListener& listener, const Job& job)
    : evaluator_(evaluator), record_(std::move(record)), destination_(destination), listener_(listener),
      job_{.threads = job.threads, .background = job.background} {}

RowId ResultGroup::id() {
    if (record_.id == 0) {
        record_ = openGroup(destination_.open(), evaluator_, record_, job_);
    }
    return record_.id;
}

void ResultGroup::add(const Design& design, const Outcome& outcome, const Loss& searched, const Loss& heldOut) {
    Coordinates coordinates{{searchedLossId, fmt::format("{:.4g}", searched.value)},
                            {heldOutLossId, fmt::format("{:.4g}", heldOut.value)}};
    if (!design.isRetrained()) {
        std::ranges::copy(meanWidthsOf(*evaluator_.plan(design)), std::back_inserter(coordinates));
    }
    const int turn = turns_.try_emplace(hashOf(design), sizeOf(turns_)).first->second;
    const auto rows = destination_.open().addPoints(id(), {{pointOf(design, turn), coordinates, design, outcome}});
    if (listener_) {
        listener_(rows);
    }
}

void ResultGroup::pinAsBest(const Design& design) {
    Project& project = destination_.open();
    const auto isBest = [&](const MarkedDesign& mark) { return hashOf(mark.design) == hashOf(design); };
    if (std::ranges::none_of(project.markedDesigns(), isBest)) {
        const RowId group = id();
        project.mark({design, fmt::format("Best of {} {}", record_.kind, group), true});
    }
}

} // namespace lutra
