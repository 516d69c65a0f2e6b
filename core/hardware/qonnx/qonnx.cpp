#include "core/hardware/qonnx/qonnx.hpp"

#include "core/base/number/cast.hpp"
#include "core/base/one_of.hpp"
#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/compile/program/element_bounds.hpp"
#include "core/hardware/qonnx/quant_nodes.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <functional>
#include <numeric>

namespace lutra::qonnx {
namespace {

using namespace primitives;
using Content = GraphDraft::Content;

/// A window over all axes but the first and the last of a wire, as ONNX spells it.
GraphDraft::Attributes windowAttributes(const Shape& shape, Window window) {
    window.insert(window.begin(), shape.size() - 2 - window.size(), WindowAxis());
    const auto listOf = [&](int WindowAxis::* member) {
        std::vector<int> list;
        std::ranges::transform(window, std::back_inserter(list), member);
        return list;
    };
    std::vector<int> pads = listOf(&WindowAxis::padBefore);
    std::ranges::copy(listOf(&WindowAxis::padAfter), std::back_inserter(pads));
    return {{"kernel_shape", listOf(&WindowAxis::size)},
            {"strides", listOf(&WindowAxis::stride)},
            {"dilations", listOf(&WindowAxis::dilation)},
            {"pads", pads}};
}

class QonnxWriter {
public:
    QonnxWriter(const Model& model, const Plan& plan)
        : model_(model), plan_(plan), program_(plan.program), wires_(program_.values.size()),
          graph_(model.name, plan.weights ? "The weights were retrained." : "") {}

    std::string write(const std::vector<Activation>& endings) {
        for (std::size_t i = 0; i < program_.inputs.size(); ++i) {
            inLayer(model_.inputs[i], [&] { writeInput(program_.inputs[i], model_.layers[model_.inputs[i]].name); });
        }
        writeNodes(program_.nodes);
        for (std::size_t i = 0; i < program_.outputs.size(); ++i) {
            const Port& port = program_.outputs[i];
            inLayer(model_.outputs[i].layer, [&] {
                const std::vector<int> order =
                    port.order.empty() ? countingTo(program_.sizeOf(port.value)) : port.order;
                const GraphWire wire = graph_.gathered(wires_[port.value], order, withBatchAxis(port.shape));
                graph_.output(endings.empty() ? wire : ended(wire, endings[i]));
            });
        }
        return graph_.bytes();
    }

private:
    void inLayer(LayerId layer, const std::function<void()>& write) {
        graph_.beginLayer(model_.layers[layer].name);
        try {
            write();
        } catch (const Error& error) {
            fail("layer '{}': {}", model_.layers[layer].name, error.what());
        }
    }

    void writeNodes(const std::vector<Node>& nodes) {
        for (const Node& node : nodes) {
            if (const auto* scan = std::get_if<Scan>(&node.primitive)) {
                unroll(*scan, node.output);
                continue;
            }
            inLayer(node.layer, [&] {
                wires_[node.output] = std::visit(
                    Overloaded{[&](const OneOf<Elementwise, Contract, MatMul, Reduce, Table, Move, Concat, Gather> auto&
                                       primitive) { return written(primitive, node.output); },
                               [](const Scan&) { return GraphWire(); }},
                    node.primitive);
            });
        }
    }

    void writeInput(const Port& port, const std::string& name) {
        const FixedType& type = plan_.typeOf(port.value);
        const double reach = std::ldexp(1.0, type.integer + FLT_MANT_DIG - type.width);
        const GraphWire wire = castTo(graph_, graph_.input(name, withBatchAxis(port.shape)), {&type, 1}, -reach, reach);
        wires_[port.value] =
            graph_.gathered(wire, port.order.empty() ? countingTo(elementCount(port.shape)) : inverseAxes(port.order),
                            shapeOf(port.value));
    }

