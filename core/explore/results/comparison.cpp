#include "core/explore/results/comparison.hpp"

#include "core/explore/evaluation/evaluator.hpp"

#include <algorithm>

namespace lutra {
namespace {

bool allEqual(const std::vector<std::string>& values) {
    return std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) == values.end();
}

std::vector<SettingDifference> differencesOf(const Evaluator& evaluator, const std::vector<Design>& designs) {
    struct Values {
        std::vector<std::string> texts;
        /// What the designs ask for, which is "auto" for a value that follows from others.
        std::vector<std::string> asked;
    };
    constexpr int wholeModel = -1;
    std::map<std::pair<int, std::string>, Values> settings;
    for (std::size_t i = 0; i < designs.size(); ++i) {
        const auto note = [&](int layer, const std::string& knob, const Setting& value, bool automatic) {
            Values& values = settings[{layer, knob}];
            values.texts.resize(designs.size());
            values.asked.resize(designs.size());
            values.texts[i] = toString(value);
            values.asked[i] = automatic ? "auto" : values.texts[i];
        };
        const std::optional<OwnWeights>& weights = designs[i].weights();
        note(wholeModel, "weights", weights ? "retrained, " + toHex(weights->hash()).substr(0, 6) : "original", false);
        for (const Knob& knob : allKnobs()) {
            if (knob.modelWide) {
                note(wholeModel, knob.name, designs[i].resolve(knob.name).value, false);
            }
        }
        const Evaluation evaluation = evaluator.outlined(designs[i]);
        for (const auto* list : {&evaluation.plan->settings, &evaluation.schedule->settings}) {
            for (const EffectiveSetting& setting : *list) {
                if (!setting.dormant) {
                    note(setting.layer, setting.knob, setting.value, setting.automatic);
                }
            }
        }
    }
    std::vector<SettingDifference> differences;
    for (const auto& [key, values] : settings) {
        if (!allEqual(values.texts) && !allEqual(values.asked)) {
            const std::string layer = key.first == wholeModel ? "" : evaluator.model().layers[key.first].name;
            differences.push_back({layer, key.second, values.texts});
        }
    }
    return differences;
}

} // namespace

DesignComparison compareDesigns(const Evaluator& evaluator, const std::vector<Design>& designs, const Job& job) {
    DesignComparison comparison{.differences = differencesOf(evaluator, designs)};
    comparison.curves.resize(designs.size());
    const std::optional<DataSet>& data = evaluator.data();
    if (data && data->labels) {
        comparison.floatCurves = rocCurves(*data, evaluator.floatOutputs(job.quiet()), job.quiet());
        for (std::size_t i = 0; i < designs.size(); ++i) {
            comparison.curves[i] = rocCurves(asReceivedBy(*evaluator.plan(designs[i]), *data),
                                             evaluator.fixedOutputs(designs[i], job.quiet()), job.quiet());
            job.report(static_cast<double>(i + 1) / static_cast<double>(designs.size()));
        }
    }
    return comparison;
}

} // namespace lutra
