#include "core/compile/lower/lower.hpp"
#include "core/hardware/schedule/schedule.hpp"
#include "core/project/config/hls4ml_differences.hpp"
#include "core/project/config/hls4ml_layers.hpp"
#include "core/project/config/vocabulary.hpp"

namespace lutra {
namespace {

class Hls4mlWriter {
public:
    Hls4mlWriter(const Model& model, const Design& design)
        : model_(model), design_(design), plan_(compile(model, design)), schedule_(schedule(model, plan_, design)) {}

    Hls4mlConfig write(ConfigSyntax syntax) const {
        ConfigTree file;
        for (const char* knob : {knobs::tool, knobs::part, knobs::clock, knobs::ioType}) {
            config::writeOption(file, knob, design_.resolve(knob).value);
        }
        // The design may name a board.
        config::writeOption(file, knobs::part, schedule_.target.part.name);
        ConfigTree& settings = file["HLSConfig"];
        settings["Model"]["Precision"].setText(toString(FixedType()));
        for (const char* knob : {knobs::reuse, knobs::strategy}) {
            config::writeOption(settings["Model"], knob, design_.resolve(knob).value);
        }
        for (const Hls4mlLayer& layer : hls4mlLayers(model_)) {
            if (layer.exists) {
                writeLayer(layer, settings["LayerName"][layer.name]);
            }
        }
        return {toText(file, syntax), hls4mlDifferences(model_, design_, plan_)};
    }

private:
    std::string typeText(const Hls4mlLayer& layer, const Hls4mlVariable& variable) const {
        const std::vector<Port>& outputs = plan_.program.layerOutputs[layer.layer];
        const bool isResult = variable.name == knobs::result;
        // Only this makes hls4ml fold the normalisation that follows.
        if (isResult && outputs.empty()) {
            return "auto";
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
        for (const char* knob : {knobs::tableSize, "table_range", knobs::softmaxForm}) {
            const EffectiveSetting* setting = plan_.findSetting(layer.layer, layer.prefix + knob);
            if (setting != nullptr && setting->value == Setting("skip")) {
                section["Skip"] = {.kind = ConfigTree::Kind::Number, .key = "Skip", .text = "true"};
            } else if (setting != nullptr) {
                config::writeOption(section, knob, setting->value == Setting("precise") ? "stable" : setting->value);
            }
        }
        for (const char* knob : {knobs::reuse, knobs::recurrentReuse, knobs::strategy}) {
            const EffectiveSetting* setting = schedule_.findSetting(layer.layer, knob);
            if (setting != nullptr && layer.role == Hls4mlLayer::Role::Main) {
                config::writeOption(section, knob, setting->value);
            }
        }
    }

    const Model& model_;
    const Design& design_;
    Plan plan_;
    Schedule schedule_;
};

} // namespace

Hls4mlConfig toHls4mlConfig(const Model& model, const Design& design, ConfigSyntax syntax) {
    return Hls4mlWriter(model, design).write(syntax);
}

} // namespace lutra