    GraphWire ended(const GraphWire& wire, const Activation& ending) {
        if (ending.function == Function::Linear || ending.function == Function::Sigmoid) {
            return ending.function == Function::Linear ? wire : graph_.node("Sigmoid", {wire}, wire.shape);
        }
        if (ending.axes.size() > 1) {
            fail("ONNX has no softmax over several axes");
        }
        const bool isLast = ending.axes.empty() || ending.axes.front() + 2 == sizeOf(wire.shape);
        return graph_.node(ending.function == Function::Softmax ? "Softmax" : "LogSoftmax", {wire}, wire.shape,
                           {{"axis", isLast ? -1 : ending.axes.front() + 1}});
    }

    Shape shapeOf(ValueId value) const { return withBatchAxis(program_.shapeOf(value)); }
    int fractionOf(ValueId value) const { return plan_.typeOf(value).fraction(); }

    Tensor valuesOf(ValueId constant) const {
        std::vector<double> values;
        for (const Wide code : plan_.codesOf(constant)) {
            values.push_back(toReal(code, fractionOf(constant)));
        }
        return {program_.shapeOf(constant), std::move(values)};
    }

    GraphWire typed(const Tensor& values, ValueId constant) {
        return declared(graph_, graph_.constant(values), plan_.typeOf(constant));
    }

    /// With the batch axis and then `rank` more. A constant is left to broadcasting.
    GraphWire operand(ValueId value, std::size_t rank) {
        if (program_.isConstant(value)) {
            return typed(valuesOf(value), value);
        }
        Shape shape = program_.shapeOf(value);
        shape.insert(shape.begin(), rank + 1 - shape.size(), 1);
        return graph_.reshaped(wires_[value], shape);
    }

    /// In its own shape, with the batch axis.
    GraphWire whole(ValueId value) {
        return program_.isConstant(value) ? typed(valuesOf(value).reshaped(shapeOf(value)), value) : wires_[value];
    }

    GraphWire cast(const GraphWire& exact, ValueId value, std::span<const FixedType> types) {
        const BoundValue& bound = plan_.values[value];
        return castTo(graph_, exact, types, toReal(bound.exactRange.low, bound.exactFraction),
                      toReal(bound.exactRange.high, bound.exactFraction));
    }

    /// Casts to the value's type, unless that is proven to change nothing.
    GraphWire fitted(const GraphWire& exact, ValueId value) {
        const BoundValue& bound = plan_.values[value];
        return bound.mayOverflow || bound.exactFraction > fractionOf(value) ? cast(exact, value, {&bound.type, 1})
                                                                            : exact;
    }

    void requireWholeTerms(ValueId accumulator, int termFraction) const {
        if (termFraction > fractionOf(accumulator)) {
            fail("its accumulator rounds each term, which QONNX cannot express; set accum to auto");
        }
    }

    GraphWire finishedSum(GraphWire sum, ValueId bias, ValueId accumulator, ValueId out) {
        if (bias != noValue) {
            requireWholeTerms(accumulator, fractionOf(bias));
            const Tensor values = valuesOf(bias);
            const Shape shape = trailingShape(sum.shape, values.size());
            std::vector<int> sources = countingTo(elementCount(shape));
            std::ranges::transform(sources, sources.begin(), [&](int element) { return element % values.size(); });
            sum = graph_.combined("Add", {sum, typed(values.gathered(shape, sources), bias)});
        }
        return fitted(fitted(sum, accumulator), out);
    }

    /// Runs an operator that wants the channels before the other axes.
    GraphWire channelsFirst(const std::string& type, std::vector<GraphWire> inputs, const Shape& shape,
                            const GraphDraft::Attributes& attributes) {
        const std::vector<int> last = channelsLastAxes(sizeOf(shape), sizeOf(shape) - 2);
        inputs.front() = graph_.transposed(inputs.front(), inverseAxes(last));
        return graph_.transposed(graph_.node(type, inputs, permuted(shape, inverseAxes(last)), attributes), last);
    }

