#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/compile/lower/model_traits.hpp"
#include "core/project/config/hls4ml_types.hpp"
#include "core/project/config/readers.hpp"

#include <algorithm>
#include <cmath>
#include <set>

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

/// hls4ml lists a nested model with an automatic result alone, and ignores the entry. A Model has only the members.
bool couldBeOfNestedModel(const Section& section) {
    return section.types == std::map<std::string, Setting>{{knobs::result, Automatic()}};
}

/// The keys under Precision that can give a variable its type, the strongest first.
std::vector<std::string> keysOf(const Hls4mlLayer& layer, const Hls4mlVariable& variable) {
    std::vector<std::string> keys{variable.name};
    const Knob& knob = knobOf(variable.knob);
    // hls4ml splits this layer in two, and both halves inherit its plain keys.
    if (layer.className.starts_with("Separable")) {
        keys.insert(keys.begin(), variable.name == knobs::result ? 1 : 0, "pointwise_result");
        keys.push_back(knob.name);
    }
    if (knob.holds != Knob::Holds::Table) {
        keys.emplace_back(defaultVariable);
    }
    return keys;
}

/// hls4ml gives binary and power-of-two weights types of their own, from which it cannot grow another.
bool holdsSignsOrShifts(const Weights& kernel) {
    const auto isShift = [](double value) { return std::abs(value) == std::ldexp(1.0, std::ilogb(value)); };
    const std::span<const double> values = kernel.values.values();
    return kernel.trained && std::ranges::all_of(values, [&](double value) { return value != 0 && isShift(value); }) &&
           (kernel.trained == FixedType{2, 2} || kernel.trained == exactTypeOf(kernel.values, maxWidth));
}

/// What the last layer that hls4ml keeps of one of the user's layers passes on.
struct Result {
    Setting type;
    bool isAuto = false;
    /// hls4ml drops a linear activation after it, whatever type that has.
    bool absorbsCasts = false;
};

class Hls4mlReader {
public:
    Hls4mlReader(const Sections& sections, const Model& model, Notices& notices)
        : sections_(sections), model_(model), notices_(notices), layers_(hls4mlLayers(model)), named_(layers_.size()),
          untouched_(compile(model, {})), traits_(model), results_(model.layers.size()) {
        checkVariables(sections.model);
        for (const Section& section : sections.kinds) {
            requireKind(model, section.name);
            checkVariables(section);
        }
        noteIgnoredKinds();
        for (const Section& section : sections.layers) {
            if (findHls4mlLayer(layers_, section.name) == nullptr && couldBeOfNestedModel(section)) {
                notices.push_back(fmt::format("the model has no layer '{}'; it is taken for a nested model, whose "
                                              "members are set under their own names",
                                              section.name));
                continue;
            }
            named_[&requireLayer(layers_, section.name) - layers_.data()] = &section;
            checkVariables(section);
        }
    }

    Design read() {
        readModel();
        for (const Hls4mlLayer& layer : layers_) {
            if (layer.role == Role::Linear && layer.prefix.empty()) {
                results_[layer.layer] = resultBefore(layer);
            }
            if (layer.role == Role::Copy) {
                noteIfUncopied(layer);
            } else if (layer.exists || namedSection(layer) != nullptr) {
                readLayer(layer);
            }
            if (layer.role == Role::Main) {
                foldIfHls4mlDoes(layer.layer);
                passTypeThroughMove(layer);
            }
        }
        if (!droppedQuantisers_.empty()) {
            notices_.push_back("as in hls4ml, a quantiser without a function is dropped after a result that is "
                               "'auto'; give that result a type to keep " +
                               join(droppedQuantisers_, ", "));
        }
        if (!replacedQuantisers_.empty()) {
            notices_.push_back("as in hls4ml, the config's types replace the trained quantisers of " +
                               join(replacedQuantisers_, ", "));
        }
        const Plan plan = compile(model_, design_);
        checkGapTypes(plan);
        dropUnusedSettings(plan);
        // A file that spells out every type was written by a tool, and is a starting point.
        if (!leavesTypesOpen_) {
            design_.unlockAll();
        }
        return std::move(design_);
    }

private:
    /// config_from_keras_model writes Keras's names under LayerType, but the converter looks only for its own.
    void noteIgnoredKinds() {
        std::set<std::string> renamings;
        for (const Hls4mlLayer& layer : layers_) {
            const std::string& kind = model_.layers[layer.layer].kind;
            const auto hasItsKind = [&](const Section& section) { return lowered(section.name) == lowered(kind); };
            const auto reachesIt = [&](const Section& section) { return isOfClass(layer, section); };
            if (layer.exists && layer.prefix.empty() && std::ranges::any_of(sections_.kinds, hasItsKind) &&
                std::ranges::none_of(sections_.kinds, reachesIt)) {
                renamings.insert(fmt::format("{} for {}", layer.className, kind));
            }
        }
        if (!renamings.empty()) {
            notices_.push_back("as in hls4ml, LayerType reaches a layer only by hls4ml's own class; write " +
                               join({renamings.begin(), renamings.end()}, ", "));
        }
    }

