#include "core/compile/lower/activations.hpp"

#include "core/base/utility.hpp"
#include "core/compile/lower/exact_steps.hpp"
#include "core/compile/lower/staircase.hpp"
#include "core/compile/lower/tables.hpp"
#include "core/model/selu.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace lutra::lowering {
namespace {

/// One elementwise function of one value.
class FunctionLowering {
public:
    FunctionLowering(const LayerContext& context, const Activation& activation, ValueId input, const Typing& result)
        : context_(context), builder_(context.builder()), activation_(activation), x_(input), result_(result) {}

    ValueId lower() const {
        using enum Function;
        switch (activation_.function) {
        case Linear:
            return builder_.apply(Op::Cast, {x_}, result_);
        case Relu:
            return relu();
        case Prelu:
            return prelu();
        case Elu:
        case Selu:
            return exponentialUnit();
        case Clamp:
            return clamp(activation_, result_);
        case HardSwish:
            if (gridAhead() != nullptr) {
                return preciseHardSwish(context_, x_, result_);
            }
            return builder_.apply(
                Op::Multiply, {x_, clamp({.slope = 1.0 / 6, .offset = 0.5, .floor = 0, .ceiling = 1}, {})}, result_);
        case Sigmoid:
            return saturating(TableFunction::Sigmoid, x_, -8, 8, result_);
        case Tanh:
            return saturating(TableFunction::Tanh, x_, -4, 4, result_);
        case Erf:
            return covering(TableFunction::Erf, x_, -4, 4, result_);
        case Softplus:
            return hasHls4mlForm("covering") ? hls4mlTable(TableFunction::Softplus)
                                             : reluPlusTail(TableFunction::SoftplusTail, 8);
        case Softsign:
            return hasHls4mlForm("covering") ? hls4mlTable(TableFunction::Softsign) : odd(TableFunction::Softsign, 0);
        case Swish:
            return reluPlusTail(TableFunction::SwishTail, 16);
        case Gelu:
            return reluPlusTail(TableFunction::GeluTail, 4);
        case GeluTanh:
            return reluPlusTail(TableFunction::GeluTanhTail, 4);
        case Mish:
            return reluPlusTail(TableFunction::MishTail, 16);
        case Exp:
            return exponential();
        case Log:
            return logarithmic(TableFunction::Log, x_, DBL_MIN, result_);
        case Sqrt:
            return logarithmic(TableFunction::Sqrt, x_, 0, result_);
        case Reciprocal:
            return odd(TableFunction::Reciprocal, DBL_MIN);
        case Abs:
            return magnitude(result_);
        case LogSigmoid:
            return builder_.apply(
                Op::Subtract,
                {builder_.apply(Op::Minimum, {x_, zero()}), covering(TableFunction::SoftplusTail, x_, -8, 8, {})},
                result_);
        case Squareplus:
            return squareplus();
        case SparsePlus:
            return sparsePlus();
        case HardShrink:
            return builder_.apply(Op::IfGreater, {magnitude({}), threshold(), x_, zero()}, result_);
        case SoftShrink:
            return builder_.apply(Op::Subtract, {x_, within(threshold())}, result_);
        case TanhShrink:
            return builder_.apply(Op::Subtract, {x_, covering(TableFunction::Tanh, x_, -4, 4, {})}, result_);
        case Sparsemax:
            return applySparsemax(context_, x_, softmaxAxes(), result_);
        case Softmax:
            return applySoftmax(context_, x_, softmaxAxes(), result_);
        case LogSoftmax:
            break;
        }
        return applyLogSoftmax(context_, x_, softmaxAxes(), result_);
    }

private:
    ValueId zero() const { return context_.number(0); }
    ValueId negated(ValueId value) const { return builder_.apply(Op::Subtract, {zero(), value}); }
    ValueId magnitude(const Typing& typing) const { return builder_.apply(Op::Maximum, {x_, negated(x_)}, typing); }

    /// The grid of a trained quantiser that reads the result with no cast in between, or null.
    const GridQuantiser* gridAhead() const {
        if (builder_.isExact() || result_.type()) {
            return nullptr;
        }
        return activation_.quantiser ? gridOf(activation_) : context_.traits().gridAfter(context_.id());
    }

    std::vector<int> softmaxAxes() const {
        const int rank = sizeOf(builder_.shapeOf(x_));
        if (rank == 0) {
            fail("a softmax needs an axis");
        }
        return activation_.axes.empty() ? std::vector{rank - 1} : activation_.axes;
    }

