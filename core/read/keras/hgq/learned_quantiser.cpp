#include "core/read/keras/hgq/learned_quantiser.hpp"

#include "core/base/number/cast.hpp"
#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/read/keras/hgq/widths.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace lutra::keras {
namespace {

std::string within(const std::string& group, const std::string& name) {
    return group.empty() ? name : group + '/' + name;
}

std::string variableOf(const QuantiserSlot& slot, const char* name) {
    return within(slot.group, std::string("quantizer/") + name);
}

std::string typeNameOf(const QuantiserSlot& slot) {
    const Value option = slot.conf["config"]["q_type"];
    std::string name = slot.conf.isNull() ? "dummy" : lowered(option.text());
    if (!listsWord("kif kbi dummy", name)) {
        option.failExpecting("kif, kbi or dummy");
    }
    return name;
}

bool isOfClass(const QuantiserSlot& slot, std::string_view name) {
    return slot.conf["class_name"].text("").ends_with(name);
}

/// These two do not save the options that they imply.
bool isHardFunction(const QuantiserSlot& slot) {
    return isOfClass(slot, "HardTanhConfig") || isOfClass(slot, "HardSigmoidConfig");
}

void checkConf(const QuantiserSlot& slot) {
    if (!slot.conf.isNull() && !isOfClass(slot, "QuantizerConfig") && !isHardFunction(slot)) {
        slot.conf.failExpecting("a QuantizerConfig");
    }
    // Beside those that are read here, the options give starting values, constraints and regularisers.
    constexpr std::string_view known = "q_type round_mode overflow_mode scaler affine is_weight trainable place "
                                       "qnoise_factor homogeneous_axis heterogeneous_axis i_decay_speed "
                                       "k0 b0 i0 f0 bc ic fc br ir fr";
    for (const Value& option : slot.conf["config"].items()) {
        if (option.isSet() && !listsWord(known, option.key())) {
            fail("the quantiser's option {}={} is not supported", option.key(), option.spelling());
        }
    }
}

float finiteFloat(const Value& option, double fallback) {
    const double number = option.real(fallback);
    if (!(std::abs(number) <= FLT_MAX)) {
        option.failExpecting("a finite number");
    }
    return static_cast<float>(number);
}

bool isPowerOfTwo(float number) {
    return number > 0 && number == std::ldexp(1.0F, std::ilogb(number));
}

} // namespace

QuantiserSlot slotOf(const SavedLayer& layer, const std::string& name, const std::string& part,
                     const std::string& prefix) {
    return {within(part, name), layer.options[prefix + name + "_conf"]};
}

void addRoles(WeightRoles& roles, const QuantiserSlot& slot) {
    const std::string type = typeNameOf(slot);
    const Value options = slot.conf["config"];
    const auto add = [&](const char* name, bool learns) {
        roles.push_back({variableOf(slot, name), learns && options["trainable"].flag(true)});
    };
    if (type != "dummy" && !isHardFunction(slot) && lowered(options["overflow_mode"].text()) == "wrap") {
        add(type == "kif" ? "f" : "b", true);
        for (const char* name : {"k", "i", "i_decay_speed"}) {
            add(name, false);
        }
    } else if (type != "dummy") {
        add(type == "kif" ? "i" : "b", true);
        add(type == "kif" ? "f" : "i", true);
        add("k", false);
    }
}

void addCounterRoles(WeightRoles& roles, const SavedLayer& layer, const std::string& part) {
    if (layer.options["enable_ebops"].flag(true)) {
        roles.push_back({within(part, "beta"), false});
        roles.push_back({within(part, "ebops"), false});
    }
}

LearnedQuantiser::LearnedQuantiser(const SavedLayer& layer, const QuantiserSlot& slot, std::optional<int> rank) {
    const bool isDummy = typeNameOf(slot) == "dummy";
    checkConf(slot);
    const Value options = slot.conf["config"];
    scaler_ = finiteFloat(options["scaler"], 1);
    if (std::abs(scaler_) < FLT_MIN) {
        options["scaler"].failExpecting("a number other than 0");
    }
    if (isOfClass(slot, "HardSigmoidConfig")) {
        gain_ = 0.25;
        offset_ = 0.5;
    } else if (const std::vector<Value> affine = options["affine"].items(); affine.size() == 2) {
        gain_ = finiteFloat(affine[0], 1);
        offset_ = finiteFloat(affine[1], 0);
    } else if (!options["affine"].isNull()) {
        options["affine"].failExpecting("a factor and an offset");
    }
    if (!isDummy) {
        readTypes(layer, slot, rank);
    }
}

