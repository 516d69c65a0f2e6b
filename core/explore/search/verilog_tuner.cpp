#include "core/explore/search/verilog_tuner.hpp"

#include "core/base/error.hpp"
#include "core/explore/search/paces.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace lutra {
namespace {

constexpr std::array verilogStrategies{"resource", "latency", "distributed"};
constexpr std::array hardwareKnobs{knobs::strategy, knobs::reuse, knobs::recurrentReuse, knobs::parallel};
/// An adder graph holds every weight. Beside multipliers that are reused more often than this, it is far larger.
constexpr int mostReuseBesideGraphs = 32;
/// But a graph of so few weights may cost less than one DSP.
constexpr int fewWeights = 512;
constexpr int mostCorrections = 3;

/// Both designs come from one, and so agree in all but their layers' own settings.
void copyHardware(const Layer& layer, const Design& from, Design& to) {
    const Scope scope = Scope::layer(layer.name);
    for (const char* knob : hardwareKnobs) {
        if (const Setting* value = from.find(scope, knob); value == nullptr) {
            to.erase(scope, knob);
        } else if (!to.isLocked(layer, knob)) {
            to.set(scope, knob, *value);
        }
    }
}

/// In the layers that have few weights, or a reuse factor of at most `mostReuse`.
Design withStrategy(const Evaluator& evaluator, Design design, const char* strategy,
                    int mostReuse = std::numeric_limits<int>::max()) {
    const std::shared_ptr<const Schedule> outline = evaluator.outlined(design).schedule;
    const auto isTooLargeAsGraph = [&](const ProductSchedule& product) {
        return product.reuse > mostReuse && product.inputs * product.outputs > fewWeights;
    };
    for (const EffectiveSetting& setting : outline->settings) {
        const Layer& layer = evaluator.model().layers[setting.layer];
        if (setting.knob == knobs::strategy && setting.value != Setting(strategy) &&
            !design.isLocked(layer, setting.knob) &&
            std::ranges::none_of(outline->productsOf(setting.layer), isTooLargeAsGraph)) {
            design.set(Scope::layer(layer.name), knobs::strategy, strategy);
        }
    }
    return design;
}

bool canBeBuilt(const Evaluator& evaluator, const Design& design, const Job& job) {
    try {
        evaluator.estimateOnly(design, job, GraphEffort::Quick);
        return true;
    } catch (const Error&) {
        return false;
    }
}

} // namespace

Design withStartingPace(const Evaluator& evaluator, const SearchGoal& goal, const Job& job) {
    const Target target = targetOf(goal.base);
    const Budget budget = withinPart(goal.budget);
    const std::optional<std::int64_t> period = allowanceOf(budget, Figure::Ii, target);
    if (!period && canBeBuilt(evaluator, goal.base, job)) {
        return goal.base;
    }
    const Paces paces(evaluator, withStrategy(evaluator, goal.base, "resource"));
    if (period) {
        return paces.within(*period).design;
    }
    Paces::Choice choice = paces.slowest();
    const std::int64_t dsps = allowanceOf(budget, Figure::Dsp, target).value_or(0);
    for (std::int64_t shorter = choice.period() / 2; shorter > 0 && paces.within(shorter).multipliers <= dsps;
         shorter /= 2) {
        choice = paces.within(shorter);
    }
    return choice.design;
}

VerilogTuner::Counted VerilogTuner::counted(const Design& design) const {
    const std::optional<Costing> costing = judge_.estimateOf(design);
    if (!costing) {
        return {design};
    }
    // The evaluator still has this count.
    return {design, rating_(*costing), *costing,
            judge_.searched().estimateOnly(design, {}, GraphEffort::Quick).estimate};
}

/// A layer also spends cycles on filling its line buffer, or on the latency of its loop. Only a count tells how many.
VerilogTuner::Counted VerilogTuner::keepingPeriod(const Design& design, std::int64_t period) const {
    const Paces paces(judge_.searched(), design);
    std::map<LayerId, std::int64_t> tighter;
    Paces::Choice choice = paces.within(period);
    Counted result = counted(choice.design);
    for (int round = 0; round < mostCorrections && result.estimate && result.estimate->hls.total.ii > period; ++round) {
        const std::int64_t slowest = std::ranges::max(result.estimate->layers, {}, [](const LayerEstimate& layer) {
                                         return layer.figures.ii;
                                     }).figures.ii;
        // What the design takes beyond its slowest layer is lost between layers, and may be in any.
        const std::int64_t between = result.estimate->hls.total.ii - slowest;
        for (const auto& [layer, cycles] : choice.cycles) {
            const Figures* figures = result.estimate->findLayer(layer);
            if (figures != nullptr && figures->ii + between > period) {
                tighter[layer] = cycles - (figures->ii + between - period);
            }
        }
        choice = paces.within(period, tighter);
        if (choice.design == result.design) {
            break;
        }
        result = counted(choice.design);
    }
    return result;
}

