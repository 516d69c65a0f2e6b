#include "core/model/design/knob.hpp"

#include "core/base/error.hpp"
#include "core/base/quantity.hpp"
#include "core/base/text.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

std::string_view nameIn(std::string_view id) {
    return id.substr(id.rfind('.') + 1);
}

Setting parseNumber(const Knob& knob, std::string_view text) {
    const bool whole = knob.form == Knob::Form::Integer;
    if (std::ranges::count(knob.choices, lowered(text)) > 0) {
        return lowered(text);
    }
    const bool isPeriod = knob.name == knobs::clock;
    const std::optional<double> number = isPeriod && !parseReal(text) ? parseNanoseconds(text) : parseReal(text);
    if (!number || !(*number >= knob.least && *number <= knob.most) || (whole && *number != std::floor(*number))) {
        fail("{} must be a {}number from {} to {}{}{}{}, not '{}'", lowered(knob.label), whole ? "whole " : "",
             knob.least, knob.most, knob.choices.empty() ? "" : ", or ", join(knob.choices, ", "),
             isPeriod ? " ns, or a frequency such as 200MHz" : "", text);
    }
    return whole ? Setting(static_cast<int>(*number)) : Setting(*number);
}

Setting parseType(const Knob& knob, std::string_view text) {
    if (!text.starts_with('[')) {
        return lowered(text) == "grow" ? Setting(Grown()) : Setting(parseFixedType(text));
    }
    if (knob.holds != Knob::Holds::Weights && knob.holds != Knob::Holds::Values) {
        fail("'{}' takes one type; only weights and values can have a list of types", knob.name);
    }
    return parseElementTypes(text);
}

Setting parseChoice(const Knob& knob, std::string_view text) {
    std::string word = lowered(text);
    // hls4ml's users know io_stream and io_parallel.
    if (knob.name == knobs::ioType && word.starts_with("io_")) {
        word.erase(0, 3);
    }
    if (std::find(knob.choices.begin(), knob.choices.end(), word) == knob.choices.end()) {
        fail("the {} '{}' is not one of {}{}", lowered(knob.label), text, join(knob.choices, ", "),
             didYouMean(word, knob.choices));
    }
    return word;
}

} // namespace

const Knob* findKnob(std::string_view id) {
    const std::string_view name = nameIn(id);
    for (const Knob& knob : allKnobs()) {
        if (knob.name == name) {
            return &knob;
        }
    }
    return nullptr;
}

const Knob& knobOf(std::string_view id) {
    if (const Knob* knob = findKnob(id)) {
        return *knob;
    }
    std::vector<std::string> names;
    for (const Knob& knob : allKnobs()) {
        names.push_back(knob.name);
    }
    fail("there is no setting '{}'{}", id, didYouMean(nameIn(id), names));
}

std::string knobLabel(std::string_view id) {
    const Knob& knob = knobOf(id);
    if (id == knob.name) {
        return knob.label;
    }
    std::string label(id.substr(0, id.size() - knob.name.size()));
    std::replace_if(label.begin(), label.end(), [](char letter) { return letter == '.' || letter == '_'; }, ' ');
    if (label[0] >= 'a' && label[0] <= 'z') {
        label[0] = static_cast<char>(label[0] - 'a' + 'A');
    }
    return label + lowered(knob.label);
}

Setting parseSetting(std::string_view id, std::string_view text) {
    const Knob& knob = knobOf(id);
    text = trimmed(text);
    if (knob.allowsAuto && lowered(text) == "auto") {
        return Automatic();
    }
    switch (knob.form) {
    case Knob::Form::Type:
        return parseType(knob, text);
    case Knob::Form::Integer:
    case Knob::Form::Real:
        return parseNumber(knob, text);
    case Knob::Form::Choice:
        return parseChoice(knob, text);
    case Knob::Form::Text:
        break;
    }
    if (text.empty()) {
        fail("the {} is empty", lowered(knob.label));
    }
    return std::string(text);
}

} // namespace lutra
