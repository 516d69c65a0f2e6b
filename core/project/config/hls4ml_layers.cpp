#include "core/project/config/hls4ml_layers.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/compile/lower/model_traits.hpp"

#include <algorithm>

namespace lutra {
namespace {

using namespace layers;
using Role = Hls4mlLayer::Role;
using Variables = std::vector<Hls4mlVariable>;

Hls4mlVariable plain(const char* name) {
    return {name, name};
}

Hls4mlVariable growing(const char* name, const char* knob = nullptr) {
    return {name, knob != nullptr ? knob : name, Hls4mlVariable::Inference::Growth};
}

Hls4mlVariable unused(const char* name) {
    return {name, ""};
}

struct Description {
    std::string className;
    Variables variables;
};

Description describe(const Activation& activation) {
    if (activation.function == Function::Softmax) {
        return {"Softmax", {plain("result"), plain("accum"), plain("exp_table"), plain("inv_table"), plain("inv_inp")}};
    }
    std::string className = "Activation";
    if (activation.function == Function::Prelu) {
        className = "PReLU";
    } else if (activation.function == Function::Clamp) {
        className = "HardActivation";
    } else if (activation.slope != 0 || activation.threshold != 0 || activation.function == Function::Elu) {
        className = "ParametrizedActivation";
    }
    return {className, {plain("result"), growing("param"), plain("table")}};
}

Description describe(const Recurrent& recurrent) {
    constexpr std::array cells{"SimpleRNN", "LSTM", "GRU"};
    const bool both = recurrent.directions.size() == 2;
    Variables variables{plain("result"), plain("accum"), plain("table")};
    for (const std::string& direction :
         both ? std::vector<std::string>{"forward", "backward"} : std::vector<std::string>{""}) {
        for (const char* name : {"weight", "bias", "recurrent_weight", "recurrent_bias"}) {
            variables.push_back(both ? Hls4mlVariable{direction + '_' + name, direction + '.' + name} : plain(name));
        }
    }
    return {both ? "Bidirectional" : cells.at(static_cast<std::size_t>(recurrent.cell)), variables};
}

class Describer {
public:
    explicit Describer(const Layer& layer) : layer_(layer) {}

    Description operator()(const Input&) const { return {"Input", {plain("result")}}; }
    Description operator()(const Identity&) const { return describe(layer_.activation); }
    Description operator()(const Dense&) const {
        // On more than a vector, hls4ml makes it a pointwise convolution.
        const int axes = layer_.wrappedName.empty() ? sizeOf(layer_.outputShapes.front()) - 1 : 0;
        return {axes > 0 ? fmt::format("Conv{}D", axes) : "Dense", product()};
    }
    Description operator()(const Affine&) const {
        return {"BatchNormalization", {growing("result"), plain("scale"), plain("bias")}};
    }
    Description operator()(const Embedding&) const { return {"Embedding", {plain("result"), plain("embeddings")}}; }
    Description operator()(const Recurrent& recurrent) const { return describe(recurrent); }
    Description operator()(const Merge&) const { return {"Merge", {growing("result")}}; }
    Description operator()(const Concatenate&) const { return {"Concatenate", {growing("result")}}; }
    Description operator()(const Interpolate&) const { return {"Resize", {plain("result")}}; }
    Description operator()(const Attention&) const { return {"MultiHeadAttention", product()}; }
    Description operator()(const QuantisedAttention&) const { return {"MultiHeadAttention", product()}; }
    Description operator()(const Lookup&) const { return {"UnaryLUT", {plain("result")}}; }
    Description operator()(const TableSoftmax&) const { return {"Softmax", {plain("result"), plain("accum")}}; }
    Description operator()(const Pool& pool) const {
        return {withAxes("Pooling", pool.window), {growing("result"), growing("accum")}};
    }

    Description operator()(const Convolution& convolution) const {
        if (isKind("Batchnorm")) {
            return {"Conv2DBatchnorm", product()};
        }
        return {withAxes(isKind("Depthwise") ? "DepthwiseConv" : "Conv", convolution.window), product()};
    }

    Description operator()(const SeparableConvolution& separable) const {
        return {withAxes("SeparableConv", separable.depthwise.window),
                {growing("result"),
                 {"depthwise", "depthwise.weight"},
                 {"pointwise", "weight"},
                 plain("bias"),
                 growing("depthwise_accum", "depthwise.accum"),
                 growing("pointwise_accum", "accum"),
                 growing("depthwise_result", "depthwise.result")}};
    }

    Description operator()(const Einsum&) const {
        if (isKind("Dot")) {
            return {"Dot", {growing("result"), plain("accum")}};
        }
        return {"EinsumDense", {plain("result"), plain("weight"), plain("bias"), plain("accum")}};
    }

    Description operator()(const LayerNorm&) const {
        return {"LayerNormalization",
                {growing("result"), plain("scale"), plain("bias"), plain("accum"), plain("table")}};
    }

    Description operator()(const Reduction& reduction) const {
        return {fmt::format("GlobalPooling{}D", reduction.axes.size()), {plain("result"), plain("accum")}};
    }

    Description operator()(const Rearrange& rearrange) const {
        return {rearrange.axes.empty() ? "Reshape" : "Transpose", {unused("result")}};
    }