    ValueId parameter(double value, const char* role, const FixedType& grownType) const {
        const Tensor scalar = Tensor::scalar(value);
        const FixedType fitted = exactTypeOf(scalar, 16).value_or(typeCovering(value, value, 16, true));
        const Typing typing = context_.typing("param", role);
        return builder_.constant(scalar, typing.orElse(typing.grows() ? grownType : fitted));
    }

    ValueId relu() const {
        const bool plain = activation_.slope == 0 && activation_.threshold == 0;
        const ValueId capped =
            activation_.ceiling ? builder_.apply(Op::Minimum, {x_, context_.number(*activation_.ceiling)}) : x_;
        if (plain) {
            return builder_.apply(Op::Maximum, {capped, zero()}, result_);
        }
        if (activation_.slope == 0) {
            return builder_.apply(Op::IfGreater, {x_, threshold(), capped, zero()}, result_);
        }
        const ValueId knee = context_.number(activation_.threshold);
        const ValueId below = activation_.threshold == 0 ? x_ : builder_.apply(Op::Subtract, {x_, knee});
        const ValueId slope = parameter(activation_.slope, "slope", growth::ofScalar(activation_.slope));
        return builder_.apply(Op::IfGreater, {x_, knee, capped, builder_.apply(Op::Multiply, {below, slope})}, result_);
    }

    ValueId threshold() const { return parameter(activation_.threshold, "threshold", builder_.typeOf(x_)); }

    /// x, clamped to both sides of zero.
    ValueId within(ValueId bound) const {
        return builder_.apply(Op::Maximum, {builder_.apply(Op::Minimum, {x_, bound}), negated(bound)});
    }

    /// relu(x) + 2 / (sqrt(x * x + 4) + |x|), in which nothing cancels.
    ValueId squareplus() const {
        const ValueId square = builder_.apply(Op::Add, {builder_.apply(Op::Multiply, {x_, x_}), context_.number(4)});
        const ValueId sum = builder_.apply(Op::Add, {logarithmic(TableFunction::Sqrt, square, 4, {}), magnitude({})});
        const ValueId tail =
            builder_.apply(Op::Multiply, {logarithmic(TableFunction::Reciprocal, sum, 1, {}), context_.number(2)});
        return builder_.apply(Op::Add, {builder_.apply(Op::Maximum, {x_, zero()}), tail}, result_);
    }

    ValueId sparsePlus() const {
        const ValueId one = context_.number(1);
        const ValueId half =
            builder_.apply(Op::Multiply, {builder_.apply(Op::Add, {within(one), one}), context_.number(0.5)});
        return builder_.apply(Op::Maximum, {builder_.apply(Op::Multiply, {half, half}), x_}, result_);
    }

    ValueId prelu() const {
        const Typing typing = context_.typing("param", "slopes");
        const ValueId slopes = typing.grows()
                                   ? builder_.constant(activation_.slopes->values, typing.orElse(builder_.typeOf(x_)),
                                                       ProgramBuilder::ConstantCast::AsWeights)
                                   : context_.weights(*activation_.slopes, "param", "slopes");
        return builder_.apply(Op::IfGreater, {x_, zero(), x_, builder_.apply(Op::Multiply, {x_, slopes})}, result_);
    }

    ValueId exponentialUnit() const {
        const auto isClose = [](double a, double b) { return std::abs(a - b) < 1e-6; };
        const bool isSelu = activation_.function == Function::Selu;
        const bool usualSelu = isSelu && isClose(activation_.alpha, seluAlpha) && isClose(activation_.gain, seluGain);
        const ValueId notPositive = builder_.apply(Op::Minimum, {x_, zero()});
        ValueId below =
            saturating(usualSelu ? TableFunction::SeluTail : TableFunction::EluTail, notPositive, -8, 0, {});
        ValueId above = x_;
        if (usualSelu) {
            const ValueId gain = builder_.constant(Tensor::scalar(seluGain), Typing::given("constant", {16, 1, false}));
            above = builder_.apply(Op::Multiply, {x_, gain});
        } else if (isSelu) {
            above = builder_.apply(Op::Multiply, {x_, context_.number(activation_.gain)});
            below = builder_.apply(Op::Multiply, {below, context_.number(activation_.gain * activation_.alpha)});
        } else if (activation_.alpha != 1 || context_.layer().kind == "ELU") {
            below = builder_.apply(Op::Multiply,
                                   {below, parameter(activation_.alpha, "alpha", growth::ofScalar(activation_.alpha))});
        }
        return builder_.apply(Op::IfGreater, {zero(), x_, below, above}, result_);
    }

