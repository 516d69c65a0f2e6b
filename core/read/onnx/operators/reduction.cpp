#include "core/read/onnx/operators/operators.hpp"

#include <utility>

namespace lutra::onnx {
namespace {

using Reducer = layers::Reduction::Kind;
using Step = layers::Merge::Kind;

Value folded(const Value& constant, Step step, const std::vector<int>& axes) {
    Shape shape = constant.shape;
    for (const int axis : axes) {
        shape[axis] = 1;
    }
    const Tensor numbers = constant.numbers();
    const std::vector<int> targets = broadcastSources(shape, constant.shape);
    std::vector<double> results;
    for (int i = 0; i < numbers.size(); ++i) {
        if (targets[i] == sizeOf(results)) {
            results.push_back(numbers[i]);
        } else {
            results[targets[i]] = evaluate(step, results[targets[i]], numbers[i]);
        }
    }
    return Value::of({shape, std::move(results)}, constant.type);
}

Value reducedBy(const Call& call, const Value& x, const std::vector<int>& axes) {
    const std::string& op = call.node.op;
    if (op == "ReduceProd") {
        return folded(call.constant(0, "data"), Step::Multiply, axes);
    }
    if (op == "ReduceL1") {
        return reduced(call, Reducer::Sum, applied(call, x, activationNamed("Abs")), axes);
    }
    if (op == "ReduceL2" || op == "ReduceSumSquare") {
        const Value sum = reduced(call, Reducer::Sum, combined(call, Step::Multiply, x, x), axes);
        return op == "ReduceL2" ? applied(call, sum, activationNamed("Sqrt")) : sum;
    }
    if (op == "ReduceLogSum") {
        return applied(call, reduced(call, Reducer::Sum, x, axes), activationNamed("Log"));
    }
    if (op == "ReduceLogSumExp") {
        const Value largest = reduced(call, Reducer::Max, x, axes);
        const Value powers = applied(call, combined(call, Step::Subtract, x, largest), activationNamed("Exp"));
        const Value rest = applied(call, reduced(call, Reducer::Sum, powers, axes), activationNamed("Log"));
        return combined(call, Step::Add, rest, largest);
    }
    if (op == "ReduceMax" || op == "ReduceMin") {
        return reduced(call, op == "ReduceMax" ? Reducer::Max : Reducer::Min, x, axes);
    }
    return reduced(call, op == "ReduceSum" ? Reducer::Sum : Reducer::Mean, x, axes);
}

Values convertReduce(const Call& call) {
    const Value& x = call.input(0);
    std::vector<int> axes = x.axes(call.integers(1, "axes"));
    if (axes.empty() && call.node.integer("noop_with_empty_axes", 0) == 0) {
        axes = countingTo(x.rank());
    }
    const Value result = reducedBy(call, x, axes);
    return {call.node.integer("keepdims", 1) != 0 ? result : call.emitter().settled(squeezed(result, axes))};
}

/// The extreme along an axis and its position, with the axis kept. Of equal values the first wins, or else the last.
Values extremeAndPosition(const Call& call, int axis, bool isLargest, bool lastWins) {
    Value x = call.input(0);
    x.type = DataType::Float;
    const Value extreme = reduced(call, isLargest ? Reducer::Max : Reducer::Min, x, {axis});
    Value matches = call.invoke("Equal", {x, extreme});
    matches.type = DataType::Float;
    // Counted from the end, the positions are negative, so the least is the first that matches.
    const int length = x.fullShape()[axis];
    const int origin = lastWins ? 0 : length;
    const std::vector<int> counts = counting(-origin, length - origin);
    const Value ranks = alongAxis(Value::list({counts.begin(), counts.end()}, DataType::Float), axis, x.rank());
    const Value ranked = call.invoke("Mul", {matches, ranks});
    call.emitter().setOrigin(call.node.name, call.node.op);
    const Value best = reduced(call, lastWins ? Reducer::Max : Reducer::Min, ranked, {axis});
    Value position = combined(call, Step::Add, best, Value::scalar(origin));
    position.type = DataType::Int64;
    return {extreme, position};
}

Values convertArgExtreme(const Call& call) {
    const int axis = call.input(0).axis(call.node.integer("axis", 0));
    const bool lastWins = call.node.integer("select_last_index", 0) != 0;
    const Value position = extremeAndPosition(call, axis, call.node.op == "ArgMax", lastWins).back();
    return {call.node.integer("keepdims", 1) != 0 ? position : call.emitter().settled(squeezed(position, {axis}))};
}

Values convertTopK(const Call& call) {
    if (call.number(1, "k") != 1.0) {
        fail("only k=1 is supported");
    }
    const int axis = call.input(0).axis(call.node.integer("axis", -1));
    return extremeAndPosition(call, axis, call.node.integer("largest", 1) != 0, false);
}

template <Reducer kind>
Values convertGlobalPool(const Call& call) {
    return {reduced(call, kind, call.input(0), counting(2, call.input(0).rank()))};
}

} // namespace

Value reduced(const Call& call, Reducer kind, const Value& value, const std::vector<int>& axes) {
    if (value.isConstant()) {
        const Step extreme = kind == Reducer::Max ? Step::Maximum : Step::Minimum;
        const Value result = folded(value, kind == Reducer::Sum || kind == Reducer::Mean ? Step::Add : extreme, axes);
        const int count = kind == Reducer::Mean ? elementCount(permuted(value.shape, axes)) : 1;
        return mapped(result, value.type, [&](double sum) { return sum / count; });
    }
    value.requireWithinSample(axes);
    Shape shape = value.shape;
    std::vector<int> longAxes;
    for (const int axis : axes) {
        if (std::exchange(shape[axis], 1) > 1) {
            longAxes.push_back(axis);
        }
    }
    if (longAxes.empty()) {
        return value;
    }
    const Placed input = call.emitter().placed(value, longAxes);
    const layers::Reduction layer{kind, permuted(input.axes, longAxes), true};
    return stored(call.emitter().add(layer, {input.operand}), shape, value);
}

Operators reductionOperators() {
    Operators operators{
        {"ArgMax", convertArgExtreme, "axis keepdims select_last_index"},
        {"ArgMin", convertArgExtreme, "axis keepdims select_last_index"},
        {"TopK", convertTopK, "axis k largest sorted"},
        {"GlobalAveragePool", convertGlobalPool<Reducer::Mean>},
        {"GlobalMaxPool", convertGlobalPool<Reducer::Max>},
    };
    for (const char* name : {"ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceMax", "ReduceMean",
                             "ReduceMin", "ReduceProd", "ReduceSum", "ReduceSumSquare"}) {
        operators.push_back({name, convertReduce, "axes keepdims noop_with_empty_axes"});
    }
    return operators;
}

} // namespace lutra::onnx
