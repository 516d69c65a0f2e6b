#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/config/readers.hpp"
#include "core/lower/lower.hpp"
#include "core/lower/model_traits.hpp"

#include <algorithm>

namespace lutra::config {
namespace {

using Role = Hls4mlLayer::Role;

constexpr FixedType activationTable{18, 8};
constexpr FixedType softmaxTable{18, 8, true, Rounding::Rnd, Overflow::Sat};
constexpr FixedType varianceTable{8, 5, false, Rounding::RndConv, Overflow::Sat};
constexpr int tableSize = 1024;
constexpr int varianceTableSize = 4096;

void checkVariables(const Section& section) {
    std::vector<std::string> known = hls4mlVariableNames();
    known.insert(known.end(), {defaultVariable, "maximum"});
    for (const auto& [variable, type] : section.types) {
        if (std::count(known.begin(), known.end(), variable) == 0) {
            fail("{}: hls4ml has no precision '{}'{}{}", section.name, variable, didYouMean(variable, known),
                 findKnob(variable) != nullptr ? " (for Lutra's own keys, add \"Lutra\": 1)" : "");
        }
    }
}

class Hls4mlReader {
public:
    Hls4mlReader(const Sections& sections, const Model& model, Notices& notices)
        : sections_(sections), model_(model), notices_(notices), layers_(hls4mlLayers(model)), named_(layers_.size()),
          untouched_(compile(model, {})), resultIsAuto_(model.layers.size()) {
        checkVariables(sections.model);
        for (const Section& section : sections.kinds) {
            requireKind(model, section.name);
            checkVariables(section);
        }
        for (const Section& section : sections.layers) {
            named_[&requireLayer(layers_, section.name) - layers_.data()] = &section;
            checkVariables(section);
        }
    }

    Design read() {
        readModel();
        for (const Hls4mlLayer& layer : layers_) {
            if (layer.exists || namedSection(layer) != nullptr) {
                readLayer(layer);
            }
        }
        foldNormalisations();
        if (!replacedQuantisers_.empty()) {
            notices_.push_back("as in hls4ml, the config's types replace the trained quantisers of " +
                               join(replacedQuantisers_, ", "));
        }
        dropUnusedSettings();
        return std::move(design_);
    }

private:
    /// What hls4ml uses where a config is silent becomes the model's settings.
    void readModel() {
        const Setting* given = sections_.model.findType(defaultVariable);
        fallback_ =
            given != nullptr && std::holds_alternative<FixedType>(*given) ? std::get<FixedType>(*given) : FixedType();
        const auto set = [&](const char* knob, const Setting& value) { design_.set(Scope::model(), knob, value); };
        set(knobs::precision, fallback_);
        set(knobs::accum, fallback_);
        set(knobs::table, activationTable);
        for (const char* knob : {"exp_table", "inv_table", "inv_inp"}) {
            set(knob, softmaxTable);
        }
        set(knobs::tableSize, tableSize);
        set(knobs::tableForm, "hls4ml");
        set(knobs::softmaxForm, "stable");
        if (const Setting* maximum = sections_.model.findType("maximum")) {
            set("maximum", *maximum);
        }
        for (const auto& [knob, value] : sections_.model.options) {
            design_.set(Scope::model(), knob, value);
        }
    }

    const Section* namedSection(const Hls4mlLayer& layer) const { return named_[&layer - layers_.data()]; }

    /// The sections that speak of a layer, the strongest first.
    std::vector<const Section*> sectionsOf(const Hls4mlLayer& layer) const {
        std::vector<const Section*> sections{namedSection(layer)};
        for (const Section& section : sections_.kinds) {
            if (lowered(section.name) == lowered(layer.className) ||
                (layer.prefix.empty() && section.name == model_.layers[layer.layer].kind)) {
                sections.push_back(&section);
            }
        }
        std::erase(sections, nullptr);
        return sections;
    }

    /// The type that the file gives a variable, unless it leaves it to the model's default.
    std::optional<Setting> typeOf(const Hls4mlLayer& layer, const Hls4mlVariable& variable) const {
        const bool isTable = knobOf(variable.knob).holds == Knob::Holds::Table;
        for (const Section* section : sectionsOf(layer)) {
            for (const std::string& key : {variable.name, isTable ? variable.name : defaultVariable}) {
                if (const Setting* type = section->findType(key)) {
                    return *type;
                }
            }
        }
        if (layer.role == Role::Alpha) {
            return Automatic();
        }
        const Setting* type = sections_.model.findType(variable.name);
        return type != nullptr ? std::optional(*type) : std::nullopt;
    }

    void set(const Hls4mlLayer& layer, const std::string& knob, const Setting& value) {
        design_.set(Scope::layer(model_.layers[layer.layer].name), knob, value);
    }

    void readLayer(const Hls4mlLayer& layer) {
        if (layer.className == "LayerNormalization") {
            set(layer, knobs::table, varianceTable);
            set(layer, knobs::tableSize, varianceTableSize);
        }
        std::vector<const Section*> sections = sectionsOf(layer);
        std::reverse(sections.begin(), sections.end());
        for (const Section* section : sections) {
            for (const auto& [knob, value] : section->options) {
                if (knobOf(knob).affects == Knob::Affects::Numbers) {
                    set(layer, layer.prefix + knob, value);
                } else if (layer.role == Role::Main &&
                           design_.resolve(model_.layers[layer.layer], knob).value != value) {
                    set(layer, knob, value);
                }
            }
        }
        for (const Hls4mlVariable& variable : layer.variables) {
            if (!variable.knob.empty()) {
                readVariable(layer, variable);
            }
        }
        if (layer.className == "Softmax" && !typeOf(layer, *layer.find(knobs::accum))) {
            growSoftmaxAccumulator(layer);
        }
    }

