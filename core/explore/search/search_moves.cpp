#include "core/explore/search/search_moves.hpp"

#include "core/explore/diagnosis/fit.hpp"
#include "core/explore/sweep/point_designs.hpp"

#include <algorithm>
#include <set>

namespace lutra {
namespace {

using enum Move::Kind;

constexpr int smallestTable = 8;
constexpr int largestTable = 1 << 14;
/// The most reuse factors that are tried for one layer.
constexpr std::size_t reuseSteps = 24;

bool isPinned(const Design& pinned, const Layer& layer, std::string_view knob) {
    return pinned.resolve(layer, knob).origin != Origin::Default;
}

std::vector<Move::Kind> kindsFor(const Knob& knob) {
    switch (knob.holds) {
    case Knob::Holds::Weights:
        return {DropLowBit, DropHighBit, AddLowBit, AddHighBit, ShiftUp, ShiftDown};
    case Knob::Holds::Values:
        return {DropLowBit, DropHighBit, Truncate, AddLowBit, AddHighBit, ShiftUp, ShiftDown, Round};
    // Their high bits are what keeps them from wrapping on data that the search has not seen.
    case Knob::Holds::Accumulator:
    case Knob::Holds::Table:
        return {DropLowBit, AddLowBit};
    case Knob::Holds::Nothing:
        break;
    }
    return knob.name == knobs::tableSize ? std::vector{HalveTable, DoubleTable} : std::vector<Move::Kind>();
}

std::optional<Setting> movedType(const FixedType& from, Move::Kind kind) {
    FixedType type = from;
    type.width += kind == AddLowBit || kind == AddHighBit ? 1 : kind == DropLowBit || kind == DropHighBit ? -1 : 0;
    type.integer += kind == AddHighBit || kind == ShiftUp ? 1 : kind == DropHighBit || kind == ShiftDown ? -1 : 0;
    type.rounding = kind == Truncate ? Rounding::Trn : kind == Round ? Rounding::Rnd : type.rounding;
    if (type.integer < from.integer && type.overflow == Overflow::Wrap) {
        type.overflow = Overflow::Sat;
    }
    const bool sound = type.width >= leastFitBits && type.width <= maxWidth && std::abs(type.integer) <= maxIntegerBits;
    return sound && type != from ? std::optional<Setting>(type) : std::nullopt;
}

std::optional<Setting> movedSize(int size, Move::Kind kind) {
    const int next = kind == HalveTable ? size / 2 : size * 2;
    return next >= smallestTable && next <= largestTable ? std::optional<Setting>(next) : std::nullopt;
}

/// At most about reuseSteps of the legal values, with both ends and the largest that the budget's II allows.
std::set<int> reuseLadder(const std::vector<int>& legal, std::optional<std::int64_t> longestInterval) {
    std::set<int> ladder;
    for (std::size_t step = 0; step < reuseSteps && !legal.empty(); ++step) {
        ladder.insert(legal[step * (legal.size() - 1) / (reuseSteps - 1)]);
    }
    if (const auto above = std::upper_bound(legal.begin(), legal.end(), longestInterval.value_or(0));
        above != legal.begin()) {
        ladder.insert(*(above - 1));
    }
    return ladder;
}

std::vector<std::optional<std::string>> strategiesUnless(bool pinned) {
    const std::vector<std::string>& words = knobOf(knobs::strategy).choices;
    return pinned ? std::vector<std::optional<std::string>>(1)
                  : std::vector<std::optional<std::string>>(words.begin(), words.end());
}

/// The design with each strategy and each value of one of a layer's reuse factors.
std::vector<Design> layerHardware(const Model& model, const Design& design, const EffectiveSetting& reuse,
                                  const SearchGoal& goal) {
    const Layer& layer = model.layers[reuse.layer];
    const bool reusePinned = isPinned(goal.pinned, layer, reuse.knob) || isPinned(goal.pinned, layer, knobs::reuse);
    std::vector<Design> designs;
    for (const auto& strategy : strategiesUnless(isPinned(goal.pinned, layer, knobs::strategy))) {
        Design variant = design;
        if (strategy) {
            variant.set(Scope::layer(layer.name), knobs::strategy, *strategy);
        }
        designs.push_back(variant);
        const auto interval = allowanceOf(goal.budget, Figure::Ii, targetOf(design));
        for (const int factor : reusePinned ? std::set<int>() : reuseLadder(reuse.legalValues, interval)) {
            variant.set(Scope::layer(layer.name), reuse.knob, factor);
            designs.push_back(variant);
        }
    }
    return designs;
}

/// Writes down the reuse factors that the schedule came to, so that the design raises no notice about moving them.
Design withLegalReuse(const Evaluator& evaluator, Design design, const Design& pinned) {
    const std::shared_ptr<const Schedule> schedule = evaluator.estimateOnly(design).schedule;
    for (const EffectiveSetting& setting : schedule->settings) {
        const Layer& layer = evaluator.model().layers[setting.layer];
        if (!setting.automatic && !isPinned(pinned, layer, setting.knob) &&
            design.resolve(layer, setting.knob).value != setting.value) {
            design.set(Scope::layer(layer.name), setting.knob, setting.value);
        }
    }
    return design;
}

} // namespace

std::vector<Move> movesOf(const Evaluator& evaluator, const Design& design, const Design& pinned) {
    const std::shared_ptr<const Plan> plan = evaluator.plan(design);
    std::vector<Move> moves;
    for (const EffectiveSetting& setting : plan->settings) {
        if (setting.dormant || setting.origin == Origin::Trained ||
            isPinned(pinned, evaluator.model().layers[setting.layer], setting.knob)) {
            continue;
        }
        for (const Move::Kind kind : kindsFor(knobOf(setting.knob))) {
            moves.push_back({setting.layer, setting.knob, kind});
        }
    }
    return moves;
}

std::optional<Design> moved(const Evaluator& evaluator, Design design, const Move& move) {
    std::shared_ptr<const Plan> plan;
    try {
        plan = evaluator.plan(design);
    } catch (const Error&) {
        return std::nullopt;
    }
    const EffectiveSetting* setting = plan->findSetting(move.layer, move.knob);
    std::optional<Setting> next;
    if (const auto* type = setting != nullptr ? std::get_if<FixedType>(&setting->value) : nullptr) {
        next = movedType(*type, move.kind);
    } else if (const int* size = setting != nullptr ? std::get_if<int>(&setting->value) : nullptr) {
        next = movedSize(*size, move.kind);
    }
    if (!next) {
        return std::nullopt;
    }
    design.set(Scope::layer(evaluator.model().layers[move.layer].name), move.knob, *next);
    return design;
}

std::vector<Design> uniformHardware(const Evaluator& evaluator, const Design& design, const SearchGoal& goal) {
    const std::shared_ptr<const Schedule> schedule = evaluator.estimateOnly(design).schedule;
    std::set<int> factors;
    for (const ProductSchedule& product : schedule->products) {
        for (int factor = 1; factor <= product.inputs * product.outputs; factor *= 2) {
            factors.insert(factor);
        }
    }
    if (goal.pinned.find(Scope::model(), knobs::reuse) != nullptr || factors.empty()) {
        factors = {1};
    }
    std::vector<Design> designs;
    for (const auto& strategy : strategiesUnless(goal.pinned.find(Scope::model(), knobs::strategy) != nullptr)) {
        for (const int factor : factors) {
            Design variant = design;
            variant.setEverywhere(knobs::reuse, factor);
            if (strategy) {
                variant.setEverywhere(knobs::strategy, *strategy);
            }
            designs.push_back(withLegalReuse(evaluator, withPins(variant, goal.pinned), goal.pinned));
        }
    }
    return designs;
}

Design tunedHardware(const SearchJudge& judge, const Design& design, const SearchGoal& goal) {
    const Evaluator& evaluator = judge.searched();
    Trial best{design, judge.costOf(design)};
    const auto takeCheapest = [&](const std::vector<Design>& designs) {
        bool improved = false;
        const auto priced = [&](std::size_t i) { return Trial{designs[i], judge.costOf(designs[i])}; };
        for (Trial& trial : judge.tryAll(designs.size(), priced)) {
            if (trial.cost < best.cost) {
                best = std::move(trial);
                improved = true;
            }
        }
        return improved;
    };
    takeCheapest(uniformHardware(evaluator, design, goal));
    for (bool improved = true; improved;) {
        improved = false;
        const std::shared_ptr<const Schedule> schedule = evaluator.estimateOnly(best.design).schedule;
        for (const EffectiveSetting& setting : schedule->settings) {
            if (std::holds_alternative<int>(setting.value)) {
                improved = takeCheapest(layerHardware(evaluator.model(), best.design, setting, goal)) || improved;
            }
        }
    }
    return withLegalReuse(evaluator, best.design, goal.pinned);
}

} // namespace lutra
