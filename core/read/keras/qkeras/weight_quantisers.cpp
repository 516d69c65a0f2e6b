#include "core/read/keras/qkeras/weight_quantisers.hpp"

#include "core/base/error.hpp"
#include "core/base/number/cast.hpp"
#include "core/base/one_of.hpp"
#include "core/base/utility.hpp"
#include "core/model/functions.hpp"
#include "core/read/keras/qkeras/value_quantisers.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>

namespace lutra::keras {
namespace {

/// Powers of two that span more bits than this are left to the design's own type.
constexpr int widestExactType = 40;
constexpr int scaleRefinements = 5;

Tensor mapped(const Tensor& tensor, const std::function<double(double)>& function) {
    std::vector<double> values(tensor.size());
    std::ranges::transform(tensor.values(), values.begin(), function);
    return {tensor.shape(), std::move(values)};
}

double applyQuantiser(const Quantiser& quantiser, double x) {
    const auto onGrid = [x](const GridQuantiser& grid) {
        const double rounded = toReal(castReal(x, grid.type), grid.type.fraction());
        return std::clamp(rounded, grid.low.value_or(-HUGE_VAL), grid.high.value_or(HUGE_VAL));
    };
    const auto onSteps = [x](const StepQuantiser& steps) {
        const auto isPassed = [x](const StepQuantiser::Edge& edge) {
            return edge.inclusive ? x >= edge.at : x > edge.at;
        };
        return steps.levels[std::ranges::partition_point(steps.edges, isPassed) - steps.edges.begin()];
    };
    const auto onEach = [](const OneOf<ElementTypes, AffineQuantiser, RoundingQuantiser> auto&) -> double {
        throw std::logic_error("QKeras has one type a tensor");
    };
    return std::visit(Overloaded{onGrid, onSteps, onEach}, quantiser);
}

std::optional<FixedType> trainedType(const QuantiserSpec& spec, const Tensor& values, const FixedType* grid) {
    if (grid != nullptr) {
        return FixedType{grid->width, grid->integer, grid->isSigned};
    }
    if (spec.isTernary() || (spec.isBinary() && !spec.flag("use_01"))) {
        return FixedType{2, 2};
    }
    return exactTypeOf(values, widestExactType);
}

/// With an alpha that is a number or a list.
Weights withGivenScale(const Tensor& weights, QuantiserSpec spec) {
    std::optional<Tensor> scale;
    if (spec.hasAlpha() && spec.numbers.contains("alpha")) {
        scale = spec.numbers.extract("alpha").mapped().broadcastTo(weights.shape());
    }
    std::vector<double> inputs(weights.values().begin(), weights.values().end());
    // Only quantized_linear divides by alpha before it rounds.
    for (int i = 0; scale && spec.name == "quantized_linear" && i < weights.size(); ++i) {
        inputs[i] = (*scale)[i] == 0 ? 0 : static_cast<float>(inputs[i] / (*scale)[i]);
    }
    const Activation rule = activationOf(spec);
    if (rule.function == Function::HardSwish) {
        fail("{} is not supported on weights", rule.name);
    }
    const Tensor values = mapped(Tensor(weights.shape(), std::move(inputs)), [&](double x) {
        return applyQuantiser(*rule.quantiser, static_cast<float>(evaluate(rule, x)));
    });
    const auto* grid = std::get_if<GridQuantiser>(&*rule.quantiser);
    return {values, trainedType(spec, values, grid != nullptr ? &grid->type : nullptr), scale};
}

float nearestPowerOfTwo(float scale) {
    return std::exp2(std::nearbyint(std::log(scale + qkerasEpsilon) / std::log(2.0F)));
}

float signOf(float x) {
    return x == 0 ? 0 : std::copysign(1.0F, x);
}

/// Fits one scale for each channel to a tensor, such that tensor = codes * scale as nearly as can be.
class ScaleFit {
public:
    /// Gives the code of a value at a scale.
    using Coder = std::function<float(float, float)>;

    ScaleFit(const Tensor& weights, const QuantiserSpec& spec)
        : x_(weights.values().begin(), weights.values().end()), codes_(x_.size()), scales_(x_.size()),
          shape_(weights.shape()), isPowerOfTwo_(spec.words.at("alpha") == "auto_po2") {
        const int axis = spec.integer("scale_axis", weights.rank() - 1, -1, weights.rank() - 1);
        Shape channels(shape_.size(), 1);
        if (axis >= 0) {
            channels[axis] = shape_[axis];
        }
        channels_.resize(elementCount(channels));
        const std::vector<int> channelOf = broadcastSources(channels, shape_);
        for (int i = 0; i < weights.size(); ++i) {
            channels_[channelOf[i]].push_back(i);
        }
    }