    void readVariable(const Hls4mlLayer& layer, const Hls4mlVariable& variable) {
        const std::optional<Setting> given = typeOf(layer, variable);
        const bool isAuto = given == Setting(Automatic());
        const Knob::Holds holds = knobOf(variable.knob).holds;
        Setting type = given && !isAuto ? *given : fallback_;
        if (isAuto && variable.inference == Hls4mlVariable::Inference::Growth) {
            type = Grown();
        }
        const EffectiveSetting* untouched = untouched_.findSetting(layer.layer, variable.knob);
        if (variable.name == knobs::result && !admitResult(layer, variable, isAuto, type)) {
            return;
        }
        if (untouched != nullptr && untouched->origin == Origin::Trained) {
            if (holds == Knob::Holds::Values && replacesQuantiser(layer, type, std::get<FixedType>(untouched->value))) {
                set(layer, variable.knob, type);
            }
        } else if ((untouched != nullptr && untouched->dormant) ||
                   (given && !(isAuto && holds == Knob::Holds::Table))) {
            set(layer, variable.knob, type);
        }
    }

    /// Notes what later layers need to know of a result. False for a cast that hls4ml drops.
    bool admitResult(const Hls4mlLayer& layer, const Hls4mlVariable& variable, bool isAuto, const Setting& type) {
        const Layer& owner = model_.layers[layer.layer];
        if (layer.role == Role::Linear) {
            const LayerId before = layer.prefix.empty() ? owner.operands.front().layer : layer.layer;
            const bool repeats = !layer.prefix.empty() && design_.resolve(owner, knobs::result).value == type;
            if (repeats || (isAuto && before != noLayer && resultIsAuto_[before])) {
                resultIsAuto_[layer.layer] = resultIsAuto_[before];
                return false;
            }
        }
        resultIsAuto_[layer.layer] = isAuto;
        if (std::holds_alternative<layers::Recurrent>(owner.operation) && variable.knob == knobs::result) {
            set(layer, "state", type);
        }
        return true;
    }

    bool replacesQuantiser(const Hls4mlLayer& layer, const Setting& type, const FixedType& trained) {
        const std::optional<Quantiser>& quantiser = model_.layers[layer.layer].activation.quantiser;
        const auto* fixed = std::get_if<FixedType>(&type);
        if (fixed == nullptr || !quantiser) {
            return fixed != nullptr;
        }
        // hls4ml takes a QONNX quantiser's own type, and stores the -1 of a binary activation as an unsigned 0.
        if (model_.framework == Framework::Onnx ||
            (std::holds_alternative<StepQuantiser>(*quantiser) && trained.isSigned && !fixed->isSigned)) {
            return false;
        }
        if (fixed->fraction() != trained.fraction() && std::holds_alternative<GridQuantiser>(*quantiser)) {
            replacedQuantisers_.push_back(layer.name);
        }
        return true;
    }

    void growSoftmaxAccumulator(const Hls4mlLayer& layer) {
        const Layer& owner = model_.layers[layer.layer];
        const Shape& shape = owner.outputShapes.front();
        const std::vector<int>& axes = owner.activation.axes;
        const int carries = ceilLog2(axes.empty() ? shape.back() : elementCount(permuted(shape, axes)));
        const Setting entries = design_.resolve(owner, layer.prefix + "exp_table").value;
        if (const auto* type = std::get_if<FixedType>(&entries)) {
            set(layer, layer.prefix + knobs::accum,
                FixedType{type->width + carries, type->integer + carries, type->isSigned});
        }
    }

    void foldNormalisations() {
        const ModelTraits traits(model_);
        for (LayerId id = 0; id < sizeOf(model_.layers); ++id) {
            const LayerId target = traits.foldTarget(id);
            if (target == noLayer || !resultIsAuto_[target]) {
                continue;
            }
            const Layer& before = model_.layers[target];
            if (design_.resolve(before, knobs::result).value == Setting(Grown()) &&
                design_.find(Scope::layer(before.name), "activation.result") == nullptr) {
                design_.set(Scope::layer(model_.layers[id].name), knobs::fold, "yes");
            }
        }
    }

    /// hls4ml lists a table for a relu, and types for a folded normalisation.
    void dropUnusedSettings() {
        const Plan plan = compile(model_, design_);
        const Design all = design_;
        for (const auto& [key, value] : all.entries()) {
            if (key.scope.level == Scope::Level::Layer && knobOf(key.knob).affects == Knob::Affects::Numbers &&
                plan.findSetting(model_.find(key.scope.name), key.knob) == nullptr) {
                design_.erase(key.scope, key.knob);
            }
        }
    }

    const Sections& sections_;
    const Model& model_;
    Notices& notices_;
    std::vector<Hls4mlLayer> layers_;
    /// For each of `layers_`, its section under LayerName, or null.
    std::vector<const Section*> named_;
    /// Tells which knobs are trained.
    Plan untouched_;
    std::vector<bool> resultIsAuto_;
    std::vector<std::string> replacedQuantisers_;
    FixedType fallback_;
    Design design_;
};

} // namespace

Design readByHls4mlsRules(const Sections& sections, const Model& model, Notices& notices) {
    return Hls4mlReader(sections, model, notices).read();
}

} // namespace lutra::config
