#include "core/read/keras/activations.hpp"

#include "core/read/keras/qkeras/value_quantisers.hpp"

#include <cmath>

namespace lutra::keras {
namespace {

std::optional<Function> plainFunction(const std::string& name) {
    static const std::map<std::string, Function> functions{
        {"linear", Function::Linear},
        {"relu", Function::Relu},
        {"elu", Function::Elu},
        {"celu", Function::Elu},
        {"selu", Function::Selu},
        {"sigmoid", Function::Sigmoid},
        {"tanh", Function::Tanh},
        {"softplus", Function::Softplus},
        {"softsign", Function::Softsign},
        {"swish", Function::Swish},
        {"silu", Function::Swish},
        {"hard_swish", Function::HardSwish},
        {"hard_silu", Function::HardSwish},
        {"gelu", Function::Gelu},
        {"mish", Function::Mish},
        {"exponential", Function::Exp},
        {"log_sigmoid", Function::LogSigmoid},
        {"squareplus", Function::Squareplus},
        {"sparse_plus", Function::SparsePlus},
        {"hard_shrink", Function::HardShrink},
        {"soft_shrink", Function::SoftShrink},
        {"tanh_shrink", Function::TanhShrink},
        {"sparsemax", Function::Sparsemax},
        {"softmax", Function::Softmax},
        {"softmax_v2", Function::Softmax},
        {"log_softmax", Function::LogSoftmax},
        {"log_softmax_v2", Function::LogSoftmax},
    };
    const auto found = functions.find(name);
    return found == functions.end() ? std::nullopt : std::optional(found->second);
}

/// An option as the float32 that Keras computes with.
double parameterOf(const Value& option, double fallback) {
    return static_cast<float>(option.real(fallback));
}

/// The name of a function, given as text or, in a .keras file, as a serialised function.
std::optional<std::string> functionNameOf(const Value& value) {
    if (value.isObject()) {
        return value["config"].isText() ? std::optional(value["config"].text()) : std::nullopt;
    }
    return value.text("linear");
}

} // namespace

Activation readActivation(const SavedLayer& layer, std::string_view key, Framework framework) {
    const Value value = layer.options[key];
    const std::optional<std::string> name = functionNameOf(value);
    // QKeras's layers look a name up among its own first, where hard_sigmoid has another slope.
    if (name && layer.isQuantised()) {
        if (std::optional<Activation> own = qkerasFunction(*name)) {
            return *own;
        }
    }
    if (auto known = name ? kerasFunction(*name, framework) : activationOfLayer(classNameOf(value), value["config"])) {
        return *known;
    }
    if (!name && key == "activation" && !layer.inner.empty() && layer.inner.back().className == "PReLU") {
        return preluOf(layer.inner.back());
    }
    if (!name && classNameOf(value) == "Softmax" && value["config"]["axis"].integers() == std::vector{-1}) {
        return Activation::of(Function::Softmax);
    }
    if (namesQuantiser(value) && (!name || layer.isQuantised())) {
        return activationOf(readQuantiser(value));
    }
    fail("the activation '{}' is not supported", name ? *name : classNameOf(value));
}

bool isGated(const SavedLayer& layer) {
    return functionNameOf(layer.options["activation"]) == "glu";
}

Activation preluOf(const SavedLayer& layer) {
    Activation activation = Activation::of(Function::Prelu);
    if (layer.hasWeight("alpha")) {
        activation.slopes = {layer.weight("alpha")};
    }
    return activation;
}

std::optional<Activation> kerasFunction(const std::string& name, Framework framework) {
    if (const std::optional<Function> function = plainFunction(name)) {
        Activation activation = Activation::of(*function);
        activation.name = name.ends_with("_v2") ? activation.name : name;
        return activation;
    }
    if (name == "relu6") {
        return Activation{.function = Function::Relu, .name = name, .ceiling = 6};
    }
    if (name == "leaky_relu") {
        return Activation{.function = Function::Relu, .name = name, .slope = 0.2F};
    }
    if (name == "hard_sigmoid") {
        return clampedLine(name, framework == Framework::Keras2 ? 0.2 : 1.0 / 6, 0.5, 0, 1);
    }
    if (name == "sparse_sigmoid") {
        return clampedLine(name, 0.5, 0.5, 0, 1);
    }
    if (name == "hard_tanh") {
        return clampedLine(name, 1, 0, -1, 1);
    }
    return std::nullopt;
}

std::optional<Activation> activationOfLayer(const std::string& className, const Value& options) {
    Activation activation = Activation::of(className == "ELU" ? Function::Elu : Function::Relu);
    if (className == "ReLU") {
        activation.slope = parameterOf(options["negative_slope"], 0);
        activation.threshold = parameterOf(options["threshold"], 0);
        if (const double ceiling = parameterOf(options["max_value"], HUGE_VAL); ceiling != HUGE_VAL) {
            activation.ceiling = ceiling;
        }
    } else if (className == "LeakyReLU") {
        activation.name = "leaky_relu";
        activation.slope = parameterOf(options["negative_slope"].orElse(options["alpha"]), 0.3);
    } else if (className == "ThresholdedReLU") {
        activation.name = "thresholded_relu";
        activation.threshold = parameterOf(options["theta"], 1);
    } else if (className == "ELU") {
        activation.alpha = parameterOf(options["alpha"], 1);
    } else {
        return std::nullopt;
    }
    return activation;
}

Activation clampedLine(std::string name, double slope, double offset, double floor, double ceiling) {
    return {.function = Function::Clamp,
            .name = std::move(name),
            .slope = slope,
            .offset = offset,
            .floor = floor,
            .ceiling = ceiling};
}

} // namespace lutra::keras
