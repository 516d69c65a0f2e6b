#include "core/read/half_precision.hpp"
#include "core/read/onnx/operators/operators.hpp"
#include "core/read/powers.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::onnx {
namespace {

using Kind = layers::Merge::Kind;
using enum layers::Merge::Kind;

bool isNeutral(Kind kind, const Value& constant) {
    return (kind == Add && constant.uniform() == 0.0) || (kind == Multiply && constant.uniform() == 1.0);
}

/// A value and a constant that does not enlarge it. Only in a subtraction does the constant come first.
Value withConstant(const Call& call, Kind kind, Value value, const Value& constant) {
    if (isNeutral(kind, constant)) {
        return value;
    }
    if (const std::optional<double> bound = constant.uniform(); bound && (kind == Maximum || kind == Minimum)) {
        return kind == Maximum ? clamped(call, value, bound, {}) : clamped(call, value, {}, bound);
    }
    const Operand weights{.constant = call.emitter().against(value, constant)};
    value.source = call.emitter().add(layers::Merge{kind}, kind == Subtract ? std::vector{weights, value.source}
                                                                            : std::vector{value.source, weights});
    return value;
}

/// Whether two values can be combined as they are stored.
bool areStoredAlike(const Emitter& emitter, const Value& a, const Value& b) {
    if (a.isConstant() || b.isConstant() || a.shape != b.shape || a.order != b.order) {
        return false;
    }
    const Shape& left = emitter.shapeOf(a.source);
    const Shape& right = emitter.shapeOf(b.source);
    return std::mismatch(left.rbegin(), left.rend(), right.rbegin(), right.rend()).first - left.rbegin() ==
           std::min(sizeOf(left), sizeOf(right));
}

Value withBroadcasting(const Call& call, Kind kind, Value a, Value b) {
    Emitter& emitter = call.emitter();
    if (areStoredAlike(emitter, a, b)) {
        a.batch = jointBatch({a, b});
        a.source = emitter.add(layers::Merge{kind}, {a.source, b.source});
        return a;
    }
    return merged(call, kind, {std::move(a), std::move(b)});
}

template <Kind kind>
Values convertMerge(const Call& call) {
    Value result = call.input(0);
    for (int index = 1; index < sizeOf(call.node.inputs); ++index) {
        result = combined(call, kind, result, call.input(index));
    }
    return {result};
}

Values convertAdd(const Call& call) {
    return {combined(call, Add, withFiniteMask(call, call.input(0)), withFiniteMask(call, call.input(1)))};
}

Values convertMean(const Call& call) {
    return {combined(call, Divide, convertMerge<Add>(call).front(), Value::scalar(sizeOf(call.node.inputs)))};
}

Values convertNeg(const Call& call) {
    return {combined(call, Multiply, call.input(0), Value::scalar(-1))};
}

Values convertPow(const Call& call) {
    const Value& base = call.input(0);
    const Value& exponents = call.constant(1, "Y");
    if (base.isConstant()) {
        return {zipped(base, exponents, base.type, [](double x, double y) { return std::pow(x, y); })};
    }
    const bool keepsShape =
        broadcastShape(base.fullShape(), exponents.shape) == withRank(base, exponents.rank()).fullShape();
    const PowerFactors factors = powerFactorsOf(keepsShape ? exponents.uniform() : std::nullopt);
    Value power = factors.hasRoot ? applied(call, base, activationNamed("Sqrt")) : base;
    for (int factor = factors.hasRoot ? 0 : 1; factor < factors.whole; ++factor) {
        power = combined(call, Multiply, power, base);
    }
    return {
        withRank(factors.isReciprocal ? applied(call, power, activationNamed("Reciprocal")) : power, exponents.rank())};
}

Values convertCeil(const Call& call) {
    const Value negated = combined(call, Multiply, call.input(0), Value::scalar(-1));
    return {combined(call, Multiply, rounded(call, negated, Rounding::Trn), Value::scalar(-1))};
}

template <Rounding rounding>
Values convertRounding(const Call& call) {
    return {rounded(call, call.input(0), rounding)};
}

/// To the nearest number of a 16-bit float type.
double halved(DataType type, double number) {
    const bool isBrain = type == DataType::BFloat16;
    if (number == 0 || !std::isfinite(number)) {
        return number;
    }
    const int step = std::max(std::ilogb(number), isBrain ? -126 : -14) - (isBrain ? 7 : 10);
    const double nearest = std::ldexp(std::nearbyint(std::ldexp(number, -step)), step);
    constexpr double largestHalf = 65504;
    return !isBrain && std::abs(nearest) > largestHalf ? std::copysign(HUGE_VAL, number) : nearest;
}

Value castTo(const Call& call, DataType type) {
    Value value = call.input(0);
    const TypeTraits from = traitsOf(value.type);
    const TypeTraits to = traitsOf(type);
    if (type == value.type) {
        return value;
    }
    if (value.isConstant()) {
        return mapped(value, type, [&](double x) { return isHalf(type) ? halved(type, x) : x; });
    }
    if (isHalf(type)) {
        call.emitter().builder().notice(halfPrecisionNotice);
    } else if (type == DataType::Bool) {
        value = applied(call, value, {.quantiser = StepQuantiser::around(0, 1, 0, 1)});
    } else if (to.isWhole && !from.isWhole) {
        value = rounded(call, value, Rounding::TrnZero);
    }
    value.type = type;
    return value;
}

Values convertCast(const Call& call) {
    return {castTo(call, traitsOf(call.node.integer("to", 0)).type)};
}

Values convertCastLike(const Call& call) {
    return {castTo(call, call.input(1).type)};
}

} // namespace