    bool isPowerOfTwo() const { return isPowerOfTwo_; }
    void setScales(const Tensor& scales) { std::ranges::copy(scales.broadcastTo(shape_).values(), scales_.begin()); }

    /// Starts from the greatest value of `measure` in each channel, or in the whole of a vector.
    void start(const std::function<float(float)>& measure) {
        std::vector<float> measures(x_.size());
        std::ranges::transform(x_, measures.begin(), measure);
        const float overall = std::ranges::max(measures);
        for (const std::vector<int>& channel : channels_) {
            const float greatest = measures[std::ranges::max(channel, {}, [&](int i) { return measures[i]; })];
            assign(channel, shape_.size() > 1 ? greatest : overall);
        }
    }

    void encode(const Coder& coder) { std::ranges::transform(x_, scales_, codes_.begin(), coder); }

    /// Encodes, and then takes the scale of least squared error for those codes.
    void refine(const Coder& coder) {
        encode(coder);
        for (const std::vector<int>& channel : channels_) {
            double correlation = 0;
            double energy = 0;
            for (const int i : channel) {
                correlation += x_[i] * codes_[i];
                energy += codes_[i] * codes_[i];
            }
            const double count = sizeOf(channel);
            assign(channel,
                   static_cast<float>(correlation / count) / (static_cast<float>(energy / count) + qkerasEpsilon));
        }
    }

    Tensor codes(double step) const { return toTensor(codes_, step); }
    Tensor scales(double factor) const { return toTensor(scales_, factor); }

private:
    void assign(const std::vector<int>& channel, float scale) {
        const float chosen = isPowerOfTwo_ ? nearestPowerOfTwo(scale) : scale;
        for (const int i : channel) {
            scales_[i] = chosen;
        }
    }

    Tensor toTensor(const std::vector<float>& values, double factor) const {
        return mapped(Tensor(shape_, {values.begin(), values.end()}), [factor](double v) { return v * factor; });
    }

