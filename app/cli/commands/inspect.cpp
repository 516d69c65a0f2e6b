#include "app/cli/data_options.hpp"
#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/model/design/effects.hpp"
#include "core/model/layer_facts.hpp"
#include "core/workbench/widths.hpp"

#include <nlohmann/json.hpp>

namespace lutra::cli {
namespace {

using Json = nlohmann::ordered_json;
/// For each layer, the settings that act on it.
using LayerSettings = std::vector<std::vector<EffectiveSetting>>;

LayerSettings settingsByLayer(const Workbench& bench, Console& console) {
    LayerSettings byLayer(bench.model().layers.size());
    for (const EffectiveSetting& setting : effectiveSettings(bench, console)) {
        if (!setting.dormant) {
            byLayer[setting.layer].push_back(setting);
        }
    }
    return byLayer;
}

std::vector<std::string> layersRead(const Model& model, const std::vector<Operand>& operands) {
    std::vector<std::string> names;
    for (const Operand& operand : operands) {
        if (operand.layer != noLayer) {
            names.push_back(model.layers[operand.layer].name);
        }
    }
    return names;
}

Json toJson(const Setting& setting) {
    return std::visit(Overloaded{[](int number) { return Json(number); }, [](double number) { return Json(number); },
                                 [&](const auto&) { return Json(toString(setting)); }},
                      setting);
}

bool isLockedIn(const Workbench& bench, const EffectiveSetting& setting) {
    return lockOf(bench.design(), bench.model(), setting).has_value();
}

/// Where a value comes from, and what else there is to say of it.
std::string remarksOn(const Workbench& bench, const EffectiveSetting& setting) {
    std::string remarks(nameOf(setting.origin));
    if (setting.settled) {
        remarks += ", settled from the data";
    } else if (setting.automatic) {
        remarks += ", automatic";
    }
    return isLockedIn(bench, setting) ? remarks + ", locked" : remarks;
}

Json toJson(const Workbench& bench, const Layer& layer, const std::vector<EffectiveSetting>& settings) {
    Json knobs = Json::object();
    for (const EffectiveSetting& setting : settings) {
        knobs[setting.knob] = {{"value", toJson(setting.value)},
                               {"origin", nameOf(setting.origin)},
                               {"automatic", setting.automatic},
                               {"settled", setting.settled},
                               {"locked", isLockedIn(bench, setting)}};
        if (!setting.legalValues.empty()) {
            knobs[setting.knob]["legal"] = setting.legalValues;
        }
    }
    Json attributes = Json::object();
    for (const auto& [name, value] : attributesOf(layer)) {
        attributes[name] = value;
    }
    return {{"name", layer.name},
            {"kind", layer.kind},
            {"activation", layer.activation.name},
            {"inputs", layersRead(bench.model(), layer.operands)},
            {"shape", layer.outputShapes.front()},
            {"shapes", layer.outputShapes},
            {"attributes", attributes},
            {"parameters", parameterCount(layer)},
            {"zero_parameters", zeroParameterCount(layer)},
            {"note", layer.note},
            {"settings", knobs}};
}

Json toJson(const std::vector<WidthMap>& maps) {
    Json list = Json::array();
    for (const WidthMap& map : maps) {
        list.push_back({{"of", lowered(map.label)},
                        {"shape", map.port.shape},
                        {"most", map.mostBits},
                        {"mean", map.meanBits},
                        {"zeros", map.zeroShare},
                        {"bits", map.bits}});
    }
    return list;
}

Json toJson(const Workbench& bench, const LayerSettings& settings, const std::optional<PlanWidths>& widths) {
    const Model& model = bench.model();
    Json result{{"name", model.name}, {"inputs", Json::array()}, {"outputs", Json::array()}};
    for (const LayerId input : model.inputs) {
        const Layer& layer = model.layers[input];
        result["inputs"].push_back({{"name", layer.name}, {"shape", layer.outputShapes.front()}});
    }
    for (const Operand& output : model.outputs) {
        result["outputs"].push_back({{"name", model.layers[output.layer].name}, {"shape", model.shapeOf(output)}});
    }
    for (const Knob& knob : allKnobs()) {
        if (knob.modelWide) {
            result["settings"][knob.name] = toJson(bench.design().resolve(knob.name).value);
        }
    }
    for (std::size_t id = 0; id < model.layers.size(); ++id) {
        result["layers"].push_back(toJson(bench, model.layers[id], settings[id]));
        if (widths) {
            result["layers"].back()["widths"] = toJson(widths->mapsOf(static_cast<int>(id)));
        }
    }
    return result;
}

std::string headingOf(const Model& model, const Layer& layer) {
    std::vector<std::string> shapes;
    for (const Shape& shape : layer.outputShapes) {
        shapes.push_back(toString(shape));
    }
    const std::string activation = layer.activation.isIdentity() ? "" : ", " + layer.activation.name;
    const std::string inputs = join(layersRead(model, layer.operands), ", ");
    return fmt::format("{}: {}{} {}{}{}", layer.name, layer.kind, activation, join(shapes, ", "),
                       inputs.empty() ? "" : " from ", inputs);
}

/// One character an element, with a row for each run of the last axis.
void printMap(const WidthMap& map, Console& console) {
    constexpr std::string_view symbols = ".123456789abcdefghijklmnopqrstuvwxyz+";
    constexpr std::size_t mostDrawn = 1 << 14;
    console.print("  {} {}: {}", map.label, toString(map.port.shape), map.summary());
    for (std::size_t first = 0; first < map.bits.size() && map.bits.size() <= mostDrawn; first += map.columns()) {
        std::string row;
        for (const std::size_t bits : std::span(map.bits).subspan(first, map.columns())) {
            row += symbols[std::min(bits, symbols.size() - 1)];
        }
        console.print("    {}", row);
    }
}

void printText(const Workbench& bench, const LayerSettings& settings, const std::optional<PlanWidths>& widths,
               Console& console) {
    const Model& model = bench.model();
    console.print("{}: {} layers, giving {}", model.name, model.layers.size(),
                  join(layersRead(model, model.outputs), ", "));
    std::vector<std::vector<std::string>> rows;
    for (const Knob& knob : allKnobs()) {
        if (knob.modelWide) {
            const ResolvedSetting setting = bench.design().resolve(knob.name);
            rows.push_back({"", knob.name, toString(setting.value), std::string(nameOf(setting.origin))});
        }
    }
    console.printTable("llll", rows);
    for (std::size_t id = 0; id < model.layers.size(); ++id) {
        console.print("\n{}", headingOf(model, model.layers[id]));
        const Layer& layer = model.layers[id];
        const std::vector<WidthMap> maps = widths ? widths->mapsOf(static_cast<int>(id)) : std::vector<WidthMap>();
        for (const std::string& line : {toString(attributesOf(layer)), describeParameters(layer, maps), layer.note}) {
            if (!line.empty()) {
                console.print("  {}", line);
            }
        }
        rows.clear();
        for (const EffectiveSetting& setting : settings[id]) {
            rows.push_back({"", setting.knob, briefText(setting.value), remarksOn(bench, setting)});
        }
        console.printTable("llll", rows);
        for (const WidthMap& map : maps) {
            printMap(map, console);
        }
    }
}

void inspect(const Arguments& arguments, Console& console) {
    Workbench bench = openSource(arguments, console);
    loadDataIfAsked(arguments, bench, console);
    const LayerSettings settings = settingsByLayer(bench, console);
    std::optional<PlanWidths> widths;
    if (arguments.has("--widths")) {
        widths.emplace(bench.evaluator()->plan(bench.design()));
    }
    if (arguments.has("--json")) {
        console.printJson(toJson(bench, settings, widths));
    } else {
        printText(bench, settings, widths, console);
    }
}

} // namespace

Command inspectCommand() {
    return {.name = "inspect",
            .summary = "List the layers, their shapes and their effective settings",
            .example = "lutra-cli inspect model.h5 --config design.json",
            .options =
                Options{{"--widths", "", "Also map the bits of each weight and value, with the share that have none"}} +
                sourceOptions() + inputOptions(),
            .run = inspect};
}

} // namespace lutra::cli
