#pragma once

#include "core/model/learned.hpp"
#include "core/model/weights.hpp"

#include <string_view>
#include <variant>

namespace lutra {

enum class Function {
    Linear,
    /// x > threshold ? min(x, ceiling) : slope * (x - threshold). Covers leaky, thresholded and capped forms.
    Relu,
    /// x > 0 ? x : slopes * x
    Prelu,
    /// x >= 0 ? x : alpha * (exp(x) - 1)
    Elu,
    /// gain * (x >= 0 ? x : alpha * (exp(x) - 1))
    Selu,
    /// clamp(slope * x + offset, floor, ceiling), either bound being optional: hard_sigmoid, hard_tanh, Clip.
    Clamp,
    /// x * clamp(x / 6 + 1 / 2, 0, 1)
    HardSwish,
    Sigmoid,
    Tanh,
    Softplus,
    Softsign,
    Swish,
    Gelu,
    /// The approximation of gelu by tanh.
    GeluTanh,
    Mish,
    Exp,
    Log,
    Sqrt,
    Reciprocal,
    Erf,
    Abs,
    LogSigmoid,
    /// (x + sqrt(x * x + 4)) / 2
    Squareplus,
    /// Relu, with a parabola from -1 to 1.
    SparsePlus,
    /// |x| > threshold ? x : 0
    HardShrink,
    /// x - clamp(x, -threshold, threshold)
    SoftShrink,
    /// x - tanh(x)
    TanhShrink,
    /// The nearest point whose entries are not negative and add up to 1.
    Sparsemax,
    Softmax,
    LogSoftmax,
};

/// Far enough below any score for its exponential to be zero in float.
inline constexpr double maskedScore = -1e4;

/// y = (clamp(type(x / scale + zeroPoint), low, high) - zeroPoint) * scale.
/// A single scale that is a power of two belongs in the type's fraction, where it costs nothing.
struct GridQuantiser {
    FixedType type;
    /// Bounds on the type's grid, where they are tighter than the type's own.
    std::optional<double> low;
    std::optional<double> high;
    /// Both are broadcast against the input.
    std::optional<Tensor> scale;
    std::optional<Tensor> zeroPoint;
    /// An upper bound that lies off the grid, and so acts last. Only without a scale and a zero point.
    std::optional<double> cap;
};

/// A staircase for binary, ternary and power-of-two activations: y = levels[the number of edges that x has passed].
struct StepQuantiser {
    struct Edge {
        double at = 0;
        /// Whether x = at counts as having passed.
        bool inclusive = true;
        /// In place of `at`, where it differs between channels; broadcast against the input.
        std::optional<Tensor> each;
    };
    /// Ascending; one fewer than the levels.
    std::vector<Edge> edges;
    std::vector<double> levels;

    /// One of three levels, for a number that is below, at or above a pivot.
    static StepQuantiser around(double pivot, double below, double at, double above);
};

/// A quantiser of values that the model was trained with. It acts in float too.
/// ElementTypes cast each element to its own type, and are broadcast against the input.
using Quantiser = std::variant<GridQuantiser, StepQuantiser, ElementTypes, AffineQuantiser, RoundingQuantiser>;

/// A function and then, optionally, a trained quantiser.
struct Activation {
    Function function = Function::Linear;
    /// The model file's word for it, such as "relu6" or "quantized_relu"; hls4ml names layers after it.
    std::string name = "linear";
    double slope = 0;
    double offset = 0;
    double threshold = 0;
    std::optional<double> floor;
    std::optional<double> ceiling;
    double alpha = 1;
    double gain = 1;
    /// Prelu's, broadcast against the input.
    std::optional<Weights> slopes;
    /// The axes that a softmax or a sparsemax spans, ascending; none means the last.
    std::vector<int> axes;
    std::optional<Quantiser> quantiser;

    bool isIdentity() const { return function == Function::Linear && !quantiser; }

    bool spansAxes() const {
        return function == Function::Softmax || function == Function::LogSoftmax || function == Function::Sparsemax;
    }

    /// A function with its usual parameters (Selu's constants, a slope of 1 for Clamp) and its usual name.
    static Activation of(Function function);
};

} // namespace lutra
