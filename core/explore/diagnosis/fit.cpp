#include "core/explore/diagnosis/fit.hpp"

#include "core/explore/diagnosis/table_fit.hpp"
#include "core/model/model.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

/// Clipping errs the same way every time, and on the values that matter most, so it counts for more than noise.
constexpr double clipPenalty = 4;
/// How far beyond the largest value seen one on other data is assumed to lie.
constexpr double unseenFactor = 1.5;
/// With fewer values than this, that none was negative may be chance.
constexpr std::uint64_t enoughToTrustSign = 1000;
/// From this width on, logits can spare the integer bits that let a softmax take hls4ml's form.
constexpr int wideEnoughForStableSoftmax = 14;
constexpr int stableSoftmaxIntegerBits = 4;

void requireWidth(int width) {
    if (width < leastFitBits || width > mostFitBits) {
        fail("a fit takes from {} to {} bits, not {}", leastFitBits, mostFitBits, width);
    }
}

bool needsSign(const Demand& demand) {
    return demand.values.low() < 0 || (demand.lowest < 0 && demand.values.count() < enoughToTrustSign);
}

/// The summed squared error on the values seen, and on one more that lies beyond them.
double lossOf(const Demand& demand, const FixedType& type) {
    const Distribution& values = demand.values;
    const CastError error = expectedError(values, type);
    const bool exact = demand.exactFraction && *demand.exactFraction <= type.fraction();
    const double unseen = std::max({std::min(values.high() * unseenFactor, demand.highest) - type.highest(),
                                    type.lowest() - std::max(values.low() * unseenFactor, demand.lowest), 0.0});
    const double perValue =
        (exact ? 0 : error.rounding * error.rounding) + clipPenalty * error.overflow * error.overflow;
    return perValue * static_cast<double>(values.count()) + unseen * unseen;
}

/// Truncates, as the lookup itself does, so that the same row is read as in float.
FixedType indexType(const Demand& demand, int width) {
    const bool isSigned = demand.values.low() < 0;
    const double largest = std::max(demand.values.high(), demand.rows - 1.0);
    const int integer = std::clamp(typeCovering(demand.values.low(), largest, 64, isSigned).integer, 1, 64);
    const bool whole = demand.exactFraction && *demand.exactFraction <= 0;
    return {whole ? integer : std::max(width, integer), integer, isSigned, Rounding::Trn, Overflow::Sat};
}

bool isReplacedByFit(const Design::Key& key, const Setting& value) {
    const Knob& knob = knobOf(key.knob);
    // These change what is computed, not how finely.
    const bool changesMeaning = knob.name == knobs::fold || value == Setting("argmax") || value == Setting("skip");
    return knob.affects == Knob::Affects::Numbers && !changesMeaning && !knob.modelWide && knob.name != knobs::port;
}

} // namespace

Design withoutPrecision(Design design) {
    design.unsettle();
    for (const auto& [key, value] : std::map(design.entries())) {
        if (isReplacedByFit(key, value)) {
            design.erase(key.scope, key.knob);
        }
    }
    return design;
}

std::optional<FixedType> integerTypeFor(double low, double high) {
    FixedType type = typeCovering(low, high, 2 * mostFitBits, low < 0);
    type.width = type.integer;
    return type.width <= mostFitBits ? std::optional(type) : std::nullopt;
}

std::optional<FixedType> wholeNumberType(const Demand& demand) {
    const bool whole = demand.isInput && demand.exactFraction.value_or(1) <= 0;
    return whole ? integerTypeFor(demand.values.low(), demand.values.high()) : std::nullopt;
}

FixedType fittedType(const Demand& demand, int width) {
    if (demand.rows > 0) {
        return indexType(demand, width);
    }
    if (const std::optional<FixedType> whole = wholeNumberType(demand);
        whole && whole->width <= width && demand.values.count() >= enoughToTrustSign) {
        return *whole;
    }
    const FixedType covering = typeCovering(demand.values.low(), demand.values.high(), width, needsSign(demand));
    // An output may lose its very top, as a probability of exactly 1 does, but no more.
    const bool nearlyFitsBelow = demand.values.largestMagnitude() <= 0.505 * covering.highest() + covering.step();
    const int fewest = covering.integer - (demand.isOutput ? static_cast<int>(nearlyFitsBelow) : width);
    FixedType best = covering;
    double least = lossOf(demand, best);
    FixedType type = covering;
    for (type.integer = fewest; type.integer <= std::min(covering.integer + 1, maxIntegerBits); ++type.integer) {
        if (const double loss = lossOf(demand, type); loss < least) {
            least = loss;
            best = type;
        }
    }
    if (demand.feedsSoftmax && width >= wideEnoughForStableSoftmax) {
        best.integer = std::max(best.integer, stableSoftmaxIntegerBits);
    }
    return best;
}

Design fitDesign(const Model& model, const Design& design, const Ranges& ranges, const FitOptions& options) {
    requireWidth(options.weightBits);
    requireWidth(options.valueBits);
    Design fitted = withoutPrecision(design);
    // The settled types stay behind the fitted ones, for when the user resets one. Tables are fitted afresh.
    for (const auto& [key, value] : design.settled()) {
        if (std::holds_alternative<FixedType>(value)) {
            fitted.settle(key.scope, key.knob, value);
        }
    }
    for (const auto& [type, demand] : ranges.demands) {
        const bool holdsWeights = knobOf(type.knob).holds == Knob::Holds::Weights;
        fitted.set(Scope::layer(model.layers[type.layer].name), type.knob,
                   fittedType(demand, holdsWeights ? options.weightBits : options.valueBits));
    }
    return withFittedTables(model, fitted.withLocksOf(design, model), ranges, options.valueBits)
        .withLocksOf(design, model);
}

} // namespace lutra
