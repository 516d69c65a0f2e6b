#include "core/explore/results/comparison.hpp"

#include "core/explore/evaluation/evaluator.hpp"

#include <algorithm>

namespace lutra {
namespace {

bool allEqual(const std::vector<std::string>& values) {
    return std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) == values.end();
}

std::vector<SettingDifference> differencesOf(const std::vector<Contender>& contenders) {
    struct Values {
        std::vector<std::string> texts;
        /// What the designs ask for, which is "auto" for a value that follows from others.
        std::vector<std::string> asked;
    };
    // Layers of different models meet by name. The whole model has none, and comes first.
    std::vector<std::string> layers{""};
    std::map<std::string, std::map<std::string, Values>> settings{{"", {}}};
    for (std::size_t i = 0; i < contenders.size(); ++i) {
        const Evaluator& evaluator = *contenders[i].evaluator;
        const Design& design = contenders[i].design;
        for (const Layer& layer : evaluator.model().layers) {
            if (settings.try_emplace(layer.name).second) {
                layers.push_back(layer.name);
            }
        }
        const auto note = [&](const std::string& layer, const std::string& knob, const Setting& value, bool automatic) {
            Values& values = settings[layer][knob];
            values.texts.resize(contenders.size());
            values.asked.resize(contenders.size());
            values.texts[i] = toString(value);
            values.asked[i] = automatic ? "auto" : values.texts[i];
        };
        const std::optional<OwnWeights>& weights = design.weights();
        note("", "weights", weights ? "retrained, " + toHex(weights->hash()).substr(0, 6) : "original", false);
        for (const Knob& knob : allKnobs()) {
            if (knob.modelWide) {
                note("", knob.name, design.resolve(knob.name).value, false);
            }
        }
        const Evaluation evaluation = evaluator.outlined(design);
        for (const auto* list : {&evaluation.plan->settings, &evaluation.schedule->settings}) {
            for (const EffectiveSetting& setting : *list) {
                if (!setting.dormant) {
                    note(evaluator.model().layers[setting.layer].name, setting.knob, setting.value, setting.automatic);
                }
            }
        }
    }
    std::vector<SettingDifference> differences;
    for (const std::string& layer : layers) {
        for (const auto& [knob, values] : settings[layer]) {
            if (!allEqual(values.texts) && !allEqual(values.asked)) {
                differences.push_back({layer, knob, values.texts});
            }
        }
    }
    return differences;
}

} // namespace

LossMargins marginsOf(const Contender& contender, const std::vector<std::string>& metrics, const Job& job) {
    LossMargins margins;
    if (contender.evaluator->data()) {
        const Evaluation scored =
            contender.evaluator->scoreOnly(contender.design, job, {.metrics = metrics, .intervals = true});
        for (const auto& [metric, loss] : scored.losses) {
            if (loss.margin) {
                margins[metric] = *loss.margin;
            }
        }
    }
    return margins;
}

DesignComparison compareDesigns(const std::vector<Contender>& contenders, const Job& job) {
    DesignComparison comparison{.differences = differencesOf(contenders)};
    comparison.curves.resize(contenders.size());
    comparison.floatCurves.resize(contenders.size());
    for (std::size_t i = 0; i < contenders.size(); ++i) {
        const auto& [evaluator, design] = contenders[i];
        comparison.margins.push_back(marginsOf(contenders[i], {}, job.quiet()));
        if (const std::optional<DataSet>& data = evaluator->data(); data && data->labels) {
            comparison.floatCurves[i] = i > 0 && evaluator == contenders[i - 1].evaluator
                                            ? comparison.floatCurves[i - 1]
                                            : rocCurves(*data, evaluator->floatOutputs(job.quiet()), job.quiet());
            comparison.curves[i] = rocCurves(asReceivedBy(*evaluator->plan(design), *data),
                                             evaluator->fixedOutputs(design, job.quiet()), job.quiet());
        }
        job.report(static_cast<double>(i + 1) / static_cast<double>(contenders.size()));
    }
    return comparison;
}

} // namespace lutra
