#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"
#include "core/read/keras/hgq/hgq.hpp"
#include "core/read/keras/hgq/widths.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::keras {
namespace {

bool fusesNorm(const SavedLayer& layer) {
    return layer.className.ends_with("BatchNorm");
}

WeightRoles firstHgqRoles(const SavedLayer& layer) {
    const bool hasKernel = layer.options.has("use_bias");
    const bool hasBias = layer.options["use_bias"].flag();
    WeightRoles roles;
    const auto addIf = [&](bool has, const char* name, bool learns) {
        if (has) {
            roles.push_back({name, learns});
        }
    };
    addIf(hasKernel, "kernel", true);
    addIf(hasBias, "bias", true);
    addIf(hasKernel, "kernel_bw", layer.options["kq_conf"]["trainable"].flag(true));
    addIf(true, "activation_bw", layer.options["paq_conf"]["trainable"].flag(true));
    addIf(fusesNorm(layer) && hasBias, "bn_beta", true);
    addIf(fusesNorm(layer), "bn_gamma", true);
    // Two numbers that count the bit operations in training come first. Without a bias, the mean is a single 0.
    for (const char* name : {"beta", "bops"}) {
        addIf(true, name, false);
    }
    for (const char* name : {"moving_mean", "moving_variance"}) {
        addIf(fusesNorm(layer), name, false);
    }
    // A .keras file has the widths that are frozen after the variables that learn.
    std::ranges::stable_partition(roles, &WeightRole::isTrainable);
    return roles;
}

/// The fractional bits that a quantiser has learned.
Tensor learnedFractions(const Tensor& stored, const Value& conf) {
    const std::vector<Value> clip = conf["bw_clip"].items();
    if (!clip.empty() && clip.size() != 2) {
        conf["bw_clip"].failExpecting("two numbers");
    }
    std::vector<double> clipped;
    for (const double bits : stored.values()) {
        clipped.push_back(clip.empty() ? bits : std::min(std::max(bits, clip[0].real()), clip[1].real()));
    }
    const std::vector<int> whole = wholeWidths({stored.shape(), std::move(clipped)});
    return {stored.shape(), {whole.begin(), whole.end()}};
}

/// At inference every strategy but one rounds to the nearest.
Rounding roundingOfStrategy(const Value& conf, Rounding automatic) {
    const Value strategy = conf["rnd_strategy"];
    if (strategy.isText() && strategy.text() == "auto") {
        return automatic;
    }
    return (strategy.isText() ? strategy.text() == "floor" : strategy.integer() == 3) ? Rounding::Trn : Rounding::Rnd;
}

/// Left to itself, a layer rounds its results only where hardware can add the half step to the bias.
Rounding resultRounding(const SavedLayer& layer) {
    const Tensor& fractions = layer.weight("activation_bw");
    const bool biasRounds = layer.hasWeight("bias") &&
                            (fractions.size() == 1 || (fractions.size() == fractions.shape().back() &&
                                                       layer.options["data_format"].text("") != "channels_first"));
    const bool rounds = biasRounds || layer.className == "HGQ>HActivation";
    return roundingOfStrategy(layer.options["paq_conf"], rounds ? Rounding::Rnd : Rounding::Trn);
}

void roundResults(const SavedLayer& layer, Layer& added) {
    const Tensor fractions = learnedFractions(layer.weight("activation_bw"), layer.options["paq_conf"]);
    const Shape shape = withoutBatchAxis(fractions.shape(), sizeOf(added.outputShapes.front()));
    added.activation.quantiser = RoundingQuantiser{fractions.reshaped(shape), resultRounding(layer)};
}

Tensor roundedWeights(const Tensor& weights, const Tensor& fractions, Rounding rounding) {
    return combinedAsFloats(weights, fractions, [&](float weight, float bits) {
        if (!std::isfinite(weight)) {
            fail("its weights are not finite once its normalisation is folded into them");
        }
        const int fraction = static_cast<int>(bits);
        return static_cast<float>(toReal(roundReal(weight, fraction, rounding), fraction));
    });
}

/// A bias is as fine as the finest result of its channel.
Tensor biasFractions(const Tensor& ofResults) {
    std::vector<double> finest(ofResults.rank() > 0 ? ofResults.shape().back() : 1, -HUGE_VAL);
    for (int i = 0; i < ofResults.size(); ++i) {
        finest[i % finest.size()] = std::max(finest[i % finest.size()], ofResults[i]);
    }
    return {{sizeOf(finest)}, finest};
}

void fuseNorm(const SavedLayer& layer, std::map<std::string, Tensor>& weights) {
    // The file does not hold epsilon, so HGQ too loads the layer with its default.
    const Tensor factors =
        combinedAsFloats(layer.weight("bn_gamma"), layer.weight("moving_variance"),
                         [](float gamma, float variance) { return gamma * (1 / std::sqrt(variance + 1e-3F)); });
    weights["kernel"] = combinedAsFloats(weights["kernel"], factors, std::multiplies());
    if (weights.contains("bias")) {
        const Tensor shifts = combinedAsFloats(layer.weight("moving_mean"), factors, std::multiplies());
        weights["bias"] = combinedAsFloats(combinedAsFloats(weights["bias"], shifts, std::minus()),
                                           layer.weight("bn_beta"), std::plus());
    }
}

void typeProductWeights(Layer& layer) {
    const auto [kernel, bias] = productWeightsOf(layer);
    for (Weights* weights : {kernel, bias}) {
        if (weights != nullptr && !weights->trained) {
            markTrained(*weights);
        }
    }
}

/// "Conv2D" for "HGQ>HConv2DBatchNorm", and "Flatten" for "HGQ>PFlatten".
std::string plainClassOf(const SavedLayer& layer) {
    const std::string name = layer.className.substr(std::string_view("HGQ>H").size());
    return name.substr(0, name.find("BatchNorm"));
}

Operands roundedProduct(LayerCall& call) {
    const SavedLayer& layer = call.layer();
    if (call.option("padding").text("") == "causal") {
        fail("HGQ leaves causal padding out, which is not supported; put a ZeroPadding1D before the layer");
    }
    std::map<std::string, Tensor> weights{{"kernel", layer.weight("kernel")}};
    if (layer.hasWeight("bias")) {
        weights["bias"] = layer.weight("bias");
    }
    if (fusesNorm(layer)) {
        fuseNorm(layer, weights);
        call.note("Its batch normalisation is folded into the weights before they are rounded, as in HGQ.");
    }
    const Value conf = call.option("kq_conf");
    weights["kernel"] = roundedWeights(weights["kernel"], learnedFractions(layer.weight("kernel_bw"), conf),
                                       roundingOfStrategy(conf, Rounding::Rnd));
    if (layer.hasWeight("bias")) {
        const Tensor ofResults = learnedFractions(layer.weight("activation_bw"), call.option("paq_conf"));
        weights["bias"] = roundedWeights(weights["bias"], biasFractions(ofResults), resultRounding(layer));
    }
    return addAsKeras(call, plainClassOf(layer), std::move(weights), [&](Layer& added) {
        // HGQ rounds before the function. For these two the order does not matter.
        if (added.activation.name != "linear" && added.activation.name != "relu") {
            call.option("activation").failExpecting("linear or relu, as HGQ does");
        }
        typeProductWeights(added);
        roundResults(layer, added);
    });
}

Operands roundedLayer(LayerCall& call) {
    const std::string name = call.layer().className == "HGQ>HQuantize" ? "Identity" : plainClassOf(call.layer());
    return addAsKeras(call, name, {}, [&](Layer& added) { roundResults(call.layer(), added); });
}

Operands passiveLayer(LayerCall& call) {
    return addAsKeras(call, plainClassOf(call.layer()), {}, [](Layer&) {});
}

/// From arrays of one shape. The integer bits count the sign.
ElementTypes typesOfWidths(const Tensor& signs, const Tensor& bits, const Tensor& integers, FixedType modes, int rank) {
    if (bits.shape() != signs.shape() || integers.shape() != signs.shape()) {
        fail("its signs, bits and integer bits differ in shape");
    }
    const std::vector<int> widths = wholeWidths(bits);
    const std::vector<int> integerBits = wholeWidths(integers);
    std::vector<FixedType> types;
    for (int i = 0; i < signs.size(); ++i) {
        types.push_back(asInHgq({widths[i], integerBits[i], signs[i] != 0, modes.rounding, modes.overflow}));
    }
    return {withoutBatchAxis(signs.shape(), rank), std::move(types)};
}

/// It changes nothing, and only says what the data is like.
Operands signature(LayerCall& call) {
    const ElementTypes types = typesOfWidths(call.option("keep_negative").tensor(), call.option("bits").tensor(),
                                             call.option("int_bits").tensor(), {}, sizeOf(call.inputShape()));
    call.amend({call.input()}, [&](Layer& source) {
        if (auto* input = std::get_if<layers::Input>(&source.operation)) {
            input->declared = holdingBoth(input->declared.value_or(types.container()), types.container());
            input->declared->overflow = Overflow::Sat;
        }
    });
    return call.add(layers::Identity{});
}

Operands proxyQuantiser(LayerCall& call) {
    const SavedLayer& layer = call.layer();
    const FixedType modes{.rounding = roundingNamed(call.option("RND")), .overflow = overflowNamed(call.option("SAT"))};
    if (call.option("overrides").isSet()) {
        call.note("Its overrides are types for hls4ml. They do not change what the model computes, and Lutra derives "
                  "its own, which lose nothing.");
    }
    return call.add(layers::Identity{},
                    {.quantiser = typesOfWidths(layer.weight("keep_negative"), layer.weight("bits"),
                                                layer.weight("integers"), modes, sizeOf(call.inputShape()))});
}

Operands proxyTable(LayerCall& call) {
    const std::vector<int> kif = call.option("kif_in").integers();
    const int width = kif.size() == 3 ? kif[0] + kif[1] + kif[2] : 0;
    if (width < 1 || width > ceilLog2(maxTableEntries)) {
        call.option("kif_in").failExpecting("the sign, integer and fractional bits of a table's input");
    }
    const FixedType type{width, kif[0] + kif[1], kif[0] != 0, Rounding::RndConv, Overflow::Wrap};
    // The stored table starts at zero, and has the negative inputs last.
    std::vector<int> order(1 << width);
    for (int i = 0; i < sizeOf(order); ++i) {
        order[i] = static_cast<int>(type.minCode() + i) & (sizeOf(order) - 1);
    }
    const Tensor table = call.layer().weight("table", {sizeOf(order)});
    return call.add(layers::Lookup{{ElementTypes({}, {type}), {table.taken(0, order)}}});
}

} // namespace

