#include "core/compile/lower/normalisation.hpp"

#include "core/compile/lower/reductions.hpp"
#include "core/compile/lower/signs.hpp"
#include "core/compile/lower/tables.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace lutra::lowering {
namespace {

/// Variances span many octaves.
constexpr int varianceTableSize = 4096;
/// Of values that have been scaled to unit size.
constexpr int normalisedBits = 18;

/// 1 / sqrt(squares + epsilon), for any size of the input.
ValueId inverseRoot(const LayerContext& context, ValueId squares, double epsilon) {
    ProgramBuilder& builder = context.builder();
    if (!builder.isExact()) {
        // An epsilon far below the squares' step would only widen the sum.
        epsilon = std::max(epsilon, builder.typeOf(squares).step());
    }
    constexpr int epsilonBits = 10;
    const ValueId guarded =
        builder.apply(Op::Add, {squares, context.number(epsilon, epsilonBits)}, {.role = "variance"});
    const TableRequest request = tableRequest(context, TableFunction::InverseSqrt, guarded, {}, varianceTableSize);
    return logarithmicTable(context, request, std::max(epsilon, DBL_MIN), DBL_MAX);
}

Typing normalisedTyping(int integerBits) {
    return Typing::given("normalised value", {normalisedBits, integerBits, true, Rounding::Rnd, Overflow::Sat});
}

ValueId standardise(const LayerContext& context, const layers::LayerNorm& norm, ValueId x) {
    ProgramBuilder& builder = context.builder();
    const Typing accumulator = context.accumulator();
    ValueId deviation = x;
    if (norm.subtractsMean) {
        const ValueId mean = reduceAxes(builder, ReduceOp::Mean, x, norm.axes, accumulator, {.role = "mean"});
        deviation = builder.apply(Op::Subtract, {x, mean}, {.role = "deviation"});
    }
    const ValueId square = builder.apply(Op::Multiply, {deviation, deviation});
    const ValueId variance = reduceAxes(builder, ReduceOp::Mean, square, norm.axes, accumulator, {.role = "variance"});
    // No standardised value exceeds the root of their number.
    const int integerBits = ceilLog2(extentOf(builder.shapeOf(x), norm.axes)) / 2 + 2;
    return builder.apply(Op::Multiply, {deviation, inverseRoot(context, variance, norm.epsilon)},
                         normalisedTyping(integerBits));
}

/// Every step is cast to the accumulator's type, and the table ends at a variance of 1.
ValueId standardiseAsHls4ml(const LayerContext& context, const layers::LayerNorm& norm, ValueId input) {
    ProgramBuilder& builder = context.builder();
    const Typing accumulator = context.accumulator().orElse({32, 12});
    const ValueId share = builder.constant(Tensor::scalar(1.0 / extentOf(builder.shapeOf(input), norm.axes)),
                                           Typing::given("constant", *accumulator.type()));
    const auto meanOf = [&](ValueId terms, const char* role) {
        const ValueId sum = reduceAxes(builder, ReduceOp::Sum, terms, norm.axes, accumulator);
        return builder.apply(Op::Multiply, {sum, share}, accumulator.as(role));
    };
    const ValueId x = builder.apply(Op::Cast, {input}, accumulator.as("input"));
    const ValueId deviation = builder.apply(Op::Subtract, {x, meanOf(x, "mean")}, accumulator.as("deviation"));
    const ValueId variance =
        meanOf(builder.apply(Op::Multiply, {deviation, deviation}, accumulator.as("square")), "variance");
    // The entries include epsilon, so this one is cast to zero: it is here for the run in float.
    const ValueId epsilon = builder.constant(Tensor::scalar(norm.epsilon), Typing::given("constant", {1, 1, false}));
    const TableRequest request = tableRequest(context, TableFunction::InverseSqrt,
                                              builder.apply(Op::Add, {variance, epsilon}), {}, varianceTableSize);
    const ValueId inverse = hls4mlVarianceTable(context, request, context.integer("table_range", 0), norm.epsilon);
    return builder.apply(Op::Multiply, {deviation, inverse});
}

/// Takes out of a bias the entries that hide scores from a softmax, and returns them. They are so far below the
/// scores that a type which held both would have no bits left for the scores.
std::optional<Tensor> takeMask(const LayerContext& context, Weights& bias) {
    if (context.builder().isExact() || bias.trained || context.layer().kind == "BatchNormalization" ||
        std::ranges::min(bias.values.values()) > maskedScore) {
        return std::nullopt;
    }
    const std::vector<LayerId>& readers = context.traits().consumersOf(context.id());
    const auto isSoftmax = [&](LayerId id) {
        const Layer& reader = context.model().layers[id];
        return std::holds_alternative<layers::Identity>(reader.operation) &&
               reader.activation.function == Function::Softmax;
    };
    if (readers.empty() || !std::ranges::all_of(readers, isSoftmax)) {
        return std::nullopt;
    }
    std::vector<double> mask;
    std::vector<double> rest;
    for (const double value : bias.values.values()) {
        mask.push_back(value <= maskedScore ? std::round(value) : 0);
        rest.push_back(value - mask.back());
    }
    bias.values = Tensor(bias.values.shape(), std::move(rest));
    return Tensor(bias.values.shape(), std::move(mask));
}

/// scaleAndShift, if its result ends in a sign and has faint channels.
std::optional<ValueId> scaledForSigns(const LayerContext& context, ValueId input, const Weights& scale,
                                      const std::optional<Weights>& bias) {
    if (!context.traits().feedsSign(context.id())) {
        return std::nullopt;
    }
    constexpr int factorBits = 19;
    const Shape shape = broadcastShape(scale.values.shape(), bias ? bias->values.shape() : Shape());
    const auto spread = [&](const Weights& weights) {
        return rearranged(weights, [&](const Tensor& values) { return values.broadcastTo(shape); });
    };
    const SignedSum sum{
        spread(scale), bias ? std::optional(spread(*bias)) : std::nullopt, elementCount(shape), "scale", "scale",
        factorBits};
    const std::optional<SumConstants> constants = constantsKeepingSigns(context, sum, input);
    if (!constants) {
        return std::nullopt;
    }
    ProgramBuilder& builder = context.builder();
    Typing result = context.result();
    result.widthLimit = maxWidth;
    const ValueId scaled =
        builder.apply(Op::Multiply, {input, constants->factors}, bias ? Typing{.role = "product"} : result);
    return bias ? builder.apply(Op::Add, {scaled, constants->bias}, result) : scaled;
}

/// Says so if the design asks for a fold that the layer's neighbours do not allow.
bool isFoldedAsAsked(const LayerContext& context) {
    const LayerId id = context.id();
    const bool canFold = context.traits().foldTarget(id) != noLayer || context.traits().nextFoldTarget(id) != noLayer;
    const std::string asked = canFold || context.isSet(knobs::fold) ? context.choice(knobs::fold, "no") : "no";
    if (context.isFolded(id) || context.isFoldedIntoNext(id)) {
        return true;
    }
    if (asked == "yes") {
        context.notice(fmt::format("not folded: that needs a dense or convolutional layer just before it, without an "
                                   "activation, a quantiser or another reader{}",
                                   canFold ? "; fold=next merges it into the layer after it" : ""));
    } else if (asked == "next") {
        context.notice("not folded: that needs a dense or convolutional layer as its only reader, without padding or "
                       "a quantiser");
    }
    return false;
}

} // namespace

