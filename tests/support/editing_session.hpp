#pragma once

#include "core/explore/evaluation/evaluator.hpp"
#include "core/workbench/settings/setting_edits.hpp"

namespace lutra::testing {

/// A design under edit, in the place of the window's Document. It is evaluated only when a test says so.
struct EditingSession {
    explicit EditingSession(Model model) : evaluator(std::make_shared<const Model>(std::move(model))) { evaluate(); }

    void evaluate() {
        evaluation = evaluator.estimateOnly(design);
        refresh();
    }

    void apply(const DesignEdit& edit) {
        design = edit.design;
        edits.push_back(edit.text);
        refresh();
    }

    void refresh() { sheet = std::make_shared<const SettingSheet>(evaluator.sharedModel(), design, evaluation); }

    std::vector<LayerId> layers(const std::vector<std::string>& names) const {
        std::vector<LayerId> ids;
        for (const std::string& name : names) {
            ids.push_back(evaluator.model().find(name));
        }
        return ids;
    }

    /// What the compiler and the scheduler make of the design, whatever the editors show.
    std::string built(const std::string& layer, const std::string& knob) const {
        const Evaluation fresh = evaluator.estimateOnly(design);
        const LayerId id = evaluator.model().find(layer);
        const EffectiveSetting* setting = fresh.plan->findSetting(id, knob);
        setting = setting != nullptr ? setting : fresh.schedule->findSetting(id, knob);
        return setting == nullptr ? "absent" : setting->dormant ? "dormant" : toString(setting->value);
    }

    Evaluator evaluator;
    Design design;
    Evaluation evaluation;
    std::shared_ptr<const SettingSheet> sheet;
    std::vector<std::string> edits;
};

} // namespace lutra::testing