    GraphWire written(const Elementwise& node, ValueId out) {
        using enum Elementwise::Op;
        const std::size_t rank = program_.shapeOf(out).size();
        const auto at = [&](int index) { return operand(node.operands[index], rank); };
        const auto isZero = [&](ValueId value) {
            return program_.isConstant(value) && program_.sizeOf(value) == 1 && plan_.codesOf(value).front() == 0;
        };
        const auto binary = [&](const char* type) { return fitted(graph_.combined(type, {at(0), at(1)}), out); };
        switch (node.op) {
        case Add:
            return binary("Add");
        case Subtract:
            return binary("Sub");
        case Multiply:
            return binary("Mul");
        case Maximum:
            return isZero(node.operands[1]) ? fitted(graph_.combined("Relu", {at(0)}), out) : binary("Max");
        case Minimum:
            return binary("Min");
        case IfGreater:
            return fitted(
                graph_.combined("Where", {graph_.combined("Greater", {at(0), at(1)}, Content::Truth), at(2), at(3)}),
                out);
        case Cast:
        case Quantise:
            break;
        }
        const ValueId source = node.operands.front();
        const GraphWire wire = graph_.reshaped(whole(source), shapeOf(out));
        const CodeRange range = plan_.values[source].range;
        return node.each ? castTo(graph_, wire, node.each->types(), toReal(range.low, fractionOf(source)),
                                  toReal(range.high, fractionOf(source)))
                         : fitted(wire, out);
    }

    GraphWire written(const Contract& node, ValueId out) {
        requireWholeTerms(node.accumulator, fractionOf(node.input) + fractionOf(node.weights));
        const GraphWire input = whole(node.input);
        const Tensor kernel = valuesOf(node.weights);
        if (node.window.empty()) {
            const GraphWire sum = graph_.node("MatMul", {input, typed(kernel, node.weights)}, shapeOf(out));
            return finishedSum(sum, node.bias, node.accumulator, out);
        }
        Shape shape = kernel.shape();
        shape.insert(shape.begin(), input.shape.size() - shape.size(), 1);
        std::vector<int> axes{sizeOf(shape) - 1, sizeOf(shape) - 2};
        std::ranges::copy(countingTo(sizeOf(shape) - 2), std::back_inserter(axes));
        GraphDraft::Attributes attributes = windowAttributes(input.shape, node.window);
        attributes["group"] = node.groups;
        const GraphWire weights = typed(kernel.reshaped(shape).transposed(axes), node.weights);
        return finishedSum(channelsFirst("Conv", {input, weights}, shapeOf(out), attributes), node.bias,
                           node.accumulator, out);
    }

    GraphWire written(const MatMul& node, ValueId out) {
        requireWholeTerms(node.accumulator, fractionOf(node.left) + fractionOf(node.right));
        const GraphWire sum = graph_.node("MatMul", {operand(node.left, 3), operand(node.right, 3)}, shapeOf(out));
        return finishedSum(sum, node.bias, node.accumulator, out);
    }

    GraphWire written(const Reduce& node, ValueId out) {
        const GraphWire input = whole(node.input);
        GraphDraft::Attributes attributes = windowAttributes(input.shape, node.window);
        const auto negated = [&](const GraphWire& wire) { return graph_.combined("Neg", {wire}); };
        GraphWire reduced;
        switch (node.op) {
        case Reduce::Op::Max:
            reduced = channelsFirst("MaxPool", {input}, shapeOf(out), attributes);
            break;
        case Reduce::Op::Min:
            reduced = negated(channelsFirst("MaxPool", {negated(input)}, shapeOf(out), attributes));
            break;
        case Reduce::Op::Sum: {
            requireWholeTerms(node.accumulator, fractionOf(node.input));
            Shape shape{input.shape.back(), 1};
            std::ranges::copy(std::get<std::vector<int>>(attributes["kernel_shape"]), std::back_inserter(shape));
            attributes["group"] = input.shape.back();
            const GraphWire ones = declared(graph_, graph_.constant(Tensor::filled(shape, 1)), {1, 1, false});
            reduced = channelsFirst("Conv", {input, ones}, shapeOf(out), attributes);
            break;
        }
        case Reduce::Op::Mean:
            return fitted(mean(node, out, attributes), out);
        }
        return fitted(fitted(reduced, node.accumulator), out);
    }