void typeProxyWeights(Model& model) {
    if (std::ranges::count(model.layers, "FixedPointQuantizer", &Layer::kind) > 0) {
        std::ranges::for_each(model.layers, typeProductWeights);
    }
}

LayerKinds hgqFirstKinds() {
    return {
        {"HGQ>HDense HGQ>HDenseBatchNorm", roundedProduct,
         "units activation use_bias kq_conf paq_conf beta parallel_factor", firstHgqRoles},
        {"HGQ>HConv1D HGQ>HConv2D HGQ>HConv1DBatchNorm HGQ>HConv2DBatchNorm", roundedProduct,
         "filters kernel_size strides padding data_format dilation_rate groups activation use_bias "
         "kq_conf paq_conf beta parallel_factor",
         firstHgqRoles},
        {"HGQ>HQuantize HGQ>HActivation HGQ>HAdd", roundedLayer, "activation kq_conf paq_conf beta", firstHgqRoles},
        {"HGQ>PMaxPooling1D HGQ>PMaxPooling2D HGQ>PAveragePooling1D HGQ>PAveragePooling2D", passiveLayer,
         "pool_size strides padding data_format"},
        {"HGQ>PFlatten HGQ>PReshape HGQ>PPermute HGQ>PConcatenate", passiveLayer, "data_format target_shape dims axis"},
        {"HGQ>PDropout", passiveLayer, anyOptions},
        {"HGQ>Signature", signature, "keep_negative bits int_bits"},
        {"HGQ>FixedPointQuantizer FixedPointQuantizer", proxyQuantiser, "RND SAT shape overrides fusible",
         [](const SavedLayer&) { return WeightRoles{{"keep_negative", false}, {"bits", false}, {"integers", false}}; }},
        {"HGQ>UnaryLUT UnaryLUT", proxyTable, "kif_in kif_out",
         [](const SavedLayer&) { return WeightRoles{{"table", false}}; }},
    };
}

} // namespace lutra::keras
