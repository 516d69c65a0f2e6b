#include "core/compile/program/primitives.hpp"

#include "core/base/one_of.hpp"
#include "core/base/utility.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>

namespace lutra {

using namespace primitives;

namespace {

std::vector<ValueId> scanInputs(const Scan& scan) {
    std::vector<ValueId> inside{scan.step};
    std::vector<ValueId> inputs{scan.sequence};
    for (const Scan::State& state : scan.states) {
        inputs.push_back(state.initial);
        inside.push_back(state.current);
    }
    for (const Node& node : scan.body) {
        for (const ValueId value : inputsOf(node)) {
            if (std::count(inside.begin(), inside.end(), value) + std::count(inputs.begin(), inputs.end(), value) ==
                0) {
                inputs.push_back(value);
            }
        }
        inside.push_back(node.output);
    }
    return inputs;
}

} // namespace

std::vector<ValueId> inputsOf(const Node& node) {
    using Values = std::vector<ValueId>;
    Values inputs =
        std::visit(Overloaded{[](const Elementwise& p) { return p.operands; },
                              [](const Contract& p) { return Values{p.input, p.weights, p.bias}; },
                              [](const MatMul& p) { return Values{p.left, p.right, p.bias}; },
                              [](const Reduce& p) { return Values{p.input}; },
                              [](const Table& p) { return Values{p.input, p.entries}; },
                              [](const Move& p) { return Values{p.input}; }, [](const Concat& p) { return p.operands; },
                              [](const Gather& p) { return Values{p.input, p.rows}; },
                              [](const Scan& p) { return scanInputs(p); }},
                   node.primitive);
    std::erase(inputs, noValue);
    return inputs;
}

std::vector<ValueId> outputsOf(const Node& node) {
    std::vector<ValueId> outputs{node.output};
    const auto addStates = [&](const Scan& scan) {
        for (const Scan::State& state : scan.states) {
            outputs.push_back(state.last);
        }
    };
    std::visit(Overloaded{addStates,
                          [](const OneOf<Elementwise, Contract, MatMul, Reduce, Table, Move, Concat, Gather> auto&) {}},
               node.primitive);
    std::erase(outputs, noValue);
    return outputs;
}

ValueId accumulatorOf(const Node& node) {
    return std::visit(
        Overloaded{[](const OneOf<Contract, MatMul, Reduce> auto& p) { return p.accumulator; },
                   [](const OneOf<Elementwise, Table, Move, Concat, Gather, Scan> auto&) { return noValue; }},
        node.primitive);
}

std::vector<int> moveSources(const Move& move, const Shape& inputShape) {
    if (move.axes.empty()) {
        return countingTo(elementCount(inputShape));
    }
    const std::vector<int> strides = stridesOf(inputShape);
    std::vector<int> sources{0};
    for (const Move::Axis& axis : move.axes) {
        std::vector<int> refined;
        refined.reserve(sources.size() * axis.positions.size());
        for (const int outer : sources) {
            for (const int position : axis.positions) {
                refined.push_back(outer < 0 || position < 0 ? -1 : outer + position * strides[axis.source]);
            }
        }
        sources = std::move(refined);
    }
    return sources;
}

} // namespace lutra