    GraphWire mean(const Reduce& node, ValueId out, GraphDraft::Attributes attributes) {
        requireWholeTerms(node.accumulator, fractionOf(node.input));
        if (plan_.values[node.accumulator].mayOverflow ||
            std::ranges::any_of(node.window, [](const WindowAxis& axis) { return axis.dilation > 1; })) {
            fail("QONNX cannot express an average that is dilated, or whose sum may overflow");
        }
        attributes.erase("dilations");
        FixedType quotient = plan_.typeOf(node.accumulator);
        quotient.rounding = plan_.values[node.input].range.low < 0 ? Rounding::TrnZero : Rounding::Trn;
        quotient.overflow = Overflow::Sat;
        return cast(channelsFirst("AveragePool", {whole(node.input)}, shapeOf(out), attributes), node.accumulator,
                    {&quotient, 1});
    }

    GraphWire number(double value) { return graph_.constant(Tensor::scalar(value)); }

    /// To a whole number. The results lie within `reach`.
    GraphWire rounded(const GraphWire& wire, Rounding rounding, CodeRange reach) {
        FixedType whole = narrowestType({std::min<Wide>(reach.low - 1, -2), reach.high + 1}, 0);
        whole.rounding = rounding;
        whole.overflow = Overflow::Sat;
        return castTo(graph_, wire, {&whole, 1}, whole.lowest(), whole.highest());
    }

    /// Takes the row at a whole position, clamped to the rows.
    GraphWire lookedUp(GraphWire position, const GraphWire& rows, ValueId out) {
        position = graph_.combined("Clip", {position, number(0), number(rows.shape.front() - 1)});
        constexpr int int64 = 7;
        position = graph_.node("Cast", {position}, position.shape, {{"to", int64}}, Content::Index);
        Shape shape = position.shape;
        shape.push_back(rows.shape.back());
        return fitted(graph_.reshaped(graph_.node("Gather", {rows, position}, shape), shapeOf(out)), out);
    }

    /// The cell rises half as fast in each octave, so it is the least of one line an octave.
    GraphWire logarithmicCellOf(const GraphWire& n, Wide highest, int mantissaBits) {
        const GraphWire positive = graph_.combined("Relu", {n});
        GraphWire cell = positive;
        for (int octave = 1; highest >> (mantissaBits + octave) > 0; ++octave) {
            const GraphWire scaled = graph_.combined("Mul", {positive, number(std::ldexp(1.0, -octave))});
            const GraphWire line = graph_.combined(
                "Add", {rounded(scaled, Rounding::Trn, {0, highest >> octave}), number(octave << mantissaBits)});
            cell = graph_.combined("Min", {cell, line});
        }
        return cell;
    }

    GraphWire written(const Table& node, ValueId out) {
        const TableIndex& index = node.index;
        const auto positionOf = [&](Wide code) {
            return alignCode(code * index.multiplier, fractionOf(node.input), index.shift, index.rounding);
        };
        const CodeRange codes = plan_.values[node.input].range;
        const auto [low, high] = std::minmax({positionOf(codes.low), positionOf(codes.high)});
        const GraphWire factor = number(std::ldexp(index.multiplier, index.shift));
        GraphWire cell = rounded(graph_.combined("Mul", {whole(node.input), factor}), index.rounding, {low, high});
        if (index.mantissaBits > 0) {
            cell = logarithmicCellOf(cell, high, index.mantissaBits);
        }
        const GraphWire position = graph_.combined("Add", {cell, number(index.offset)});
        return lookedUp(position, typed(valuesOf(node.entries).reshaped({index.size, 1}), node.entries), out);
    }