double evaluate(Kind kind, double a, double b) {
    switch (kind) {
    case Add:
        return a + b;
    case Subtract:
        return a - b;
    case Multiply:
        return a * b;
    case Divide:
        return a / b;
    case Average:
        return (a + b) / 2;
    case Maximum:
        return std::max(a, b);
    case Minimum:
        return std::min(a, b);
    case Select:
        break;
    }
    return std::nan("");
}

Value combined(const Call& call, Kind kind, Value a, Value b) {
    if (a.isConstant() && b.isConstant()) {
        return zipped(a, b, a.type, [&](double x, double y) { return evaluate(kind, x, y); });
    }
    if (kind == Divide && traitsOf(a.type).isWhole) {
        fail("dividing whole numbers that depend on the model's inputs is not supported");
    }
    if (kind == Subtract && b.isConstant()) {
        return combined(call, Add, a, mapped(b, DataType::Double, std::negate{}));
    }
    if (kind == Divide && b.isConstant()) {
        return combined(call, Multiply, a, mapped(b, DataType::Double, [](double x) { return 1 / x; }));
    }
    if (kind == Divide && a.isConstant()) {
        return combined(call, Multiply, applied(call, b, activationNamed("Reciprocal")), a);
    }
    const int rank = std::max(a.rank(), b.rank());
    a = withRank(a, rank);
    b = withRank(b, rank);
    const Value& variable = a.isConstant() ? b : a;
    if (broadcastShape(a.fullShape(), b.fullShape()) == variable.fullShape() && (a.isConstant() || b.isConstant())) {
        return withConstant(call, kind, variable, a.isConstant() ? a : b);
    }
    return withBroadcasting(call, kind, a, b);
}

Value merged(const Call& call, Kind kind, Values values) {
    Emitter& emitter = call.emitter();
    const int rank = std::ranges::max(values, {}, &Value::rank).rank();
    for (Value& value : values) {
        value = withRank(value, rank);
    }
    Value result{.type = values.front().type, .batch = jointBatch(values)};
    for (Value& value : values) {
        value = value.isConstant() ? forOneSample(value, result.batch) : value;
        result.shape = broadcastShape(result.shape, value.shape);
    }
    const bool dropsBatch = sizeOf(result.sampleShape()) < result.rank();
    std::vector<Operand> operands;
    for (const Value& value : values) {
        Shape shape = value.shape;
        if (dropsBatch) {
            shape.erase(shape.begin() + result.batch.axis);
        }
        operands.push_back(emitter.laidOut(value, shape));
    }
    result.source = emitter.add(layers::Merge{kind}, std::move(operands));
    return result;
}

Value withFiniteMask(const Call& call, const Value& value) {
    if (!value.isConstant() || value.isEmpty() || std::ranges::min(value.numbers().values()) >= maskedScore ||
        call.interpreter.readersOf(call.node.outputs.front()) != std::set<std::string>{"Softmax"}) {
        return value;
    }
    return mapped(value, value.type, [&](double x) { return x < 1e4 * maskedScore ? maskedScore : x; });
}

Operators arithmeticOperators() {
    return {
        {"Add", convertAdd},
        {"Cast", convertCast, "round_mode saturate to"},
        {"CastLike", convertCastLike, "round_mode saturate"},
        {"Ceil", convertCeil},
        {"Div", convertMerge<Divide>},
        {"Floor", convertRounding<Rounding::Trn>},
        {"Max", convertMerge<Maximum>},
        {"Mean", convertMean},
        {"Min", convertMerge<Minimum>},
        {"Mul", convertMerge<Multiply>},
        {"Neg", convertNeg},
        {"Pow", convertPow},
        {"Round", convertRounding<Rounding::RndConv>},
        {"Sub", convertMerge<Subtract>},
        {"Sum", convertMerge<Add>},
    };
}

} // namespace lutra::onnx
