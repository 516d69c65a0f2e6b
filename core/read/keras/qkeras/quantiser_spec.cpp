#include "core/read/keras/qkeras/quantiser_spec.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/read/keras/file/saved_layer.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::keras {
namespace {

using Parameters = std::vector<std::string_view>;

/// Each quantiser's parameters, in the order of its constructor.
const std::map<std::string_view, std::string_view>& signatures() {
    static const std::map<std::string_view, std::string_view> all{
        {"quantized_bits",
         "bits integer symmetric keep_negative alpha use_stochastic_rounding scale_axis qnoise_factor "
         "var_name use_ste use_variables post_training_scale"},
        {"quantized_linear", "bits integer symmetric keep_negative alpha use_stochastic_rounding scale_axis "
                             "qnoise_factor var_name use_variables"},
        {"quantized_relu", "bits integer use_sigmoid negative_slope use_stochastic_rounding relu_upper_bound "
                           "is_quantized_clip qnoise_factor var_name use_ste use_variables"},
        {"quantized_hswish", "bits integer symmetric alpha use_stochastic_rounding scale_axis qnoise_factor var_name "
                             "use_ste use_variables relu_shift relu_upper_bound keep_negative"},
        {"quantized_tanh", "bits use_stochastic_rounding symmetric use_real_tanh"},
        {"quantized_sigmoid", "bits symmetric use_real_sigmoid use_stochastic_rounding"},
        {"quantized_ulaw", "bits integer symmetric u"},
        {"quantized_po2", "bits max_value use_stochastic_rounding quadratic_approximation log2_rounding qnoise_factor "
                          "var_name use_ste use_variables"},
        {"quantized_relu_po2", "bits max_value negative_slope use_stochastic_rounding quadratic_approximation "
                               "log2_rounding qnoise_factor var_name use_ste use_variables"},
        {"binary", "use_01 alpha use_stochastic_rounding scale_axis"},
        {"stochastic_binary", "alpha temperature use_real_sigmoid"},
        {"ternary", "alpha threshold use_stochastic_rounding number_of_unrolls"},
        {"stochastic_ternary", "alpha threshold temperature use_real_sigmoid number_of_unrolls"},
    };
    return all;
}

std::string nameIn(std::string_view call) {
    return std::string(trimmed(call.substr(0, call.find('('))));
}

Parameters parametersOf(const std::string& name) {
    const auto found = signatures().find(name);
    if (found == signatures().end()) {
        std::vector<std::string> names;
        for (const auto& signature : signatures()) {
            names.emplace_back(signature.first);
        }
        fail("the quantiser '{}' is not supported{}", name, didYouMean(name, names));
    }
    return split(found->second, ' ');
}

QuantiserSpec checked(QuantiserSpec spec) {
    const Parameters parameters = parametersOf(spec.name);
    const auto checkKnown = [&](const std::string& key) {
        if (std::ranges::find(parameters, key) == parameters.end()) {
            fail("the argument '{}' of {} is not supported", key, spec.name);
        }
    };
    for (const auto& [key, tensor] : spec.numbers) {
        checkKnown(key);
        if (!std::ranges::all_of(tensor.values(), [](double value) { return std::isfinite(value); })) {
            fail("the argument '{}' of {} is not finite", key, spec.name);
        }
    }
    for (const auto& [key, word] : spec.words) {
        checkKnown(key);
        if (key != "var_name" && !(key == "alpha" && (word == "auto" || word == "auto_po2")) &&
            !(key == "log2_rounding" && (word == "rnd" || word == "floor"))) {
            fail("{}='{}' of {} is not supported", key, word, spec.name);
        }
    }
    if (const double noise = spec.number("qnoise_factor").value_or(1); noise != 1) {
        fail("{} has qnoise_factor={}, so it only partly quantises; finish training with qnoise_factor=1", spec.name,
             noise);
    }
    return spec;
}

void setArgument(QuantiserSpec& spec, const std::string& key, std::string_view text) {
    if (const std::optional<double> number = parseReal(text)) {
        spec.numbers[key] = Tensor::scalar(static_cast<float>(*number));
    } else if (text == "True" || text == "False") {
        spec.numbers[key] = Tensor::scalar(text == "True" ? 1 : 0);
    } else if (text.size() >= 2 && text.front() == text.back() && (text.front() == '\'' || text.front() == '"')) {
        spec.words[key] = text.substr(1, text.size() - 2);
    } else if (text != "None") {
        fail("the argument '{}' of {} is '{}'; expected a number, True, False, None or quoted text", key, spec.name,
             text);
    }
}

} // namespace

std::optional<double> QuantiserSpec::number(const std::string& key) const {
    const auto found = numbers.find(key);
    if (found != numbers.end() && found->second.size() != 1) {
        fail("a list as the argument '{}' of {} is not supported here", key, name);
    }
    return found == numbers.end() ? std::nullopt : std::optional(found->second[0]);
}

int QuantiserSpec::integer(const std::string& key, int fallback, int least, int most) const {
    const double value = number(key).value_or(fallback);
    if (value != std::floor(value) || value < least || value > most) {
        fail("the argument '{}' of {} is {}; expected a whole number from {} to {}", key, name, value, least, most);
    }
    return static_cast<int>(value);
}

bool namesQuantiser(const Value& value) {
    return signatures().contains(value.isText() ? nameIn(value.text()) : classNameOf(value));
}

QuantiserSpec readQuantiser(const Value& value) {
    if (value.isText()) {
        return parseQuantiser(value.text());
    }
    QuantiserSpec spec{classNameOf(value)};
    for (const Value& argument : value["config"].items()) {
        if (argument.isText()) {
            spec.words[argument.key()] = argument.text();
        } else if (!argument.isNull()) {
            spec.numbers[argument.key()] = argument.tensor();
        }
    }
    return checked(std::move(spec));
}

QuantiserSpec parseQuantiser(std::string_view text) {
    text = trimmed(text);
    QuantiserSpec spec{nameIn(text)};
    const Parameters parameters = parametersOf(spec.name);
    const std::size_t open = text.find('(');
    if (open == std::string_view::npos || hasNestedCall(text)) {
        return spec;
    }
    const std::size_t close = text.find(')', open);
    if (close == std::string_view::npos) {
        fail("the quantiser '{}' lacks its closing parenthesis", text);
    }
    const std::string_view list = trimmed(text.substr(open + 1, close - open - 1));
    int position = 0;
    for (const std::string_view argument : list.empty() ? Parameters() : split(list, ',')) {
        if (const std::size_t equals = argument.find('='); equals != std::string_view::npos) {
            setArgument(spec, std::string(trimmed(argument.substr(0, equals))), trimmed(argument.substr(equals + 1)));
        } else if (position < sizeOf(parameters)) {
            setArgument(spec, std::string(parameters[position++]), trimmed(argument));
        } else {
            fail("the quantiser '{}' has too many arguments", text);
        }
    }
    return checked(std::move(spec));
}

bool hasNestedCall(std::string_view text) {
    return std::ranges::count(text, '(') > 1;
}

} // namespace lutra::keras