VerilogTuner::Counted VerilogTuner::bestAt(const Design& design, std::int64_t period) const {
    const Evaluator& evaluator = judge_.searched();
    std::vector<Counted> designs{keepingPeriod(withStrategy(evaluator, design, "resource"), period)};
    const Counted& first = designs.front();
    const bool lacksDsps = std::ranges::count(goal_.objectives, nameOf(Figure::Dsp)) > 0 ||
                           (first.estimate && std::ranges::count(judge_.overBudget(first.costing), Figure::Dsp) > 0);
    std::vector<Design> others{withStrategy(evaluator, first.design, "latency"),
                               lacksDsps ? withStrategy(evaluator, first.design, "distributed")
                                         : withStrategy(evaluator, first.design, "distributed", mostReuseBesideGraphs)};
    std::erase(others, first.design);
    std::ranges::move(judge_.tryAll(others.size(), [&](std::size_t i) { return keepingPeriod(others[i], period); }),
                      std::back_inserter(designs));
    return mixOf(designs);
}

/// Takes each layer from the design in which it serves best, as if resources and latencies added up. Then it counts.
VerilogTuner::Counted VerilogTuner::mixOf(const std::vector<Counted>& designs) const {
    const Counted& best = *std::ranges::min_element(designs, {}, &Counted::standing);
    if (!best.estimate) {
        return best;
    }
    Counted mix = best;
    std::map<LayerId, Figures> layers;
    for (const LayerEstimate& layer : best.estimate->layers) {
        layers[layer.layer] = layer.figures;
    }
    const auto tryTaking = [&](const LayerEstimate& offer, const Design& from) {
        Costing costing = mix.costing;
        Figures& total = costing.outcome.figures;
        for (const Figure figure : allFigures) {
            const std::int64_t sum = total[figure] + offer.figures[figure] - layers[offer.layer][figure];
            total[figure] = figure == Figure::Ii ? std::max(total.ii, offer.figures.ii) : sum;
        }
        costing.estimated.figures = total;
        costing.outcome.area = areaOf(total, judge_.target().part);
        const Design before = mix.design;
        if (const Standing standing = rating_(costing); standing < mix.standing) {
            copyHardware(model().layers[offer.layer], from, mix.design);
            if (mix.design != before) {
                mix.costing = costing;
                mix.standing = standing;
                layers[offer.layer] = offer.figures;
            }
        }
        return mix.design != before;
    };
    for (bool improved = true; std::exchange(improved, false);) {
        for (const Counted& other : designs) {
            for (const LayerEstimate& offer : other.estimate ? other.estimate->layers : std::vector<LayerEstimate>()) {
                improved = tryTaking(offer, other.design) || improved;
            }
        }
    }
    return mix.design == best.design ? best : std::ranges::min({best, counted(mix.design)}, {}, &Counted::standing);
}

/// Folding costs counters, choosers and registers. In a small layer they may outweigh what it saves.
VerilogTuner::Counted VerilogTuner::withQuickerLayers(const Design& design, Counted slow) const {
    for (std::int64_t period = slow.estimate ? slow.estimate->hls.total.ii / 2 : 0; period > 0; period /= 2) {
        Counted mix = mixOf({slow, bestAt(design, period)});
        if (mix.standing >= slow.standing) {
            break;
        }
        slow = std::move(mix);
    }
    return slow;
}

Design VerilogTuner::withBestStrategies(const Design& design) const {
    std::vector<Design> designs = variantsOf(design, false);
    designs.insert(designs.begin(), design);
    return mixOf(judge_.tryAll(designs.size(), [&](std::size_t i) { return counted(designs[i]); })).design;
}

VerilogTuner::Counted VerilogTuner::bestFrom(const Design& design, std::int64_t period, std::int64_t slowest) const {
    Counted best = bestAt(design, period);
    for (const double step : {4.0, 2.0, 1.4}) {
        for (const double factor : {1 / step, step}) {
            const auto next = [&] {
                return std::clamp<std::int64_t>(std::llround(static_cast<double>(period) * factor), 1, 2 * slowest);
            };
            for (; next() != period; period = next()) {
                Counted other = bestAt(design, next());
                if (other.standing >= best.standing) {
                    break;
                }
                best = std::move(other);
            }
        }
    }
    return best;
}

Design VerilogTuner::withBestPace(const Design& design) const {
    const Counted given = counted(design);
    const std::optional<std::int64_t> allowed = allowanceOf(judge_.budget(), Figure::Ii, judge_.target());
    const auto betterOf = [&](const Counted& best) { return best.standing <= given.standing ? best.design : design; };
    // Where only size counts, the best design is near the slowest that keeps the interval.
    if (allowed && !minimisesTime(goal_) && !goal_.budget.latency) {
        return betterOf(withQuickerLayers(design, bestAt(design, *allowed)));
    }
    const std::int64_t slowest =
        Paces(judge_.searched(), withStrategy(judge_.searched(), design, "resource")).slowest().period();
    return betterOf(
        bestFrom(design, given.estimate ? given.estimate->hls.total.ii : allowed.value_or(slowest), slowest));
}

std::vector<Design> VerilogTuner::variantsOf(const Design& design, bool variesPace) const {
    const Evaluator& evaluator = judge_.searched();
    std::vector<Design> designs;
    const auto add = [&](const Design& variant) {
        if (variant != design && std::ranges::count(designs, variant) == 0 && judge_.estimateOf(variant)) {
            designs.push_back(variant);
        }
    };
    for (const char* strategy : verilogStrategies) {
        add(withStrategy(evaluator, design, strategy));
    }
    const Paces paces(evaluator, withStrategy(evaluator, design, "resource"));
    for (std::int64_t period = variesPace ? paces.slowest().period() : 0; period > 0; period /= 4) {
        add(paces.within(period).design);
    }
    return designs;
}

} // namespace lutra