void LearnedQuantiser::readTypes(const SavedLayer& layer, const QuantiserSlot& slot, std::optional<int> rank) {
    const Value options = slot.conf["config"];
    const bool countsBits = typeNameOf(slot) == "kbi";
    const Rounding rounding = roundingNamed(options["round_mode"]);
    const Overflow overflow = isHardFunction(slot) ? Overflow::Sat : overflowNamed(options["overflow_mode"]);
    onlyRounds_ = overflow == Overflow::Wrap && options["is_weight"].flag() && options["trainable"].flag(true) &&
                  (!countsBits || rounding == Rounding::Rnd);
    const Shape stored = layer.weight(variableOf(slot, "k")).shape();
    shape_ = rank ? withoutBatchAxis(stored, *rank) : stored;
    const auto widths = [&](const char* name) { return wholeWidths(layer.weight(variableOf(slot, name), stored)); };
    const std::vector<int> signs = widths("k");
    const std::vector<int> integers = widths("i");
    const std::vector<int> others = widths(countsBits ? "b" : "f");
    for (int i = 0; i < sizeOf(signs); ++i) {
        if (signs[i] != 0 && signs[i] != 1) {
            fail("the quantiser '{}' has {} sign bits", slot.group, signs[i]);
        }
        const int width = signs[i] + others[i] + (countsBits ? 0 : integers[i]);
        if (width > maxWidth) {
            fail("the quantiser '{}' has {} bits, and the limit is {}", slot.group, width, maxWidth);
        }
        types_.push_back({width, signs[i] + integers[i], signs[i] == 1, rounding, overflow});
    }
}

float LearnedQuantiser::operator()(int index, float x) const {
    // An exponential may have overflowed.
    x = std::clamp(x / scaler_, -FLT_MAX, FLT_MAX);
    if (std::isnan(x)) {
        fail("a value that it quantises is not a number");
    }
    if (onlyRounds_) {
        const FixedType& type = types_[index];
        x = static_cast<float>(toReal(roundReal(x, type.fraction(), type.rounding), type.fraction()));
    } else if (!types_.empty()) {
        const FixedType type = asInHgq(types_[index]);
        x = static_cast<float>(toReal(castReal(x, type), type.fraction()));
    }
    return valueOf(x * scaler_);
}

Weights LearnedQuantiser::applyTo(const Tensor& weights) const {
    if (broadcastShape(shape_, weights.shape()) != weights.shape()) {
        fail("a quantiser's widths of shape {} do not fit its weights, {}", toString(shape_),
             toString(weights.shape()));
    }
    std::vector<double> values;
    for (const int index : broadcastSources(shape_, weights.shape())) {
        values.push_back((*this)(index, static_cast<float>(weights[sizeOf(values)])));
        if (!std::isfinite(values.back())) {
            fail("its weights overflow as they are quantised");
        }
    }
    Weights quantised{{weights.shape(), std::move(values)}};
    if (!types_.empty()) {
        markTrained(quantised);
    }
    return quantised;
}

std::optional<ElementTypes> LearnedQuantiser::types() const {
    if (types_.empty() || onlyRounds_ || !isPowerOfTwo(scaler_)) {
        return std::nullopt;
    }
    std::vector<FixedType> types;
    for (FixedType type : types_) {
        type.integer += std::ilogb(scaler_);
        types.push_back(asInHgq(type));
    }
    return ElementTypes(shape_, std::move(types));
}

std::optional<Quantiser> LearnedQuantiser::forModel() const {
    const bool isAffine = gain_ != 1 || offset_ != 0;
    if (const std::optional<ElementTypes> each = types()) {
        return isAffine ? Quantiser(AffineQuantiser{*each, 1, gain_, offset_}) : Quantiser(*each);
    }
    if (!types_.empty() && !onlyRounds_) {
        std::vector<FixedType> each;
        std::ranges::transform(types_, std::back_inserter(each), asInHgq);
        return AffineQuantiser{{shape_, each}, scaler_, double{scaler_} * gain_, offset_};
    }
    if (isAffine || (scaler_ != 1 && onlyRounds_)) {
        fail("scaler and affine are supported on values only with a kif or kbi quantiser that is not for weights");
    }
    if (onlyRounds_) {
        std::vector<double> fractions;
        std::ranges::transform(types_, std::back_inserter(fractions), &FixedType::fraction);
        return RoundingQuantiser{{shape_, fractions}, types_.front().rounding};
    }
    return std::nullopt;
}

} // namespace lutra::keras
