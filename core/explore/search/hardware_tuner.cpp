#include "core/explore/search/hardware_tuner.hpp"

#include "core/explore/search/verilog_tuner.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <utility>

namespace lutra {
namespace {

/// The most reuse factors that are tried for one layer.
constexpr std::size_t reuseSteps = 24;
constexpr int mostHardwareDials = 16;
constexpr int mostTuningPasses = 4;

/// Whether the knob trades cycles against size.
bool setsPace(std::string_view knob) {
    const std::string& name = knobOf(knob).name;
    return name == knobs::reuse || name == knobs::recurrentReuse || name == knobs::parallel;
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

Design withReuseOf(Design design, const Design& other) {
    for (const auto& [key, value] : std::map(design.entries())) {
        if (setsPace(key.knob) && other.find(key.scope, key.knob) == nullptr) {
            design.erase(key.scope, key.knob);
        }
    }
    for (const auto& [key, value] : other.entries()) {
        if (setsPace(key.knob)) {
            design.set(key.scope, key.knob, value);
        }
    }
    return design;
}

} // namespace

std::shared_ptr<const Schedule> HardwareTuner::outlineOf(const Design& design) const {
    return judge_.searched().outlined(design).schedule;
}

/// No published design calibrates the HLS estimate of adder graphs, so there they are tried only for a reason.
std::vector<std::string> HardwareTuner::strategies() const {
    const bool usesGraphs = std::ranges::any_of(goal_.base.entries(), [](const auto& entry) {
        return entry.first.knob == knobs::strategy && entry.second == Setting("distributed");
    });
    if (usesGraphs || goal_.budget.dsp || std::ranges::count(goal_.objectives, nameOf(Figure::Dsp)) > 0) {
        return {"latency", "resource", "distributed"};
    }
    return {"latency", "resource"};
}

Design HardwareTuner::tuned(Design design) const {
    const bool isVerilog = judge_.target().isVerilog();
    if (goal_.holdsInterval()) {
        design = withReuseOf(std::move(design), goal_.base);
        design = isVerilog ? verilogTuner().withBestStrategies(design) : tuned(design, false);
        if (standingOf(design).overshoot == 0) {
            return design;
        }
    }
    return withLegalReuse(isVerilog ? verilogTuner().withBestPace(design) : tuned(design, true));
}

VerilogTuner HardwareTuner::verilogTuner() const {
    return {judge_, goal_, [this](const Costing& costing) { return standingOf(costing); }};
}

Design HardwareTuner::tuned(const Design& design, bool variesReuse) const {
    Design best = design;
    Standing standing = standingOf(best);
    const auto takeBest = [&](const std::vector<Design>& designs) {
        const auto standings = judge_.tryAll(designs.size(), [&](std::size_t i) { return standingOf(designs[i]); });
        const auto least = std::min_element(standings.begin(), standings.end());
        const bool improves = least != standings.end() && *least < standing;
        if (improves) {
            standing = *least;
            best = designs[least - standings.begin()];
        }
        return improves;
    };
    takeBest(uniformVariants(design, variesReuse));
    const std::shared_ptr<const Schedule> schedule = outlineOf(best);
    std::vector<EffectiveSetting> factors = schedule->settings;
    // The dial of a reuse factor turns the strategy too, so only a layer without one needs a dial for that.
    std::erase_if(factors, [&](const EffectiveSetting& setting) {
        return setting.knob == knobs::strategy ? schedule->findSetting(setting.layer, knobs::reuse) != nullptr
                                               : !setsPace(setting.knob);
    });
    bool improved = true;
    for (int pass = 0; pass < mostTuningPasses && std::exchange(improved, false); ++pass) {
        for (const Dial& dial : dialsOf(factors, mostHardwareDials)) {
            improved = takeBest(dialVariants(best, *schedule, dial, variesReuse)) || improved;
        }
    }
    return best;
}

Standing HardwareTuner::standingOf(const Design& design) const {
    const std::optional<Costing> costing = judge_.estimateOf(design);
    return costing ? standingOf(*costing) : Standing();
}

Standing HardwareTuner::standingOf(const Costing& costing) const {
    Standing standing = judge_.standingOf(costing);
    // Nobody has asked for a slower design, so time counts as much as what is saved.
    if (goal_.holdsInterval()) {
        standing.cost += std::log1p(static_cast<double>(costing.outcome.figures.latency));
    }
    return standing;
}

std::vector<Design> HardwareTuner::uniformVariants(const Design& design, bool variesReuse) const {
    if (judge_.target().isVerilog()) {
        return verilogTuner().variantsOf(design, variesReuse);
    }
    std::vector<Design> ladder{design};
    int largest = 0;
    int positions = 0;
    const std::shared_ptr<const Schedule> schedule = outlineOf(design);
    if (variesReuse) {
        for (const ProductSchedule& product : schedule->products) {
            largest = std::max(largest, product.inputs * product.outputs);
            if (schedule->findSetting(product.layer, knobs::parallel) != nullptr) {
                positions = std::max(positions, product.positions);
            }
        }
    }
    for (int parallel = 1; parallel < 2 * positions; parallel *= 2) {
        ladder.emplace_back(design).setEverywhere(knobs::parallel, parallel);
    }
    // 1, 2, 3, 4, 6, 8, 12, 16 and so on.
    for (int factor = 1; factor <= largest; factor += static_cast<int>(std::bit_floor(factor / 2U | 1U))) {
        ladder.emplace_back(design).setEverywhere(knobs::reuse, factor);
    }
    std::vector<Design> designs;
    for (Design& variant : ladder) {
        for (const std::string& strategy : strategies()) {
            variant.setEverywhere(knobs::strategy, strategy);
            Design allowed = variant.withLocksOf(goal_.base, model());
            if (allowed != design && std::ranges::count(designs, allowed) == 0) {
                designs.push_back(std::move(allowed));
            }
        }
    }
    return designs;
}

std::vector<Design> HardwareTuner::dialVariants(const Design& design, const Schedule& schedule, const Dial& dial,
                                                bool variesReuse) const {
    const auto with = [&](Design variant, std::string_view knob, const Setting& value) {
        for (const int index : dial.layers) {
            const Layer& layer = model().layers[index];
            if (!goal_.base.isLocked(layer, knob) && variant.resolve(layer, knob).value != value) {
                variant.set(Scope::layer(layer.name), knob, value);
            }
        }
        return variant;
    };
    std::vector<Design> designs;
    const auto add = [&](Design variant) {
        if (variant != design && std::ranges::count(designs, variant) == 0) {
            designs.push_back(std::move(variant));
        }
    };
    const std::set<int> ladder = reuseLadder(schedule.findSetting(dial.layers.front(), dial.knob)->legalValues,
                                             allowanceOf(goal_.budget, Figure::Ii, judge_.target()));
    for (const std::string& strategy : strategies()) {
        const Design variant = with(design, knobs::strategy, strategy);
        add(variant);
        for (const int factor : variesReuse ? ladder : std::set<int>()) {
            add(with(variant, dial.knob, factor));
        }
    }
    return designs;
}

Design HardwareTuner::withLegalReuse(Design design) const {
    const std::shared_ptr<const Schedule> schedule = outlineOf(design);
    for (const EffectiveSetting& setting : schedule->settings) {
        const Layer& layer = model().layers[setting.layer];
        if (setsPace(setting.knob) && !setting.automatic && !design.isLocked(layer, setting.knob) &&
            design.resolve(layer, setting.knob).value != setting.value) {
            design.set(Scope::layer(layer.name), setting.knob, setting.value);
        }
        if (setting.value == Setting("distributed") && schedule->findSetting(setting.layer, knobs::reuse) == nullptr &&
            !design.isLocked(layer, knobs::reuse) && design.resolve(layer, knobs::reuse).value != Setting(1)) {
            design.set(Scope::layer(layer.name), knobs::reuse, 1);
        }
    }
    return design;
}

} // namespace lutra