ValueId scaleAndShift(const LayerContext& context, ValueId input, const std::optional<Weights>& scale,
                      const std::optional<Weights>& bias, ValueId growsFrom) {
    ProgramBuilder& builder = context.builder();
    if (const std::optional<ValueId> signs = scale ? scaledForSigns(context, input, *scale, bias) : std::nullopt) {
        return *signs;
    }
    const ValueId factor = scale ? context.weights(*scale, "scale", "scale") : noValue;
    const FixedType source = builder.typeOf(growsFrom == noValue ? input : growsFrom);
    const FixedType product = scale ? growth::ofProducts(source, builder.typeOf(factor)) : source;
    if (!bias) {
        const Typing result = context.grown(context.result(), product);
        return scale ? builder.apply(Op::Multiply, {input, factor}, result) : builder.apply(Op::Cast, {input}, result);
    }
    const ValueId offset =
        context.weights(*bias, knobs::bias, "bias", std::max(product.fraction(), finestBiasFraction));
    const ValueId scaled = scale ? builder.apply(Op::Multiply, {input, factor}, {.role = "product"}) : input;
    return builder.apply(Op::Add, {scaled, offset},
                         context.grown(context.result(), growth::ofSum(product, builder.typeOf(offset))));
}

ValueId toUnitLength(const LayerContext& context, ValueId input, const std::vector<int>& axes) {
    constexpr double epsilon = 1e-12;
    ProgramBuilder& builder = context.builder();
    const ValueId squares = reduceAxes(builder, ReduceOp::Sum, builder.apply(Op::Multiply, {input, input}), axes);
    return builder.apply(Op::Multiply, {input, inverseRoot(context, squares, epsilon)}, normalisedTyping(2));
}

View lowerAffine(const LayerContext& context, const layers::Affine& affine, const View& input) {
    ProgramBuilder& builder = context.builder();
    if (isFoldedAsAsked(context)) {
        return input;
    }
    const std::vector<int> axes = input.storageAxes();
    const ValueId stored = input.storedAs(builder, axes);
    Weights bias = arrangedFor(affine.bias, axes);
    const std::optional<Tensor> mask = takeMask(context, bias);
    ValueId result = scaleAndShift(context, stored, arrangedFor(affine.scale, axes), bias);
    if (mask) {
        constexpr int maskBits = 32;
        result = builder.apply(Op::Add, {result, context.fixedNumbers(*mask, maskBits)}, {.role = "masked scores"});
    }
    return View::restored(builder, result, axes);
}

View lowerLayerNorm(const LayerContext& context, const layers::LayerNorm& norm, const View& input) {
    ProgramBuilder& builder = context.builder();
    const ValueId x = input.stored(builder);
    const bool asHls4ml = norm.subtractsMean && context.choice(knobs::tableForm, "covering") == "hls4ml";
    const ValueId standard = asHls4ml ? standardiseAsHls4ml(context, norm, x) : standardise(context, norm, x);
    return {builder, scaleAndShift(context, standard, norm.gamma, norm.beta, asHls4ml ? x : noValue)};
}

} // namespace lutra::lowering
