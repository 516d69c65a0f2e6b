#include "core/explore/sweep/sweep_axis.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/explore/diagnosis/fit.hpp"
#include "core/model/anomaly_score.hpp"
#include "core/model/model.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace lutra {
namespace {

constexpr std::size_t mostValues = 100000;

struct Shorthand {
    const char* name;
    Facet facet;
    /// Which types it means when none is named.
    std::optional<Knob::Holds> only;
    const char* label;
    const char* example;
    const char* help;
};

constexpr std::array shorthands{
    Shorthand{"bits", Facet::Bits, {}, "Bits", "4:16", "The width of weights and values, with integer bits fitted."},
    Shorthand{"weight_bits", Facet::Bits, Knob::Holds::Weights, "Weight bits", "3:10",
              "The width of weights, with integer bits fitted."},
    Shorthand{"value_bits", Facet::Bits, Knob::Holds::Values, "Value bits", "4:16",
              "The width of the values between layers, with integer bits fitted to the data."},
    Shorthand{"integer_bits", Facet::IntegerBits, Knob::Holds::Values, "Integer bits", "2:8",
              "The integer bits of values, at an unchanged width."},
    Shorthand{"rounding", Facet::Rounding, {}, "Rounding", "TRN,RND", "How weights and values lose their low bits."},
    Shorthand{"overflow", Facet::Overflow, {}, "Overflow", "WRAP,SAT", "What becomes of a number that is too large."},
};

template <typename Modes>
std::vector<std::string> namesOf(const Modes& modes) {
    std::vector<std::string> names;
    for (const auto mode : modes) {
        names.emplace_back(nameOf(mode));
    }
    return names;
}

/// None if the knob is no choice.
std::vector<std::string> wordsOf(const AxisKnob& axis) {
    if (!axis.facet) {
        const Knob& knob = knobOf(axis.knob);
        return knob.form == Knob::Form::Choice ? knob.choices : std::vector<std::string>();
    }
    return axis.facet == Facet::Rounding   ? namesOf(allRoundings)
           : axis.facet == Facet::Overflow ? namesOf(allOverflows)
                                           : std::vector<std::string>();
}

std::string spellMode(std::string_view name, const std::vector<std::string>& words, std::string_view text) {
    for (const std::string& word : words) {
        if (lowered(text) == lowered(word) || lowered(text) == lowered("AP_" + word)) {
            return word;
        }
    }
    fail("{} must be one of {}, not '{}'", name, join(words, ", "), text);
}

std::string spell(std::string_view name, const AxisKnob& axis, std::string_view text) {
    if (!axis.facet) {
        return toString(parseSetting(axis.knob, text));
    }
    if (const std::vector<std::string> words = wordsOf(axis); !words.empty()) {
        return spellMode(name, words, text);
    }
    const bool fitted = axis.knob.empty();
    const auto [least, most] = axis.facet == Facet::IntegerBits ? std::pair(-maxIntegerBits, +maxIntegerBits)
                               : fitted                         ? std::pair(+leastFitBits, +mostFitBits)
                                                                : std::pair(1, +maxWidth);
    const std::optional<long long> number = parseInteger(text);
    if (!number || *number < least || *number > most) {
        fail("{} must be a whole number from {} to {}, not '{}'", name, least, most, text);
    }
    return std::to_string(*number);
}

/// Splits at the commas that are not inside a type's brackets.
std::vector<std::string_view> listItems(std::string_view text) {
    std::vector<std::string_view> items;
    int depth = 0;
    std::size_t start = 0;
    for (std::size_t i = 0; i <= text.size(); ++i) {
        if (i == text.size() || (text[i] == ',' && depth == 0)) {
            items.push_back(trimmed(text.substr(start, i - start)));
            start = i + 1;
        } else {
            depth += static_cast<int>(text[i] == '<') - static_cast<int>(text[i] == '>');
        }
    }
    return items;
}

std::vector<std::string> expandRange(std::string_view range) {
    const std::vector<std::string_view> parts = split(range, ':');
    const std::string_view stepText = parts.size() == 3 ? trimmed(parts[2]) : "1";
    const bool multiplies = stepText.starts_with('x');
    const auto first = parseReal(parts[0]);
    const auto last = parseReal(parts[1]);
    const auto step = parseReal(stepText.substr(multiplies ? 1 : 0));
    if (parts.size() > 3 || !first || !last || !step || !(*first <= *last) ||
        !(multiplies ? *step > 1 && *first > 0 : *step > 0)) {
        fail("'{}' is no rising range; write FIRST:LAST, FIRST:LAST:STEP or FIRST:LAST:xFACTOR", range);
    }
    std::vector<std::string> values;
    while (values.size() <= mostValues) {
        const auto steps = static_cast<double>(values.size());
        const double value = multiplies ? *first * std::pow(*step, steps) : *first + *step * steps;
        // Steps such as 0.1 are not exact, and the last value must not be lost to that.
        if (!(value <= *last + 1e-9 * std::abs(*last))) {
            return values;
        }
        values.push_back(fmt::format("{:.12g}", value));
    }
    fail("the range '{}' has more than {} values", range, mostValues);
}

std::string exampleOf(const Knob& knob) {
    switch (knob.form) {
    case Knob::Form::Type:
        return "<8,3>,<12,4>,<16,6>";
    case Knob::Form::Integer:
        if (!knob.choices.empty()) {
            return "1,2,4," + join(knob.choices, ",");
        }
        return knob.name == knobs::tableSize ? "64:2048:x2" : fmt::format("{}:16:x2", std::max(knob.least, 1.0));
    case Knob::Form::Real:
        return "2.5,5,10";
    case Knob::Form::Choice:
        return join(knob.choices, ",");
    case Knob::Form::Text:
        break;
    }
    return toString(knob.fallback);
}

} // namespace

