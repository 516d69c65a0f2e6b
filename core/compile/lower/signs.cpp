#include "core/compile/lower/signs.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::lowering {
namespace {

/// A channel is faint if it lies more than this many octaves below the strongest.
constexpr int faintOctaves = 6;
/// A channel that lies lower still is raised to here, which changes no sign and does not show beside the others.
constexpr int raisedOctaves = 12;

std::vector<double> channelPeaks(const Tensor& values, int channels) {
    std::vector<double> peaks(channels);
    for (int i = 0; i < values.size(); ++i) {
        peaks[i % channels] = std::max(peaks[i % channels], std::abs(values[i]));
    }
    return peaks;
}

ValueId raisedConstant(const LayerContext& context, const Weights& weights, const char* knob, const char* role,
                       const std::vector<int>& raises, int fraction) {
    if (weights.trained) {
        return context.weights(weights, knob, role);
    }
    constexpr int widest = 56;
    std::vector<double> values;
    for (int i = 0; i < weights.values.size(); ++i) {
        values.push_back(std::ldexp(weights.values[i], raises[i % raises.size()]));
    }
    const auto [low, high] = std::ranges::minmax(values);
    FixedType type = typeCovering(low, high, widest, true);
    type.width = std::clamp(type.integer + fraction, 2, widest);
    // The value names no knob, so that fitting, which sees magnitudes and not signs, leaves it as it is.
    const Typing typing = context.typing(knob, role);
    context.builder().record({.knob = typing.knob, .value = type, .origin = typing.setting.origin, .automatic = true});
    return context.builder().constant({weights.values.shape(), std::move(values)}, Typing::given(typing.role, type));
}

} // namespace

std::optional<SumConstants> constantsKeepingSigns(const LayerContext& context, const SignedSum& sum, ValueId input) {
    const LayerId folded = context.traits().foldSource(context.id());
    if (context.builder().isExact() || !context.traits().feedsSign(context.isFolded(folded) ? folded : context.id()) ||
        context.isSet(sum.knob) || context.isSet(knobs::bias)) {
        return std::nullopt;
    }
    const Weights factors = sum.factors.withScaleApplied();
    const Weights bias = sum.bias.value_or(Weights()).withScaleApplied();
    const std::vector<double> factorPeaks = channelPeaks(factors.values, sum.channels);
    const std::vector<double> biasPeaks = channelPeaks(bias.values, sum.channels);
    const double strongestFactor = std::ranges::max(factorPeaks);
    if (strongestFactor == 0 || (factors.trained && (!sum.bias || bias.trained))) {
        return std::nullopt;
    }
    const double smallProduct = std::ldexp(strongestFactor, std::min(context.builder().typeOf(input).integer, 0));
    const double strongestBias = std::max(std::ranges::max(biasPeaks), smallProduct);

    std::vector<int> raises(sum.channels);
    int octaves = 0;
    for (int channel = 0; channel < sum.channels; ++channel) {
        const double strength = std::max(factorPeaks[channel] / strongestFactor, biasPeaks[channel] / strongestBias);
        const int below = strength > 0 ? -std::ilogb(strength) : 0;
        const bool isTrained =
            (factors.trained && factorPeaks[channel] > 0) || (bias.trained && biasPeaks[channel] > 0);
        raises[channel] = isTrained ? 0 : std::max(below - raisedOctaves, 0);
        octaves = std::max(octaves, below - raises[channel]);
    }
    if (octaves <= faintOctaves) {
        return std::nullopt;
    }
    constexpr int biasBits = 19;
    SumConstants constants{
        raisedConstant(context, factors, sum.knob, sum.role, raises, sum.bits + octaves - std::ilogb(strongestFactor))};
    if (sum.bias) {
        constants.bias =
            raisedConstant(context, bias, knobs::bias, "bias", raises, biasBits + octaves - std::ilogb(smallProduct));
    }
    return constants;
}

} // namespace lutra::lowering
