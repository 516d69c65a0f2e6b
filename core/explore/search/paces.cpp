#include "core/explore/search/paces.hpp"

#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"

#include <algorithm>

namespace lutra {

struct Paces::Pace {
    std::int64_t cycles = 0;
    std::int64_t multipliers = 0;
    std::map<std::string_view, int> settings;
};

Paces::Paces(const Evaluator& evaluator, Design design) : model_(evaluator.model()), design_(std::move(design)) {
    const Evaluation outlined = evaluator.outlined(design_);
    outline_ = outlined.schedule;
    const Program& program = outlined.plan->program;
    for (const Node& node : program.nodes) {
        for (const Node& inner : bodyOf(node)) {
            steps_[inner.output] = stepsOf(program, node);
        }
    }
}

std::int64_t Paces::Choice::period() const {
    std::int64_t longest = 1;
    for (const auto& [layer, taken] : cycles) {
        longest = std::max(longest, taken);
    }
    return longest;
}

/// Ascending.
std::vector<int> Paces::valuesOf(LayerId layer, const char* knob) const {
    const EffectiveSetting* setting = outline_->findSetting(layer, knob);
    if (setting == nullptr) {
        return {1};
    }
    return design_.isLocked(model_.layers[layer], knob) ? std::vector{std::get<int>(setting->value)}
                                                        : setting->legalValues;
}

Paces::Pace Paces::paceOf(LayerId layer, int parallel, std::int64_t allowed) const {
    Pace pace{.settings = {{knobs::parallel, parallel}}};
    for (const bool recurrent : {false, true}) {
        const auto at = [&](int reuse) {
            Pace own;
            for (const ProductSchedule& product : outline_->productsOf(layer)) {
                if (product.recurrent == recurrent) {
                    const int weights = product.inputs * product.outputs;
                    const std::int64_t steps = steps_.contains(product.output) ? steps_.at(product.output) : 1;
                    own.cycles = std::max(own.cycles,
                                          steps * ceilDivide(product.positions, parallel) * std::min(reuse, weights));
                    own.multipliers += std::int64_t{std::min(parallel, product.positions)} * ceilDivide(weights, reuse);
                }
            }
            return own;
        };
        const char* knob = recurrent ? knobs::recurrentReuse : knobs::reuse;
        const std::vector<int> factors = valuesOf(layer, knob);
        const auto tooSlow =
            std::ranges::partition_point(factors, [&](int reuse) { return at(reuse).cycles <= allowed; });
        const int reuse = tooSlow == factors.begin() ? factors.front() : *(tooSlow - 1);
        pace.cycles = std::max(pace.cycles, at(reuse).cycles);
        pace.multipliers += at(reuse).multipliers;
        pace.settings[knob] = reuse;
    }
    return pace;
}

Paces::Choice Paces::within(std::int64_t period, const std::map<LayerId, std::int64_t>& tighter) const {
    Choice choice{design_};
    for (const LayerId id : outline_->layers()) {
        if (outline_->productsOf(id).empty()) {
            continue;
        }
        const std::int64_t allowed = tighter.contains(id) ? tighter.at(id) : period;
        std::vector<Pace> paces;
        for (const int parallel : valuesOf(id, knobs::parallel)) {
            paces.push_back(paceOf(id, parallel, allowed));
        }
        // Of equals the first wins, which has the fewest positions.
        const Pace best = std::ranges::min(
            paces, {}, [&](const Pace& pace) { return std::pair(std::max(pace.cycles, allowed), pace.multipliers); });
        const Layer& layer = model_.layers[id];
        for (const auto& [knob, value] : best.settings) {
            if (outline_->findSetting(id, knob) != nullptr && !design_.isLocked(layer, knob) &&
                design_.resolve(layer, knob).value != Setting(value)) {
                choice.design.set(Scope::layer(layer.name), knob, value);
            }
        }
        choice.cycles[id] = best.cycles;
        choice.multipliers += best.multipliers;
    }
    return choice;
}

} // namespace lutra
