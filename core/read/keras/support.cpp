#include "core/read/keras/support.hpp"

#include "core/base/text.hpp"
#include "core/read/half_precision.hpp"
#include "core/read/keras/activations.hpp"
#include "core/read/keras/hgq/hgq.hpp"
#include "core/read/keras/layers/layer_kind.hpp"
#include "core/read/keras/qkeras/quantiser_spec.hpp"

#include <algorithm>

namespace lutra::keras {
namespace {

using Form = SavedLayer::Form;

/// Options of any layer that mean nothing at inference, or that only restate shapes.
constexpr std::string_view inertOptions =
    "name trainable dtype autocast dynamic seed input_dtype input_dim input_shape input_length batch_size batch_shape "
    "batch_input_shape implementation dropout recurrent_dropout enable_caching_device";

bool isInert(const std::string& key) {
    return listsWord(inertOptions, key) || key.ends_with("_initializer") || key.ends_with("_regularizer") ||
           key.ends_with("_constraint") || key.ends_with("_range");
}

std::string refusalOfClass(const SavedLayer& layer) {
    if (layer.className == "Lambda") {
        return "Lambda layers hold Python code, which Lutra never runs; write it with built-in layers or operators, or "
               "convert the model to ONNX";
    }
    if (layer.className == "Masking") {
        return "masking is not supported; train on sequences of one length";
    }
    const Value function = layer.options["function"];
    if (function.isText()) {
        return fmt::format("the function tf.{} is not supported", function.text());
    }
    return "this kind of layer is not supported; if it is your own, convert the model to ONNX, which spells it out";
}

std::string refusalOfOption(const Value& option) {
    if (option.key() == "stateful") {
        return "stateful layers are not supported; pass the state in as initial_state and out with return_state";
    }
    if (option.key() == "mask_zero") {
        return "masking (mask_zero) is not supported; train on sequences of one length";
    }
    return fmt::format("the option {}={} is not supported", option.key(), option.spelling());
}

class SupportCheck {
public:
    explicit SupportCheck(Framework framework) : framework_(framework) {}

    void visit(const SavedLayer& layer, const std::string& shownName) {
        const LayerKind* kind = findKind(layer);
        const auto refuse = [&](std::string_view reason) { record(reason, shownName, layer.className); };
        if (layer.form == Form::Plain && kind == nullptr) {
            refuse(refusalOfClass(layer));
            return;
        }
        const auto attempt = [&](const auto& check) {
            try {
                check();
            } catch (const Error& error) {
                refuse(error.what());
            }
        };
        attempt([&] { checkArguments(layer, kind != nullptr ? kind->options : ""); });
        if (kind != nullptr && kind->weights != nullptr) {
            // Options decide which variables a layer has.
            attempt([&] { kind->weights(layer); });
        }
        if (kind != nullptr && kind->options != anyOptions) {
            for (const Value& option : layer.options.items()) {
                attempt([&] { checkOption(layer, *kind, option); });
            }
        }
        for (const SavedLayer& inner : layer.inner) {
            if (inner.isUsed) {
                visit(inner, layer.form == Form::Model ? inner.name : shownName);
            }
        }
    }

    Notices finish() && {
        std::vector<std::string> lines;
        for (const Refusal& refusal : refusals_) {
            constexpr std::size_t mostNames = 12;
            lines.push_back(fmt::format("{} {} ({}): {}", refusal.layers.size() == 1 ? "layer" : "layers",
                                        firstFewOf(refusal.layers, mostNames), refusal.className, refusal.reason));
        }
        if (lines.size() == 1) {
            fail("{}", lines.front());
        }
        if (!lines.empty()) {
            fail("the model has parts that Lutra cannot convert:\n  {}", join(lines, "\n  "));
        }
        return std::move(notices_);
    }

private:
    struct Refusal {
        std::string className;
        std::string reason;
        std::vector<std::string> layers;
    };

    void record(std::string_view reason, const std::string& name, const std::string& className) {
        auto same = std::ranges::find_if(
            refusals_, [&](const Refusal& other) { return other.reason == reason && other.className == className; });
        if (same == refusals_.end()) {
            same = refusals_.insert(same, {className, std::string(reason)});
        }
        if (const std::string quoted = '\'' + name + '\''; same->layers.empty() || same->layers.back() != quoted) {
            same->layers.push_back(quoted);
        }
    }

    static void checkArguments(const SavedLayer& layer, std::string_view known) {
        for (const SavedNode& node : layer.nodes) {
            for (const SavedArgument& argument : node) {
                const bool isSet = !argument.sources.empty() || argument.value.isSet();
                if (isSet && !listsWord("name inputs", argument.keyword) && !argument.keyword.empty() &&
                    !listsWord(known, argument.keyword)) {
                    fail("calling it with the argument '{}' is not supported", argument.keyword);
                }
            }
        }
    }

    void checkOption(const SavedLayer& layer, const LayerKind& kind, const Value& option) {
        const std::string& key = option.key();
        if (key == "dtype") {
            checkPolicy(option);
        }
        if (!option.isSet() || isInert(key) || isCommonToHgq(layer, key)) {
            return;
        }
        if (!listsWord(kind.options, key) && !(layer.isQuantised() && listsWord(kind.quantisers, key))) {
            fail("{}", refusalOfOption(option));
        }
        if (key == "activation" && isGated(layer)) {
            return;
        }
        if (key.ends_with("activation")) {
            readActivation(layer, key, framework_);
        } else if (key.ends_with("_quantizer")) {
            readQuantiser(option);
        }
        if (option.isText() && hasNestedCall(option.text())) {
            notices_.push_back(fmt::format("Layer '{}': QKeras ignores the arguments of {}, because they hold "
                                           "parentheses. Lutra does the same and uses the quantiser's defaults.",
                                           layer.name, option.spelling()));
        }
    }

    void checkPolicy(const Value& dataType) {
        const std::string policy = (dataType.isObject() ? dataType["config"]["name"] : dataType).text("");
        if (policy.find("_from_") != std::string::npos) {
            fail("the dtype policy '{}' is not supported; save the model before calling quantize()", policy);
        }
        if (policy.ends_with("float16") && std::ranges::count(notices_, halfPrecisionNotice) == 0) {
            notices_.emplace_back(halfPrecisionNotice);
        }
    }

    Framework framework_;
    std::vector<Refusal> refusals_;
    Notices notices_;
};

} // namespace

Notices checkSupport(const SavedLayer& model, Framework framework) {
    SupportCheck check(framework);
    check.visit(model, model.name);
    return std::move(check).finish();
}

} // namespace lutra::keras