    Description operator()(const Reindex&) const {
        return {isKind("UpSampling") ? "Resize" : layer_.kind, {unused("result")}};
    }

private:
    bool isKind(std::string_view word) const { return layer_.kind.find(word) != std::string::npos; }
    static std::string withAxes(const char* stem, const Window& window) {
        return fmt::format("{}{}D", stem, window.size());
    }
    static Variables product() { return {growing("result"), plain("weight"), plain("bias"), growing("accum")}; }

    const Layer& layer_;
};

class Lister {
public:
    Lister(const Model& model, std::vector<Hls4mlLayer>& list, LayerId id)
        : model_(model), list_(list), id_(id), layer_(model.layers[id]),
          ownName_(layer_.sourceName.empty() ? layer_.name : layer_.sourceName),
          stem_(layer_.wrappedName.empty() ? ownName_ : layer_.wrappedName) {}

    void list() {
        const bool standsAlone = std::holds_alternative<Identity>(layer_.operation);
        listMain(standsAlone);
        if (std::holds_alternative<SeparableConvolution>(layer_.operation)) {
            // hls4ml copies the layer's settings to these, and then writes them into its config file.
            for (const char* half : {"_depthwise", "_pointwise"}) {
                add(half, Role::Copy, "", {"", {unused("result")}}).exists = false;
            }
        }
        const Weights* kernel = kernelOf(layer_);
        if (kernel != nullptr && kernel->scale) {
            add("_alpha", Role::Alpha, "alpha.", {"ApplyAlpha", {growing("result"), plain("scale"), plain("bias")}});
        }
        const bool isLinear = layer_.activation.isIdentity();
        if (!standsAlone && (!isLinear || kernel != nullptr)) {
            Hls4mlLayer& activation = add('_' + layer_.activation.name, isLinear ? Role::Linear : Role::Activation,
                                          "activation.", describe(layer_.activation));
            activation.exists = !isLinear || (model_.framework == Framework::Keras2 && layer_.wrappedName.empty());
        }
        if (!layer_.wrappedName.empty()) {
            for (const std::string& name : {ownName_, ownName_ + "_end"}) {
                list_.push_back(
                    {.name = name, .className = "TimeDistributed", .layer = id_, .variables = {unused("result")}});
            }
        }
    }

private:
    Hls4mlLayer& add(const std::string& suffix, Role role, const std::string& prefix, Description description) {
        for (Hls4mlVariable& variable : description.variables) {
            variable.knob.insert(0, variable.knob.empty() ? "" : prefix);
        }
        const std::string call = layer_.call == 0 ? "" : fmt::format("_{}", layer_.call - 1);
        Hls4mlLayer& added = list_.emplace_back(Hls4mlLayer{stem_ + suffix + call,
                                                            description.className,
                                                            role,
                                                            id_,
                                                            prefix,
                                                            std::move(description.variables),
                                                            {layer_.name + suffix}});
        // hls4ml is given pruned models with their wrappers stripped.
        if (constexpr std::string_view wrapper = "prune_low_magnitude_"; added.name.starts_with(wrapper)) {
            added.aliases.push_back(added.name);
            added.name.erase(0, wrapper.size());
        }
        return added;
    }

    void listMain(bool standsAlone) {
        Role role = Role::Main;
        if (standsAlone) {
            role = layer_.activation.isIdentity() ? Role::Linear : Role::Activation;
        }
        Hls4mlLayer& main = add("", role, "", std::visit(Describer(layer_), layer_.operation));
        if (role == Role::Linear && layer_.kind != "Activation") {
            main.variables = {unused("result")};
            main.exists = false;
        }
        // The name of an input that the file does not list depends on what loaded it.
        if (model_.inputs == std::vector{id_} && id_ + 1 < sizeOf(model_.layers)) {
            main.aliases.insert(main.aliases.end(),
                                {model_.layers[id_ + 1].name + "_input", "input_1", "input1", "input_layer"});
        }
    }

    const Model& model_;
    std::vector<Hls4mlLayer>& list_;
    LayerId id_;
    const Layer& layer_;
    std::string ownName_;
    std::string stem_;
};

} // namespace

const Hls4mlVariable* Hls4mlLayer::find(std::string_view variable) const {
    const auto found =
        std::find_if(variables.begin(), variables.end(), [&](const Hls4mlVariable& v) { return v.name == variable; });
    return found == variables.end() ? nullptr : &*found;
}

std::vector<Hls4mlLayer> hls4mlLayers(const Model& model) {
    std::vector<Hls4mlLayer> list;
    for (LayerId id = 0; id < sizeOf(model.layers); ++id) {
        Lister(model, list, id).list();
    }
    return list;
}

const Hls4mlLayer* findHls4mlLayer(const std::vector<Hls4mlLayer>& layers, std::string_view name) {
    const Hls4mlLayer* best = nullptr;
    int bestScore = 0;
    for (const Hls4mlLayer& layer : layers) {
        int score = 0;
        if (layer.name == name) {
            score = layer.prefix.empty() ? 4 : 3;
        } else if (std::count(layer.aliases.begin(), layer.aliases.end(), name) > 0) {
            score = 2;
        } else if (layer.name.size() == name.size() && lowered(layer.name) == lowered(name)) {
            score = 1;
        }
        if (score > bestScore) {
            best = &layer;
            bestScore = score;
        }
    }
    return best;
}

} // namespace lutra
