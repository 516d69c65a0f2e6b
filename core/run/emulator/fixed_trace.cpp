#include "core/run/emulator/fixed_trace.hpp"

#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"
#include "core/run/emulator/fixed_routine.hpp"

#include <algorithm>
#include <bit>

namespace lutra {
namespace {

using passes::Survey;

/// The greatest magnitude, with the given sign, that the type's rounding takes to a code no further out than `limit`.
double reachOf(double sign, Wide limit, const FixedType& type) {
    // Positive doubles are ordered as their bits are.
    std::uint64_t inside = 0;
    auto beyond = std::bit_cast<std::uint64_t>(std::numeric_limits<double>::infinity());
    while (inside + 1 < beyond) {
        const std::uint64_t middle = inside + (beyond - inside) / 2;
        const Wide code = roundReal(sign * std::bit_cast<double>(middle), type.fraction(), type.rounding);
        ((sign < 0 ? code >= limit : code <= limit) ? inside : beyond) = middle;
    }
    return sign * std::bit_cast<double>(inside);
}

/// Counts what the cast of an input does, by comparing the real numbers with the bounds at which that changes.
class InputSurvey {
public:
    explicit InputSurvey(const FixedType& type)
        : safeLow_(reachOf(-1, type.minCode(), type)), safeHigh_(reachOf(1, type.maxCode(), type)),
          vanishingLow_(reachOf(-1, 0, type)), vanishingHigh_(reachOf(1, 0, type)) {}

    CastCounts count(const std::vector<double>& reals) const {
        CastCounts counts{.casts = reals.size()};
        for (const double x : reals) {
            // Sums of comparisons, since branches on data would be mispredicted.
            counts.overflowed += static_cast<int>(x < safeLow_) + static_cast<int>(x > safeHigh_);
            counts.vanished +=
                static_cast<int>(x <= vanishingHigh_) - static_cast<int>(x < vanishingLow_) - static_cast<int>(x == 0);
            counts.lowest = std::min(counts.lowest, x);
            counts.highest = std::max(counts.highest, x);
        }
        return counts;
    }

private:
    double safeLow_;
    double safeHigh_;
    double vanishingLow_;
    double vanishingHigh_;
};

/// What all copies of a trace share.
struct Prepared {
    std::vector<SurveySlot> tallies;
    Routine routine;
    std::vector<InputSurvey> inputSurveys;
    /// By ValueId, where its rows go as doubles.
    std::vector<Slot> reals;

    Prepared(const Plan& plan, int lanes)
        : routine(makeFixedRoutine(plan, {.lanes = lanes, .keepsEverything = true}, &tallies)) {
        for (const Port& port : plan.program.inputs) {
            inputSurveys.emplace_back(plan.typeOf(port.value));
        }
        for (ValueId value = 0; value < sizeOf(routine.slots); ++value) {
            const int rows = plan.program.isConstant(value) ? 0 : routine.slots[value].rows;
            reals.push_back({routine.workspaceBytes, rows, sizeof(double), lanes});
            routine.workspaceBytes += reals.back().bytes();
        }
    }
};

void clear(const Workspace& workspace, const Slot& tally) {
    withLanes(laneOf(tally), workspace.at(tally), [&]<typename T>(T* lanes) {
        const auto greatest = static_cast<T>(~UnsignedWide{0} >> (129 - bitsOf(laneOf(tally))));
        std::fill_n(lanes, Survey::TallyRows * workspace.lanes, 0);
        std::fill_n(lanes + Survey::Lowest * workspace.lanes, workspace.lanes, greatest);
        std::fill_n(lanes + Survey::Highest * workspace.lanes, workspace.lanes, ~greatest);
    });
}

CastCounts countsIn(const Workspace& workspace, const SurveySlot& tally) {
    CastCounts counts;
    withLanes(laneOf(tally.slot), workspace.at(tally.slot), [&]<typename T>(const T* lanes) {
        const auto row = [&](Survey::TallyRow which) {
            return std::span(lanes + which * workspace.lanes, workspace.samples);
        };
        const auto sum = [&](Survey::TallyRow which) {
            std::uint64_t total = 0;
            for (const T count : row(which)) {
                total += static_cast<std::uint64_t>(count);
            }
            return total;
        };
        if (tally.isOfTable) {
            counts.beyondTable = sum(Survey::Seen) - sum(Survey::Safe);
            return;
        }
        counts = {.casts = sum(Survey::Seen),
                  .overflowed = sum(Survey::Seen) - sum(Survey::Safe),
                  .vanished = sum(Survey::Vanished),
                  .lowest = toReal(std::ranges::min(row(Survey::Lowest)), tally.fraction),
                  .highest = toReal(std::ranges::max(row(Survey::Highest)), tally.fraction)};
    });
    return counts;
}

} // namespace

CastCounts& CastCounts::operator+=(const CastCounts& other) {
    casts += other.casts;
    overflowed += other.overflowed;
    vanished += other.vanished;
    beyondTable += other.beyondTable;
    lowest = std::min(lowest, other.lowest);
    highest = std::max(highest, other.highest);
    return *this;
}

struct FixedTrace::State {
    const Plan& plan;
    std::shared_ptr<const Prepared> prepared;
    /// Made on first use, since a trace may serve only to be copied.
    std::optional<Workspace> workspace;
    /// By ValueId, for the last block.
    std::vector<CastCounts> counts;
    std::vector<bool> isConverted;
    std::vector<double> inputSamples;
};

FixedTrace::FixedTrace(const Plan& plan, int lanes)
    : state_(new State{plan, std::make_shared<const Prepared>(plan, lanes)}) {}

FixedTrace::FixedTrace(const FixedTrace& other) : state_(new State{other.state_->plan, other.state_->prepared}) {}

FixedTrace::~FixedTrace() = default;

void FixedTrace::run(const std::vector<Array>& inputs, std::size_t block) {
    const Program& program = state_->plan.program;
    const Prepared& prepared = *state_->prepared;
    checkInputs(program, inputs);
    Workspace& workspace =
        state_->workspace ? *state_->workspace : state_->workspace.emplace(prepared.routine.makeWorkspace());
    workspace.select(inputs, block);
    for (const SurveySlot& tally : prepared.tallies) {
        clear(workspace, tally.slot);
    }
    prepared.routine.runBlock(workspace);

    state_->isConverted.assign(program.values.size(), false);
    state_->counts.assign(program.values.size(), {});
    for (const SurveySlot& tally : prepared.tallies) {
        state_->counts[tally.value] += countsIn(workspace, tally);
    }
    for (int input = 0; input < sizeOf(inputs); ++input) {
        state_->inputSamples.resize(static_cast<std::size_t>(workspace.samples) * inputs[input].sampleSize());
        inputs[input].read(block * workspace.lanes, workspace.samples, state_->inputSamples.data());
        state_->counts[program.inputs[input].value] = prepared.inputSurveys[input].count(state_->inputSamples);
    }
}

BlockValues FixedTrace::valueOf(ValueId value) {
    const Workspace& workspace = state_->workspace.value();
    const Slot& codes = state_->prepared->routine.slots[value];
    const Slot& reals = state_->prepared->reals[value];
    if (!state_->isConverted[value]) {
        laneKernels(laneOf(codes), workspace.lanes)
            .toReals(workspace.at(codes), reals.rows, state_->plan.typeOf(value).step(), workspace.at<double>(reals));
        state_->isConverted[value] = true;
    }
    return workspace.valuesAt(reals);
}

CastCounts FixedTrace::countsOf(ValueId value) const {
    return state_->counts.at(value);
}

} // namespace lutra
