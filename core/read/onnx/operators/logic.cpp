#include "core/read/onnx/operators/operators.hpp"

#include <cmath>
#include <set>

/// Truth values are the numbers 0 and 1.
namespace lutra::onnx {
namespace {

using enum layers::Merge::Kind;

Value stepped(const Call& call, const Value& value, double pivot, double below, double at, double above) {
    return call.emitter().activated(value, {.quantiser = StepQuantiser::around(pivot, below, at, above)});
}

template <bool less, bool equal, bool greater>
Values convertComparison(const Call& call) {
    const Value& a = call.input(0);
    const Value& b = call.input(1);
    if (a.isConstant() && b.isConstant()) {
        return {zipped(a, b, DataType::Bool, [](double x, double y) {
            return (less && x < y) || (equal && x == y) || (greater && x > y) ? 1.0 : 0.0;
        })};
    }
    const bool hasPivot = b.isConstant() && elementCount(b.shape) == 1 && std::isfinite(b.numbers()[0]);
    Value result = stepped(call, hasPivot ? withRank(a, b.rank()) : combined(call, Subtract, a, b),
                           hasPivot ? b.numbers()[0] : 0, less, equal, greater);
    result.type = DataType::Bool;
    return {result};
}

Values convertSign(const Call& call) {
    const Value& x = call.input(0);
    if (x.isConstant()) {
        return {mapped(x, x.type, [](double number) { return number == 0 ? 0 : std::copysign(1, number); })};
    }
    return {stepped(call, x, 0, -1, 0, 1)};
}

Value negation(const Call& call, const Value& truth) {
    return combined(call, Subtract, Value::of(Tensor::scalar(1), DataType::Bool), truth);
}

Values convertNot(const Call& call) {
    return {negation(call, call.input(0))};
}

template <layers::Merge::Kind kind>
Values convertConnective(const Call& call) {
    return {combined(call, kind, call.input(0), call.input(1))};
}

/// Whether a root, a logarithm or a quotient leads to the value element by element, so that it may be no number.
bool mayBeUndefined(const Call& call, const Value& value) {
    const std::vector<Layer>& all = call.emitter().builder().model().layers;
    // Operands come before their readers, so the highest is never met again.
    std::set<LayerId> pending{value.source.layer};
    while (!pending.empty() && *pending.rbegin() != noLayer) {
        const Layer& layer = all[pending.extract(std::prev(pending.end())).value()];
        const Function function = layer.activation.function;
        const auto* merge = std::get_if<layers::Merge>(&layer.operation);
        if (layer.activation.spansAxes() || layer.activation.quantiser) {
            continue;
        }
        if (function == Function::Sqrt || function == Function::Log || function == Function::Reciprocal ||
            (merge != nullptr && merge->kind == Divide)) {
            return true;
        }
        if (merge != nullptr || std::holds_alternative<layers::Identity>(layer.operation) ||
            std::holds_alternative<layers::Affine>(layer.operation) ||
            std::holds_alternative<layers::Rearrange>(layer.operation) ||
            std::holds_alternative<layers::Reindex>(layer.operation) ||
            std::holds_alternative<layers::Concatenate>(layer.operation)) {
            for (const Operand& operand : layer.operands) {
                pending.insert(operand.layer);
            }
        }
    }
    return false;
}

/// Data with NaN is refused, and fixed point has none.
Values convertIsNan(const Call& call) {
    const Value& x = call.input(0);
    if (x.isConstant()) {
        return {mapped(x, DataType::Bool, [](double number) { return std::isnan(number) ? 1.0 : 0.0; })};
    }
    if (mayBeUndefined(call, x)) {
        fail("fixed point has no NaN to test for; test the argument of the root, logarithm or quotient instead");
    }
    foldedCount(x.fullShape());
    return {Value::of(Tensor::filled(x.fullShape(), 0), DataType::Bool)};
}

/// The value where the truth holds, and 0 elsewhere.
Value kept(const Call& call, const Value& value, const Value& truth) {
    if (value.isConstant() && truth.isConstant()) {
        return zipped(value, truth, value.type, [](double x, double holds) { return holds != 0 ? x : 0; });
    }
    if (mayBeUndefined(call, value)) {
        // NaN times zero is not zero.
        return merged(call, Select, {truth, value, Value::scalar(0)});
    }
    return value.uniform() == 0.0 && value.rank() == 0 ? value : combined(call, Multiply, value, truth);
}

Values convertWhere(const Call& call) {
    const Value& truth = call.input(0);
    const Value first = withFiniteMask(call, call.input(1));
    const Value second = withFiniteMask(call, call.input(2));
    Value result = combined(call, Add, kept(call, first, truth), kept(call, second, negation(call, truth)));
    result.type = first.type;
    return {result};
}

Values convertTrilu(const Call& call) {
    const Value& x = call.input(0);
    const int rows = x.fullShape()[x.axis(-2)];
    const int columns = x.fullShape().back();
    const int diagonal = toInteger(call.number(1, "k").value_or(0));
    const bool isUpper = call.node.integer("upper", 1) != 0;
    std::vector<double> keeps(foldedCount({rows, columns}));
    for (int i = 0; i < sizeOf(keeps); ++i) {
        const int offset = i % columns - i / columns;
        keeps[i] = (isUpper ? offset >= diagonal : offset <= diagonal) ? 1 : 0;
    }
    return {kept(call, x, Value::of({{rows, columns}, std::move(keeps)}))};
}

} // namespace

Operators logicOperators() {
    return {
        {"And", convertConnective<Minimum>},
        {"Equal", convertComparison<false, true, false>},
        {"Greater", convertComparison<false, false, true>},
        {"GreaterOrEqual", convertComparison<false, true, true>},
        {"IsNaN", convertIsNan},
        {"Less", convertComparison<true, false, false>},
        {"LessOrEqual", convertComparison<true, true, false>},
        {"Not", convertNot},
        {"Or", convertConnective<Maximum>},
        {"Sign", convertSign},
        {"Trilu", convertTrilu, "upper"},
        {"Where", convertWhere},
        {"Xor", convertComparison<true, false, true>},
    };
}

} // namespace lutra::onnx