bool AxisKnob::covers(std::string_view typeId) const {
    const Knob& type = knobOf(typeId);
    if (!knob.empty()) {
        return knob == typeId || knob == type.name;
    }
    return only ? type.holds == only : type.holds == Knob::Holds::Weights || type.holds == Knob::Holds::Values;
}

bool AxisKnob::affectsNumbers() const {
    return facet || knobOf(knob).affects == Knob::Affects::Numbers;
}

AxisKnob parseAxisKnob(std::string_view name) {
    if (shapesScore(name)) {
        fail("'{}' decides what the design's output is, so a sweep cannot vary it", name);
    }
    if (findKnob(name) != nullptr) {
        return {.knob = std::string(name)};
    }
    const std::size_t dot = name.rfind('.');
    const std::string_view last = name.substr(dot + 1);
    for (const Shorthand& shorthand : shorthands) {
        if (name == shorthand.name) {
            return {.facet = shorthand.facet, .only = shorthand.only};
        }
        if (last == shorthand.name) {
            const std::string type(name.substr(0, dot));
            if (knobOf(type).holds == Knob::Holds::Nothing) {
                fail("'{}' is not the type of a layer, so it has no {}", type, last);
            }
            return {.knob = type, .facet = shorthand.facet};
        }
    }
    std::vector<std::string> names;
    for (const AxisChoice& choice : axisChoices()) {
        names.push_back(choice.knob);
    }
    fail("there is no setting '{}' to vary{}", name, didYouMean(name, names));
}

std::string SweepAxis::name() const {
    std::vector<std::string> names;
    for (const Scope& scope : scopes) {
        names.push_back(scope.name);
    }
    return scopes.empty() ? knob : join(names, ",") + ":" + knob;
}

std::vector<AxisChoice> axisChoices() {
    std::vector<AxisChoice> choices;
    for (const Shorthand& shorthand : shorthands) {
        choices.push_back({shorthand.name, shorthand.label, shorthand.help, shorthand.example});
    }
    for (const Knob::Affects affects : {Knob::Affects::Hardware, Knob::Affects::Numbers}) {
        for (const Knob& knob : allKnobs()) {
            if (knob.affects == affects && !shapesScore(knob.name)) {
                choices.push_back({knob.name, knob.label, knob.help, exampleOf(knob), knob.modelWide});
            }
        }
    }
    for (const Knob& knob : allKnobs()) {
        if (knob.holds != Knob::Holds::Nothing) {
            choices.push_back({knob.name + ".bits", knob.label + ": bits", "The width of this type alone.", "6:18:2"});
        }
    }
    return choices;
}

std::vector<std::string> parseAxisValues(std::string_view knob, std::string_view text) {
    const AxisKnob axis = parseAxisKnob(knob);
    if (trimmed(text).empty()) {
        fail("{} has no values; give a list such as 1,2,4 or a range such as 4:16", knob);
    }
    if (std::vector<std::string> words = wordsOf(axis); trimmed(text) == "all" && !words.empty()) {
        return words;
    }
    std::vector<std::string> values;
    std::set<std::string> seen;
    for (const std::string_view item : listItems(text)) {
        const bool isRange = item.find(':') != std::string_view::npos;
        for (const std::string& word : isRange ? expandRange(item) : std::vector{std::string(item)}) {
            if (std::string value = spell(knob, axis, word); seen.insert(value).second) {
                values.push_back(std::move(value));
            }
        }
    }
    return values;
}

Scope scopeNamed(const std::string& name, const Model& model) {
    if (model.find(name) != noLayer) {
        return Scope::layer(name);
    }
    std::vector<std::string> names;
    for (const Layer& layer : model.layers) {
        if (layer.kind == name) {
            return Scope::kind(name);
        }
        names.insert(names.end(), {layer.name, layer.kind});
    }
    fail("the model has no layer or kind of layer '{}'{}", name, didYouMean(name, names));
}

SweepAxis parseAxis(std::string_view text, const Model& model) {
    // A layer's name may hold colons and equals signs; a knob holds neither, and values hold no equals sign.
    const std::size_t equals = text.rfind('=');
    if (equals == std::string_view::npos) {
        fail("write [LAYER:]KNOB=VALUES, such as bits=4:16 or fc1:reuse=1,2,4, not '{}'", text);
    }
    const std::size_t colon = text.rfind(':', equals);
    SweepAxis axis{.knob = std::string(knobMeantBy(trimmed(text.substr(colon + 1, equals - colon - 1))))};
    axis.values = parseAxisValues(axis.knob, text.substr(equals + 1));
    if (colon != std::string_view::npos) {
        const std::string_view names = text.substr(0, colon);
        for (const std::string_view name : model.find(names) != noLayer ? std::vector{names} : split(names, ',')) {
            axis.scopes.push_back(scopeNamed(std::string(name), model));
        }
    }
    return axis;
}

} // namespace lutra