    GraphWire written(const Gather& node, ValueId out) {
        const GraphWire position = rounded(whole(node.input), Rounding::Trn, {0, program_.shapeOf(node.rows).front()});
        return lookedUp(position, typed(valuesOf(node.rows), node.rows), out);
    }

    GraphWire written(const Move& node, ValueId out) {
        return graph_.gathered(whole(node.input), moveSources(node, program_.shapeOf(node.input)), shapeOf(out));
    }

    GraphWire written(const Concat& node, ValueId out) {
        std::vector<GraphWire> operands;
        for (const ValueId value : node.operands) {
            operands.push_back(whole(value));
        }
        return fitted(graph_.node("Concat", operands, shapeOf(out), {{"axis", node.axis + 1}}), out);
    }

    /// ONNX's own recurrent operators have no place for casts, so each step is written out.
    void unroll(const Scan& scan, ValueId out) {
        for (const Scan::State& state : scan.states) {
            wires_[state.last] = state.initial == noValue ? graph_.constant(Tensor::filled(shapeOf(state.last), 0))
                                                          : graph_.reshaped(whole(state.initial), shapeOf(state.last));
        }
        const int steps = program_.shapeOf(scan.sequence).front();
        const int size = program_.sizeOf(scan.step);
        const GraphWire sequence = graph_.reshaped(whole(scan.sequence), {1, steps * size});
        std::vector<GraphWire> emitted;
        for (int step = 0; step < steps; ++step) {
            std::vector<int> sources(size);
            std::iota(sources.begin(), sources.end(), (scan.readsBackwards ? steps - 1 - step : step) * size);
            wires_[scan.step] = graph_.gathered(sequence, sources, shapeOf(scan.step));
            for (const Scan::State& state : scan.states) {
                wires_[state.current] = wires_[state.last];
            }
            writeNodes(scan.body);
            for (const Scan::State& state : scan.states) {
                wires_[state.last] = wires_[state.next];
            }
            if (scan.emitted != noValue) {
                emitted.insert(scan.writesBackwards ? emitted.begin() : emitted.end(),
                               graph_.reshaped(wires_[scan.emitted], {1, program_.sizeOf(scan.emitted)}));
            }
        }
        if (scan.emitted != noValue) {
            wires_[out] =
                graph_.reshaped(graph_.node("Concat", emitted, {1, program_.sizeOf(out)}, {{"axis", 1}}), shapeOf(out));
        }
    }

    const Model& model_;
    const Plan& plan_;
    const Program& program_;
    /// For each value that is no constant.
    std::vector<GraphWire> wires_;
    GraphDraft graph_;
};

Notices widthNotices(const Model& model, const Plan& plan) {
    const ElementBounds bounds(plan);
    const auto isTooWide = [](const ElementBound& bound) { return bound.bits() > FLT_MANT_DIG + 1; };
    std::vector<std::string> layers;
    for (ValueId id = 0; id < sizeOf(plan.values); ++id) {
        const std::string& name = model.layers[plan.program.values[id].layer].name;
        if (!plan.program.isConstant(id) && std::ranges::count(layers, name) == 0 &&
            std::ranges::any_of(bounds.channelsOf(id), isTooWide)) {
            layers.push_back(name);
        }
    }
    return layers.empty()
               ? Notices()
               : Notices{fmt::format("QONNX is run in float32, and values in {} may have more bits than that "
                                     "holds, so a few outputs may differ from Lutra's",
                                     firstFewOf(layers))};
}

} // namespace
} // namespace lutra::qonnx

namespace lutra {

QonnxFile toQonnx(const Model& model, const Plan& plan, const std::vector<Activation>& endings) {
    return {qonnx::QonnxWriter(model, plan).write(endings), qonnx::widthNotices(model, plan)};
}

} // namespace lutra
