#include "core/compile/lower/lower.hpp"
#include "core/hardware/schedule/schedule.hpp"
#include "core/model/anomaly_score.hpp"
#include "core/model/design/effects.hpp"
#include "core/project/config/hls4ml_differences.hpp"
#include "core/project/config/hls4ml_layers.hpp"
#include "core/project/config/hls4ml_types.hpp"
#include "core/project/config/vocabulary.hpp"

namespace lutra {
namespace {

/// With hls4ml's nearest form in place of each that it lacks, so that the automatic types suit that form.
Design inHls4mlsForms(const Model& model, Design design, const Plan& plan) {
    for (const EffectiveSetting& setting : plan.settings) {
        const bool isPrecise = setting.value == Setting("precise");
        if (isPrecise || setting.value == Setting("covering") || setting.value == Setting("exact")) {
            design.set(Scope::layer(model.layers[setting.layer].name), setting.knob, isPrecise ? "stable" : "hls4ml");
        } else if (setting.value == Setting("next")) {
            design.set(Scope::layer(model.layers[setting.layer].name), setting.knob, "no");
        } else if (const auto* list = std::get_if<ElementTypes>(&setting.value)) {
            design.set(Scope::layer(model.layers[setting.layer].name), setting.knob, nearestSingleType(*list));
        }
    }
    return design;
}

class Hls4mlWriter {
public:
    Hls4mlWriter(const Model& model, const Design& design, const Plan& plan)
        : model_(model), design_(design), plan_(plan), schedule_(outlineSchedule(model, plan, design)) {
        for (const Node& node : plan.program.nodes) {
            if (const std::optional<FixedType> type = hls4mlAccumulatorType(plan, node)) {
                roomyAccumulators_[{node.layer, plan.program.values[accumulatorOf(node)].knob}] = *type;
            }
        }
    }

    std::string write(ConfigSyntax syntax) const {
        ConfigTree file;
        for (const char* knob : {knobs::backend, knobs::part, knobs::clock, knobs::ioType}) {
            config::writeOption(file, knob, design_.resolve(knob).value);
        }
        if (schedule_.target.isVerilog()) {
            config::writeOption(file, knobs::backend, std::string("vitis"));
        }
        // The design may name a board.
        config::writeOption(file, knobs::part, schedule_.target.part.name);
        ConfigTree& settings = file["HLSConfig"];
        settings["Model"]["Precision"].setText(toString(FixedType()));
        for (const char* knob : {knobs::reuse, knobs::strategy}) {
            config::writeOption(settings["Model"], knob, design_.resolve(knob).value);
        }
        for (const Hls4mlLayer& layer : hls4mlLayers(model_)) {
            if (layer.exists && !isScoreLayer(model_.layers[layer.layer])) {
                writeLayer(layer, settings["LayerName"][layer.name]);
            }
        }
        return toText(file, syntax);
    }

private:
    std::string typeText(const Hls4mlLayer& layer, const Hls4mlVariable& variable) const {
        const std::vector<Port>& outputs = plan_.program.layerOutputs[layer.layer];
        const bool isResult = variable.name == knobs::result;
        // Only this makes hls4ml fold the normalisation that follows.
        if (isResult && outputs.empty()) {
            return "auto";
        }
        if (const auto roomy = roomyAccumulators_.find({layer.layer, variable.knob});
            roomy != roomyAccumulators_.end()) {
            return toString(roomy->second);
        }
        if (const EffectiveSetting* setting =
                variable.knob.empty() ? nullptr : plan_.findSetting(layer.layer, variable.knob)) {
            return toString(setting->value);
        }
        return isResult ? toString(plan_.typeOf(outputs.front().value)) : "";
    }

    void writeLayer(const Hls4mlLayer& layer, ConfigTree& section) const {
        for (const Hls4mlVariable& variable : layer.variables) {
            const std::string type = typeText(layer, variable);
            if (type.empty()) {
                continue;
            }
            section["Precision"][variable.name].setText(type);
            // hls4ml reads a table's type from this key alone.
            if (!variable.knob.empty() && knobOf(variable.knob).holds == Knob::Holds::Table) {
                section[variable.name + "_t"].setText(type);
            }
        }
        if (const std::optional<FixedType> gap = hls4mlGapType(plan_, layer.layer, layer.prefix)) {
            section[fmt::format("{}_t", hls4mlGapVariable)].setText(toString(*gap));
        }
        for (const char* knob : {knobs::tableSize, "table_range", knobs::softmaxForm}) {
            const EffectiveSetting* setting = plan_.findSetting(layer.layer, layer.prefix + knob);
            if (setting != nullptr && setting->value == Setting("skip")) {
                section["Skip"] = {.kind = ConfigTree::Kind::Number, .key = "Skip", .text = "true"};
            } else if (setting != nullptr) {
                config::writeOption(section, knob, setting->value);
            }
        }
        if (layer.role == Hls4mlLayer::Role::Main) {
            writeHardware(layer.layer, section);
        }
    }

    void writeHardware(LayerId layer, ConfigTree& section) const {
        const std::span<const ProductSchedule> products = schedule_.productsOf(layer);
        if (products.empty()) {
            return;
        }
        // A distributed layer has no reuse factor, and hls4ml takes none but 1 for it.
        if (products.front().strategy == Strategy::Distributed) {
            config::writeOption(section, knobs::reuse, 1);
        }
        for (const char* knob : {knobs::reuse, knobs::recurrentReuse, knobs::strategy, knobs::parallel}) {
            const EffectiveSetting* setting = schedule_.findSetting(layer, knob);
            if (setting != nullptr && (setting->knob != knobs::parallel || setting->value != Setting(1))) {
                config::writeOption(section, knob, setting->value);
            }
        }
    }

    const Model& model_;
    const Design& design_;
    const Plan& plan_;
    Schedule schedule_;
    /// By layer and knob.
    std::map<std::pair<LayerId, std::string>, FixedType> roomyAccumulators_;
};

} // namespace

Hls4mlConfig toHls4mlConfig(const Model& model, const Design& design, ConfigSyntax syntax) {
    if (design.isRetrained()) {
        return {.warnings = {"the design's weights were retrained, and no hls4ml config can hold them; write the "
                             "design as QONNX, and give hls4ml that file"},
                .isEmulable = false};
    }
    Plan plan = compile(model, design);
    Hls4mlDifferences differences = hls4mlDifferences(model, design, plan);
    if (targetOf(design).isVerilog()) {
        differences.notices.emplace_back(
            "hls4ml has no Verilog back end and no number of cycles, so its config names Vitis");
    }
    const Design nearest = inHls4mlsForms(model, design, plan);
    if (nearest != design) {
        plan = compile(model, nearest);
    }
    return {Hls4mlWriter(model, nearest, plan).write(syntax), std::move(differences.notices), differences.areEmulable};
}

} // namespace lutra