    std::vector<float> x_;
    std::vector<float> codes_;
    std::vector<float> scales_;
    Shape shape_;
    bool isPowerOfTwo_;
    /// The elements of each channel.
    std::vector<std::vector<int>> channels_;
};

void refineAndEncode(ScaleFit& fit, const ScaleFit::Coder& coder) {
    for (int i = 0; fit.isPowerOfTwo() && i < scaleRefinements; ++i) {
        fit.refine(coder);
    }
    fit.encode(coder);
}

/// The codes are symmetric and signed, whatever `symmetric` and `keep_negative` say.
Weights fittedBits(const Tensor& weights, const QuantiserSpec& spec) {
    if (spec.bits() < 2) {
        fail("quantized_bits needs two bits or more to fit its scale; use binary");
    }
    const FixedType type{spec.bits(), gridTypeOf(spec).integer};
    const auto most = static_cast<float>(type.maxCode());
    const double range = std::ldexp(1.0, spec.integerBits());
    const auto coder = [most](float x, float scale) {
        const float magnitude = std::floor(std::abs(x) / scale + 0.5F);
        return signOf(x) * (magnitude < most ? magnitude : most);
    };
    ScaleFit fit(mapped(weights, [range](double x) { return x / range; }), spec);
    if (const auto frozen = spec.numbers.find("post_training_scale"); frozen != spec.numbers.end()) {
        fit.setScales(mapped(frozen->second, [&](double scale) { return scale * type.step() / range; }));
        fit.encode(coder);
    } else {
        fit.start([most](float x) { return std::abs(x) / most; });
        refineAndEncode(fit, coder);
    }
    return {fit.codes(type.step()), type, fit.scales(range / type.step())};
}

Weights fittedLinear(const Tensor& weights, const QuantiserSpec& spec) {
    const FixedType type = gridTypeOf(spec);
    if ((type.width == 1 && type.isSigned) || weights.rank() < 2) {
        fail("quantized_linear can fit its scale only to a kernel, and with two bits or more");
    }
    const auto least = static_cast<float>(type.minCode());
    const auto most = static_cast<float>(type.maxCode());
    ScaleFit fit(weights, spec);
    fit.start([&](float x) { return std::max((type.isSigned ? 2 * std::abs(x) : x) / (most - least), qkerasEpsilon); });
    refineAndEncode(fit, [&](float x, float scale) { return std::nearbyint(std::clamp(x / scale, least, most)); });
    const Tensor values = fit.codes(type.step());
    return {values, trainedType(spec, values, &type), fit.scales(1 / type.step())};
}

Weights fittedSigns(const Tensor& weights, const QuantiserSpec& spec) {
    ScaleFit fit(weights, spec);
    if (spec.isBinary()) {
        const float negative = spec.flag("use_01") ? 0.0F : -1.0F;
        fit.refine([negative](float x, float) { return x >= 0 ? 1 : negative; });
    } else {
        fit.start([](float x) { return 2 * std::abs(x) / 3; });
        for (int i = 0; i < spec.integer("number_of_unrolls", scaleRefinements, 1, 100); ++i) {
            fit.refine([](float x, float scale) { return std::abs(x / scale) > 0.5F ? signOf(x) : 0; });
        }
    }
    const Tensor values = fit.codes(1);
    return {values, trainedType(spec, values, nullptr), fit.scales(1)};
}

/// The same factors without the axes along which they do not change, as far as broadcasting allows.
Tensor compacted(Tensor scale) {
    for (int axis = 0; axis < scale.rank(); ++axis) {
        const Tensor first = scale.sliced(axis, 0, 1);
        if (std::ranges::equal(first.broadcastTo(scale.shape()).values(), scale.values())) {
            scale = first;
        }
    }
    const Shape& shape = scale.shape();
    return scale.reshaped({std::ranges::find_if(shape, [](int extent) { return extent != 1; }), shape.end()});
}

/// Makes the scale as small as can be. A single power of two goes into the type, where it costs nothing.
Weights simplified(Weights weights) {
    if (!weights.scale) {
        return weights;
    }
    weights.scale = compacted(*weights.scale);
    const double factor = (*weights.scale)[0];
    if (weights.scale->size() > 1 || factor <= 0 || std::ldexp(1.0, std::ilogb(factor)) != factor) {
        return weights;
    }
    if (weights.trained) {
        weights.trained->integer += std::ilogb(factor);
    }
    return {mapped(weights.values, [factor](double value) { return value * factor; }), weights.trained};
}

Weights quantised(const Tensor& weights, const QuantiserSpec& spec) {
    if (!std::ranges::all_of(weights.values(), [](double v) { return std::isfinite(static_cast<float>(v)); })) {
        fail("the weights that {} is applied to hold NaN or infinity", spec.name);
    }
    if (!spec.fitsScale() || !spec.hasAlpha()) {
        return withGivenScale(weights, spec);
    }
    if (spec.isBinary() || spec.isTernary()) {
        return fittedSigns(weights, spec);
    }
    return spec.name == "quantized_bits" ? fittedBits(weights, spec) : fittedLinear(weights, spec);
}

QuantiserSpec readKernelQuantiser(const Value& quantiser) {
    QuantiserSpec spec = readQuantiser(quantiser);
    if (spec.hasAlpha() && !spec.fitsScale() && !spec.numbers.contains("alpha")) {
        spec.words["alpha"] = "auto_po2";
        spec.numbers["symmetric"] = Tensor::scalar(1);
    }
    return spec;
}

} // namespace

Weights quantisedKernel(const Tensor& kernel, const Value& quantiser) {
    return quantiser.isNull() ? Weights{kernel} : simplified(quantised(kernel, readKernelQuantiser(quantiser)));
}

Weights quantisedKernelBesideScale(const Tensor& kernel, const Value& quantiser) {
    if (quantiser.isNull()) {
        return {kernel};
    }
    const QuantiserSpec spec = readKernelQuantiser(quantiser);
    Weights weights = quantised(kernel, spec);
    if (!weights.scale) {
        return weights;
    }
    weights.scale = compacted(*weights.scale);
    if (weights.scale->size() == 1 && spec.fitsScale()) {
        weights.scale = weights.scale->broadcastTo({kernel.shape().back()});
    } else if (weights.scale->size() == 1 && (*weights.scale)[0] == 1) {
        weights.scale.reset();
    }
    return weights;
}

Weights quantisedConstant(const Tensor& constant, const Value& quantiser) {
    return quantiser.isNull() ? Weights{constant}
                              : simplified(quantised(constant, readQuantiser(quantiser))).withScaleApplied();
}

Weights rearranged(const Weights& weights, const std::vector<int>& axes, const Shape& shape) {
    Weights result{weights.values.transposed(axes).reshaped(shape), weights.trained};
    if (weights.scale) {
        result.scale = compacted(weights.scale->broadcastTo(weights.values.shape()).transposed(axes).reshaped(shape));
    }
    return result;
}

} // namespace lutra::keras