    /// A floor such as 1e-12 only guards a division. Its exact bits would stretch the reciprocal's table so far that
    /// ordinary entries became zero.
    ValueId floorAt(double floor) const {
        constexpr double leastGuard = 0x1p-20;
        const double least = builder_.isExact() ? 0 : std::min(leastGuard, builder_.typeOf(x_).step());
        return context_.number(floor > 0 ? std::max(floor, least) : floor);
    }

    ValueId clamp(const Activation& line, const Typing& typing) const {
        // Fourteen bits make hard_sigmoid's 0.2 the 13107 / 65536 of hls4ml.
        constexpr int slopeBits = 14;
        std::vector<std::pair<Op, ValueId>> steps;
        if (line.slope != 1) {
            steps.emplace_back(Op::Multiply, context_.number(line.slope, slopeBits));
        }
        if (line.offset != 0) {
            steps.emplace_back(Op::Add, context_.number(line.offset));
        }
        // Exporters write the largest float for a bound that is not there.
        constexpr double unbounded = 1e30;
        if (line.floor.value_or(-unbounded) > -unbounded) {
            steps.emplace_back(Op::Maximum, floorAt(*line.floor));
        }
        if (line.ceiling.value_or(unbounded) < unbounded) {
            steps.emplace_back(Op::Minimum, context_.number(*line.ceiling));
        }
        ValueId value = x_;
        for (const auto& step : steps) {
            value = builder_.apply(step.first, {value, step.second}, &step == &steps.back() ? typing : Typing());
        }
        return steps.empty() ? builder_.apply(Op::Cast, {x_}, typing) : value;
    }

    bool hasHls4mlForm(const char* automatic) const { return context_.choice(knobs::tableForm, automatic) == "hls4ml"; }

    ValueId hls4mlTable(TableFunction function) const {
        return hls4mlActivationTable(context_, tableRequest(context_, function, x_, result_));
    }

    const char* automaticForm(bool hasSteps) const {
        if (hasSteps && !context_.isSet(knobs::tableSize) && !context_.isSet(knobs::table)) {
            return "exact";
        }
        if (context_.traits().hasLearnedWidths()) {
            return "covering";
        }
        // hls4ml's cells are 1/128 wide or more, which does not resolve an input that stays within this.
        constexpr double small = 0.25;
        const Bounds input = builder_.boundsOf(x_);
        return toReal(std::max(-input.codes.low, input.codes.high), input.fraction) <= small ? "covering" : "hls4ml";
    }

    /// A function that is flat beyond the range, which hls4ml's table therefore covers.
    ValueId saturating(TableFunction function, ValueId input, double low, double high, const Typing& typing) const {
        const GridQuantiser* grid = gridAhead();
        const bool hasSteps = grid != nullptr && hasExactSteps(function, *grid);
        const std::string form = context_.choice(knobs::tableForm, automaticForm(hasSteps));
        if (form == "exact" && hasSteps) {
            // A layer of its own shows its results in a trace, where they should be near the function's.
            return exactStepTable(context_, function, input, *grid, activation_.quantiser ? 1 : defaultTableSize,
                                  typing);
        }
        return form == "hls4ml" ? hls4mlActivationTable(context_, tableRequest(context_, function, input, typing))
                                : covering(function, input, low, high, typing);
    }

    ValueId covering(TableFunction function, ValueId input, double low, double high, const Typing& typing) const {
        const TableRequest request = tableRequest(context_, function, input, typing);
        // A large table is asked for precision, which the cut ends would spoil.
        const double reach = request.size > 2 * defaultTableSize ? 2 : 1;
        return coveringTable(context_, request, low * reach, high * reach);
    }

    ValueId logarithmic(TableFunction function, ValueId input, double low, const Typing& typing) const {
        // An input of very many bits spans more octaves than the usual size resolves.
        constexpr int leastMantissaBits = 5;
        const Wide lastCell = logarithmicCell(builder_.boundsOf(input).codes.high, leastMantissaBits);
        const int size = std::max(defaultTableSize, 1 << bitLength(lastCell));
        return logarithmicTable(context_, tableRequest(context_, function, input, typing, size), low, DBL_MAX);
    }