    void noteIfUncopied(const Hls4mlLayer& half) {
        const Hls4mlLayer& whole = *std::ranges::find(layers_, half.layer, &Hls4mlLayer::layer);
        if (namedSection(half) != nullptr && sectionsOf(whole).empty()) {
            notices_.push_back(fmt::format("the settings of '{}' have no effect; put them under '{}', as depthwise, "
                                           "depthwise_accum, depthwise_result, pointwise and pointwise_accum",
                                           half.name, whole.name));
        }
    }

    static bool isOfClass(const Hls4mlLayer& layer, const Section& kind) {
        return lowered(kind.name) == lowered(layer.className);
    }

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
            const bool departs = design_.resolve(knob).value != value;
            departs ? design_.setByHand(Scope::model(), knob, value) : design_.set(Scope::model(), knob, value);
        }
    }

    const Section* namedSection(const Hls4mlLayer& layer) const { return named_[&layer - layers_.data()]; }

    /// The sections that speak of a layer, the strongest first.
    std::vector<const Section*> sectionsOf(const Hls4mlLayer& layer) const {
        std::vector<const Section*> sections{namedSection(layer)};
        for (const Section& section : sections_.kinds) {
            if (isOfClass(layer, section)) {
                sections.push_back(&section);
            }
        }
        std::erase(sections, nullptr);
        return sections;
    }

    /// The type that the file gives a variable, unless it leaves it to the model's default.
    std::optional<Setting> typeOf(const Hls4mlLayer& layer, const Hls4mlVariable& variable) const {
        for (const Section* section : sectionsOf(layer)) {
            for (const std::string& key : keysOf(layer, variable)) {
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

    /// hls4ml's generated files repeat its defaults, so only a departure from those was typed, and is locked.
    void setGiven(const Hls4mlLayer& layer, const std::string& knob, const Setting& value, bool isTyped = false) {
        const Layer& owner = model_.layers[layer.layer];
        if (isTyped || design_.resolve(owner, knob).value != value) {
            design_.setByHand(Scope::layer(owner.name), knob, value);
        } else {
            set(layer, knob, value);
        }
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
                    setGiven(layer, layer.prefix + knob, value);
                } else if (layer.role == Role::Main &&
                           design_.resolve(model_.layers[layer.layer], knob).value != value) {
                    setGiven(layer, knob, value);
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
        if (isAuto && variable.inference == Hls4mlVariable::Inference::Growth && canGrow(layer)) {
            type = Grown();
        }
        const EffectiveSetting* untouched = untouched_.findSetting(layer.layer, variable.knob);
        if (variable.name == knobs::result && !admitResult(layer, variable, isAuto, type)) {
            return;
        }
        // Only `auto_po2` gives its scale a type in hls4ml.
        const bool isPlainScale = layer.role == Role::Alpha && variable.name == "scale" && !scalesByShifts(layer);
        if (untouched != nullptr && untouched->origin == Origin::Trained && !isPlainScale) {
            if (holds == Knob::Holds::Values && replacesQuantiser(layer, type, std::get<FixedType>(untouched->value))) {
                set(layer, variable.knob, type);
            }
            return;
        }
        const bool isDormant = untouched != nullptr && untouched->dormant;
        const bool isSpeltOut = given && !isAuto;
        // hls4ml gives a softmax's accumulator the type of its tables.
        if (isSpeltOut && (layer.className != "Softmax" || type != Setting(softmaxTable))) {
            setGiven(layer, variable.knob, type, holds != Knob::Holds::Table);
        } else if (isSpeltOut || isDormant || (given && holds != Knob::Holds::Table)) {
            set(layer, variable.knob, type);
        }
        if (untouched != nullptr && !isDormant && !isPlainScale && followsPrecision(knobOf(variable.knob))) {
            leavesTypesOpen_ = leavesTypesOpen_ || !isSpeltOut || sectionsOf(layer).empty();
        }
    }

    /// The scale is a power of two for each channel, as `auto_po2` makes it.
    bool scalesByShifts(const Hls4mlLayer& alpha) const {
        const EffectiveSetting* scale = untouched_.findSetting(alpha.layer, "alpha.scale");
        return scale != nullptr && scale->origin == Origin::Trained &&
               kernelOf(model_.layers[alpha.layer])->scale->rank() > 0;
    }

    bool canGrow(const Hls4mlLayer& layer) const {
        const Weights* kernel = kernelOf(model_.layers[layer.layer]);
        if (kernel == nullptr || model_.framework == Framework::Onnx) {
            return true;
        }
        return layer.role == Role::Alpha ? !scalesByShifts(layer)
                                         : layer.role != Role::Main || !holdsSignsOrShifts(*kernel);
    }

    Result resultBefore(const Hls4mlLayer& activation) const {
        const LayerId before =
            activation.prefix.empty() ? model_.layers[activation.layer].operands.front().layer : activation.layer;
        return before == noLayer ? Result() : results_[before];
    }

    /// hls4ml takes QKeras's quantized_bits for a linear activation.
    bool isLinearQuantiser(const Hls4mlLayer& layer) const {
        const Activation& activation = model_.layers[layer.layer].activation;
        return layer.role == Role::Activation && model_.framework != Framework::Onnx &&
               activation.function == Function::Linear && activation.quantiser &&
               std::holds_alternative<GridQuantiser>(*activation.quantiser);
    }

    /// Notes what later layers need to know of a result. False for a cast that hls4ml drops.
    bool admitResult(const Hls4mlLayer& layer, const Hls4mlVariable& variable, bool isAuto, const Setting& type) {
        const Layer& owner = model_.layers[layer.layer];
        const bool quantises = isLinearQuantiser(layer);
        if (layer.role == Role::Linear || quantises) {
            const Result before = resultBefore(layer);
            const bool repeats = !quantises && !layer.prefix.empty() && !isAuto && before.type == type;
            if (repeats || before.absorbsCasts || (isAuto && before.isAuto)) {
                results_[layer.layer] = before;
                if (quantises) {
                    set(layer, variable.knob, Grown());
                    droppedQuantisers_.push_back(layer.name);
                }
                return false;
            }
        }
        const bool canAbsorb = layer.role != Role::Main || kernelOf(owner) != nullptr ||
                               std::holds_alternative<layers::Affine>(owner.operation);
        results_[layer.layer] = {type, isAuto, isAuto && canAbsorb};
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

    void foldIfHls4mlDoes(LayerId normalisation) {
        const LayerId target = traits_.foldTarget(normalisation);
        if (target != noLayer && results_[target].absorbsCasts && results_[target].type == Setting(Grown())) {
            design_.set(Scope::layer(model_.layers[normalisation].name), knobs::fold, "yes");
            results_[normalisation] = results_[target];
        }
    }

    /// Padding, cropping, upsampling and transposing take their input's type, whatever the config says. If that is
    /// still `auto`, cropping alone ends with the model's default.
    void passTypeThroughMove(const Hls4mlLayer& layer) {
        const bool crops = layer.className.starts_with("Cropping");
        if (!crops && !layer.className.starts_with("ZeroPadding") && layer.className != "Resize" &&
            layer.className != "Transpose") {
            return;
        }
        const Result before = resultBefore(layer);
        results_[layer.layer] = {before.type, before.isAuto};
        if (crops && before.isAuto) {
            set(layer, knobs::result, fallback_);
        }
    }

    /// Lutra has no knob for the gaps of a softmax, so it honours only the type that it would write itself.
    void checkGapTypes(const Plan& plan) const {
        for (const Hls4mlLayer& layer : layers_) {
            for (const Section* section : sectionsOf(layer)) {
                const Setting* given = section->findType(hls4mlGapVariable);
                const auto own = given != nullptr ? hls4mlGapType(plan, layer.layer, layer.prefix) : std::nullopt;
                if (own && *given != Setting(*own)) {
                    fail("{}: {}_t follows from the type of the scores in Lutra; make it {}, or leave it out",
                         layer.name, hls4mlGapVariable, toString(*own));
                }
            }
        }
    }

    /// hls4ml lists a table for a relu, and types for a folded normalisation.
    void dropUnusedSettings(const Plan& plan) {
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
    ModelTraits traits_;
    /// For each of the model's layers.
    std::vector<Result> results_;
    std::vector<std::string> droppedQuantisers_;
    std::vector<std::string> replacedQuantisers_;
    bool leavesTypesOpen_ = false;
    FixedType fallback_;
    Design design_;
};

} // namespace

Design readByHls4mlsRules(const Sections& sections, const Model& model, Notices& notices) {
    return Hls4mlReader(sections, model, notices).read();
}

} // namespace lutra::config