    ValueId reluPlusTail(TableFunction tail, double reach) const {
        const ValueId rectified = builder_.apply(Op::Maximum, {x_, zero()});
        return builder_.apply(Op::Add, {rectified, covering(tail, x_, -reach, reach, {})}, result_);
    }

    /// A function with f(-x) = -f(x), looked up by magnitude from `low` on.
    ValueId odd(TableFunction function, double low) const {
        if (builder_.isExact() || builder_.boundsOf(x_).codes.low >= 0) {
            return logarithmic(function, x_, low, result_);
        }
        const ValueId positive = logarithmic(function, magnitude({}), low, {});
        return builder_.apply(Op::IfGreater, {zero(), x_, negated(positive), positive}, result_);
    }

    /// Covers the arguments whose exponentials the result can tell from zero and from overflow.
    ValueId exponential() const {
        const FixedType reach = result_.type().value_or(FixedType{32, 16});
        const double high = std::log(std::max(reach.highest(), reach.step()));
        return coveringTable(context_, tableRequest(context_, TableFunction::Exp, x_, result_),
                             std::log(reach.step() / 4), high);
    }

    const LayerContext& context_;
    ProgramBuilder& builder_;
    const Activation& activation_;
    ValueId x_;
    const Typing& result_;
};

/// The activation for a value that is a view's storedAs(axes).
Activation withParameterFor(Activation activation, const std::vector<int>& axes) {
    if (activation.slopes) {
        activation.slopes = arrangedFor(*activation.slopes, axes);
    }
    if (auto* grid = activation.quantiser ? std::get_if<GridQuantiser>(&*activation.quantiser) : nullptr) {
        for (std::optional<Tensor>* constant : {&grid->scale, &grid->zeroPoint}) {
            *constant = *constant ? std::optional(arrangedFor(**constant, axes)) : std::nullopt;
        }
    }
    if (auto* steps = activation.quantiser ? std::get_if<StepQuantiser>(&*activation.quantiser) : nullptr) {
        for (StepQuantiser::Edge& edge : steps->edges) {
            edge.each = edge.each ? std::optional(arrangedFor(*edge.each, axes)) : std::nullopt;
        }
    }
    if (activation.axes.empty() && !axes.empty()) {
        activation.axes = {sizeOf(axes) - 1};
    }
    const std::vector<int> places = inverseAxes(axes);
    for (int& axis : activation.axes) {
        axis = places[axis];
    }
    std::sort(activation.axes.begin(), activation.axes.end());
    return activation;
}

bool dependsOnPosition(const Activation& activation) {
    const GridQuantiser* grid = gridOf(activation);
    const auto hasAxes = [](const std::optional<Tensor>& constant) { return constant && constant->rank() > 0; };
    const auto* steps = activation.quantiser ? std::get_if<StepQuantiser>(&*activation.quantiser) : nullptr;
    return activation.spansAxes() || activation.slopes ||
           (grid != nullptr && (hasAxes(grid->scale) || hasAxes(grid->zeroPoint))) ||
           (steps != nullptr && std::ranges::any_of(steps->edges, hasAxes, &StepQuantiser::Edge::each));
}

ValueId applyActivation(const LayerContext& context, const Activation& activation, ValueId input) {
    if (!activation.quantiser) {
        return applyFunctionFor(context, activation, input, context.result(),
                                context.traits().resolutionAhead(context.id()));
    }
    const ValueId value = activation.function == Function::Linear
                              ? input
                              : applyFunctionFor(context, activation, input, {}, resolutionOf(activation.quantiser));
    return isLearned(activation.quantiser) ? value : applyQuantiser(context, activation.quantiser, value);
}

/// All of an activation but its types for each element, which apply in any layout.
View activateInStorage(const LayerContext& context, const Activation& activation, const View& input) {
    if (!dependsOnPosition(activation)) {
        return input.over(applyActivation(context, activation, input.value()));
    }
    const std::vector<int> axes = input.storageAxes();
    const ValueId stored = input.storedAs(context.builder(), axes);
    return View::restored(context.builder(), applyActivation(context, withParameterFor(activation, axes), stored),
                          axes);
}

} // namespace

View lowerActivation(const LayerContext& context, const Activation& activation, const View& input) {
    const View output = activateInStorage(context, activation, input);
    return isLearned(activation.quantiser) ? quantised(context, activation.quantiser, output) : output;
}

ValueId applyFunction(const LayerContext& context, const Activation& activation, ValueId input, const Typing& result) {
    return FunctionLowering(context, activation, input, result).lower();
}

} // namespace lutra::lowering
