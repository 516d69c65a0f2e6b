#include "core/model/shape_inference.hpp"

#include "core/base/utility.hpp"
#include "core/model/einsum.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace lutra {
namespace {

using namespace layers;

void checkFinite(const Tensor& tensor, std::string_view what) {
    if (!std::all_of(tensor.values().begin(), tensor.values().end(), [](double v) { return std::isfinite(v); })) {
        fail("its {} holds NaN or infinity", what);
    }
}

void checkBroadcasts(const Tensor& tensor, const Shape& target, std::string_view what) {
    checkFinite(tensor, what);
    const Shape& shape = tensor.shape();
    if (shape.size() > target.size() || !std::equal(shape.rbegin(), shape.rend(), target.rbegin(),
                                                    [](int own, int other) { return own == 1 || own == other; })) {
        fail("its {} has the shape {}, which does not fit {}", what, toString(shape), toString(target));
    }
}

void checkBroadcasts(const std::optional<Weights>& weights, const Shape& target, std::string_view what) {
    if (!weights) {
        return;
    }
    checkBroadcasts(weights->values, target, what);
    if (weights->scale) {
        checkBroadcasts(*weights->scale, weights->values.shape(), "quantiser's scale");
    }
}

void checkShape(const Weights& weights, const Shape& expected, std::string_view what) {
    if (weights.values.shape() != expected) {
        fail("its {} has the shape {}, not {}", what, toString(weights.values.shape()), toString(expected));
    }
    checkBroadcasts(weights, expected, what);
}

int lastExtent(const Shape& shape) {
    if (shape.empty()) {
        fail("a tensor that needs an axis is a scalar");
    }
    return shape.back();
}

void checkAxes(const std::vector<int>& axes, const Shape& shape) {
    for (int i = 0; i < sizeOf(axes); ++i) {
        if (axes[i] < (i == 0 ? 0 : axes[i - 1] + 1) || axes[i] >= sizeOf(shape)) {
            fail("the axes {} are not ascending axes of the shape {}", toString(axes), toString(shape));
        }
    }
}

void checkGrid(const GridQuantiser& grid, const Shape& shape) {
    const Tensor scale = grid.scale.value_or(Tensor::scalar(1));
    checkBroadcasts(scale, shape, "quantiser's scale");
    checkBroadcasts(grid.zeroPoint.value_or(Tensor()), shape, "quantiser's zero point");
    if (grid.type.width < 1 || grid.type.width > maxWidth || std::abs(grid.type.integer) > maxIntegerBits ||
        std::count(scale.values().begin(), scale.values().end(), 0.0) > 0) {
        fail("its quantiser's bits or scale are out of range");
    }
}

void checkQuantiser(const std::optional<Quantiser>& quantiser, const Shape& shape) {
    const auto checkSteps = [](const StepQuantiser& steps) {
        if (steps.edges.empty() || steps.levels.size() != steps.edges.size() + 1) {
            fail("its quantiser needs two levels or more, with an edge between each pair");
        }
    };
    const auto checkWidths = [&](const Shape& own) { checkBroadcasts(Tensor::filled(own, 0), shape, "quantiser"); };
    if (quantiser) {
        std::visit(Overloaded{[&](const GridQuantiser& grid) { checkGrid(grid, shape); }, checkSteps,
                              [&](const ElementTypes& types) { checkWidths(types.shape()); },
                              [&](const AffineQuantiser& affine) { checkWidths(affine.types.shape()); },
                              [&](const RoundingQuantiser& rounds) { checkWidths(rounds.fractions.shape()); }},
                   *quantiser);
    }
}

void checkActivation(const Activation& activation, const Shape& shape) {
    for (const double parameter : {activation.slope, activation.offset, activation.threshold, activation.alpha,
                                   activation.gain, activation.floor.value_or(0), activation.ceiling.value_or(0)}) {
        checkFinite(Tensor::scalar(parameter), "activation");
    }
    checkAxes(activation.axes, shape);
    checkBroadcasts(activation.slopes, shape, "slope");
    if (activation.function == Function::Prelu && !activation.slopes) {
        fail("its slopes are missing");
    }
    checkQuantiser(activation.quantiser, shape);
}

void checkTables(const ElementTables& tables, const Shape& shape) {
    checkQuantiser(tables.inputs, shape);
    if (sizeOf(tables.entries) != tables.inputs.size()) {
        fail("it has {} tables for {} types", tables.entries.size(), tables.inputs.size());
    }
    for (int i = 0; i < tables.inputs.size(); ++i) {
        checkFinite(tables.entries[i], "table");
        if (tables.entries[i].size() != std::exp2(tables.inputs[i].width)) {
            fail("a table has {} entries for an input of {} bits", tables.entries[i].size(), tables.inputs[i].width);
        }
    }
}

void checkSoftmax(const TableSoftmax& softmax, Shape shape) {
    checkAxes(softmax.axes, shape);
    checkFinite(Tensor::scalar(softmax.scale), "scale");
    checkQuantiser(softmax.exponentialQuantiser, shape);
    if (softmax.gapExponentials) {
        checkTables(*softmax.gapExponentials, shape);
    }
    for (const int axis : softmax.axes) {
        shape[axis] = 1;
    }
    checkTables(softmax.reciprocals, shape);
}

Shape denseShape(const Dense& dense, Shape shape) {
    checkShape(dense.kernel, {lastExtent(shape), lastExtent(dense.kernel.values.shape())}, "kernel");
    shape.back() = dense.kernel.values.shape().back();
    checkBroadcasts(dense.bias, shape, "bias");
    return shape;
}

/// The transposition that puts a windowed layer's channels last.
std::vector<int> layoutAxes(const Shape& input, const Window& window, bool channelsFirst) {
    if (input.size() <= window.size()) {
        fail("its input {} has too few axes for a window of {}", toString(input), window.size());
    }
    return channelsFirst ? channelsLastAxes(sizeOf(input), sizeOf(window)) : countingTo(sizeOf(input));
}

Shape transposedOutputShape(Shape shape, const Window& window, int filters) {
    for (int i = 0; i < sizeOf(window); ++i) {
        const WindowAxis& axis = window[i];
        int& extent = shape[shape.size() - 1 - window.size() + i];
        const long long length = (extent - 1LL) * axis.stride + (axis.size - 1LL) * axis.dilation + 1;
        const long long padding = 1LL * axis.padBefore + axis.padAfter;
        if (axis.stride < 1 || axis.dilation < 1 || length + std::abs(padding) > maxTensorElements) {
            fail("the window's stride, dilation or padding is out of range");
        }
        extent = static_cast<int>(length - padding);
    }
    shape.back() = filters;
    return shape;
}

Shape convolutionShape(const Convolution& convolution, const Shape& input) {
    const std::vector<int> axes = layoutAxes(input, convolution.window, convolution.channelsFirst);
    const Shape inside = permuted(input, axes);
    const int filters = lastExtent(convolution.kernel.values.shape());
    if (convolution.groups < 1 || inside.back() % convolution.groups != 0 || filters % convolution.groups != 0) {
        fail("{} groups do not divide {} channels and {} filters", convolution.groups, inside.back(), filters);
    }
    Shape kernel;
    for (const WindowAxis& axis : convolution.window) {
        kernel.push_back(axis.size);
    }
    kernel.insert(kernel.end(), {inside.back() / convolution.groups, filters});
    checkShape(convolution.kernel, kernel, "kernel");
    checkBroadcasts(convolution.bias, {filters}, "bias");
    return permuted(convolution.transposed ? transposedOutputShape(inside, convolution.window, filters)
                                           : windowOutputShape(inside, convolution.window, filters),
                    inverseAxes(axes));
}

/// Throws if a window can lie wholly in the padding, where it would have nothing to reduce.
void checkWindowsTouchInput(const WindowAxis& axis, int length) {
    const std::vector<int> sources = windowSources({length, 1}, {axis});
    for (auto cells = sources.begin(); cells != sources.end(); cells += axis.size) {
        if (*std::max_element(cells, cells + axis.size) < 0) {
            fail("a window lies wholly in the padding");
        }
    }
}

Shape poolShape(const Pool& pool, const Shape& input) {
    const std::vector<int> axes = layoutAxes(input, pool.window, pool.channelsFirst);
    const Shape inside = permuted(input, axes);
    const Shape output = windowOutputShape(inside, pool.window, inside.back());
    if (!pool.overhang.empty() && pool.overhang.size() != pool.window.size()) {
        fail("its overhang does not match its window");
    }
    for (int i = 0; i < sizeOf(pool.window) && !(pool.countsPadding && pool.kind == Pool::Kind::Average); ++i) {
        checkWindowsTouchInput(pool.window[i], inside[inside.size() - 1 - pool.window.size() + i]);
    }
    return permuted(output, inverseAxes(axes));
}

Shape reshaped(const Shape& shape, const std::optional<Shape>& wanted) {
    if (wanted && elementCount(*wanted) != elementCount(shape)) {
        fail("the shape {} cannot be reshaped to {}", toString(shape), toString(*wanted));
    }
    return wanted.value_or(shape);
}

/// The shape after each axis is replaced by a list of places in it, none of which may be below `least`.
template <typename Place>
Shape resampledShape(Shape shape, const std::vector<std::vector<Place>>& lists, Place least) {
    if (lists.size() != shape.size()) {
        fail("it acts on {} axes, but its input has the shape {}", lists.size(), toString(shape));
    }
    for (int axis = 0; axis < sizeOf(shape); ++axis) {
        if (!std::all_of(lists[axis].begin(), lists[axis].end(),
                         [&](Place place) { return place >= least && place <= shape[axis] - 1; })) {
            fail("it reads beyond the {} positions of axis {}", shape[axis], axis);
        }
        shape[axis] = lists[axis].empty() ? shape[axis] : sizeOf(lists[axis]);
    }
    return shape;
}

/// The outputs of either kind of attention, from the shapes of its three projections.
std::vector<Shape> attentionShapes(const auto& attention, const Shape& query, const Shape& key, const Shape& value,
                                   const Dense& output) {
    if (query.size() != 2 || key.size() != 2 || value.size() != 2 || query[1] != key[1] || key[0] != value[0] ||
        attention.heads < 1 || query[1] % attention.heads != 0 || value[1] % attention.heads != 0) {
        fail("query {}, key {} and value {} are not (positions, features) for {} heads", toString(query), toString(key),
             toString(value), attention.heads);
    }
    std::vector<Shape> outputs{denseShape(output, {query[0], value[1]})};
    if (attention.returnsScores) {
        outputs.push_back({attention.heads, query[0], key[0]});
    }
    return outputs;
}

class ShapeInference {
public:
    explicit ShapeInference(const std::vector<Shape>& operands) : operands_(operands) {}

    std::vector<Shape> operator()(const Input& input) const {
        expectOperands(0);
        return {input.shape};
    }

    std::vector<Shape> operator()(const Identity&) const { return {only()}; }
    std::vector<Shape> operator()(const Dense& dense) const { return {denseShape(dense, only())}; }
    std::vector<Shape> operator()(const Convolution& convolution) const {
        return {convolutionShape(convolution, only())};
    }
    std::vector<Shape> operator()(const Pool& pool) const { return {poolShape(pool, only())}; }

    std::vector<Shape> operator()(const SeparableConvolution& separable) const {
        const Shape between = convolutionShape(separable.depthwise, only());
        checkActivation(separable.between, between);
        return {convolutionShape(separable.pointwise, between)};
    }

    std::vector<Shape> operator()(const Einsum& einsum) const {
        expectOperands(2);
        const EinsumEquation equation(einsum.equation, operands_[0], operands_[1]);
        const Shape output = equation.shapeOf(equation.output);
        checkBroadcasts(einsum.bias, output, "bias");
        return {output};
    }

    std::vector<Shape> operator()(const Affine& affine) const {
        checkBroadcasts(affine.scale, only(), "scale");
        checkBroadcasts(affine.bias, only(), "offset");
        return {only()};
    }

    std::vector<Shape> operator()(const LayerNorm& norm) const {
        checkAxes(norm.axes, only());
        checkBroadcasts(norm.gamma, only(), "gamma");
        checkBroadcasts(norm.beta, only(), "beta");
        if (!std::isfinite(norm.epsilon) || norm.epsilon < 0) {
            fail("its epsilon is {}", norm.epsilon);
        }
        return {only()};
    }

    std::vector<Shape> operator()(const Reduction& reduction) const {
        checkAxes(reduction.axes, only());
        Shape shape;
        for (int axis = 0; axis < sizeOf(only()); ++axis) {
            if (!std::binary_search(reduction.axes.begin(), reduction.axes.end(), axis)) {
                shape.push_back(only()[axis]);
            } else if (reduction.keepsAxes) {
                shape.push_back(1);
            }
        }
        return {shape};
    }

    std::vector<Shape> operator()(const Rearrange& rearrange) const {
        const std::vector<int> all = countingTo(sizeOf(only()));
        const std::vector<int>& axes = rearrange.axes.empty() ? all : rearrange.axes;
        if (!std::is_permutation(axes.begin(), axes.end(), all.begin(), all.end())) {
            fail("{} is no order of the axes of the shape {}", toString(axes), toString(only()));
        }
        return {reshaped(permuted(only(), axes), rearrange.shape)};
    }

    std::vector<Shape> operator()(const Reindex& reindex) const {
        checkFinite(Tensor::scalar(reindex.fill), "padding");
        return {reshaped(resampledShape(only(), reindex.positions, -1), reindex.shape)};
    }

    std::vector<Shape> operator()(const Interpolate& interpolate) const {
        return {resampledShape(only(), interpolate.coordinates, 0.0)};
    }

    std::vector<Shape> operator()(const Merge&) const {
        return {std::accumulate(operands_.begin(), operands_.end(), first(), broadcastShape)};
    }

    std::vector<Shape> operator()(const Concatenate& concatenate) const {
        Shape joined = first();
        checkAxes({concatenate.axis}, joined);
        joined[concatenate.axis] = 0;
        for (Shape shape : operands_) {
            const int extent =
                shape.size() == joined.size() ? std::exchange(shape[concatenate.axis], joined[concatenate.axis]) : 0;
            if (shape != joined) {
                fail("its operands differ in shape beside axis {}", concatenate.axis);
            }
            joined[concatenate.axis] += extent;
            elementCount(joined);
        }
        return {joined};
    }

    std::vector<Shape> operator()(const Embedding& embedding) const {
        const int width = lastExtent(embedding.table.values.shape());
        checkShape(embedding.table, {embedding.table.values.shape().front(), width}, "table");
        Shape shape = only();
        shape.push_back(width);
        return {shape};
    }

    std::vector<Shape> operator()(const Recurrent& recurrent) const {
        const int directions = sizeOf(recurrent.directions);
        if (first().size() != 2 || directions < 1 || directions > 2) {
            fail("it needs an input of (steps, features), not {}, and one or two directions", toString(first()));
        }
        std::vector<Shape> outputs;
        std::vector<Shape> states;
        for (const Recurrent::Direction& direction : recurrent.directions) {
            const int units = checkedUnits(direction, gateCount(recurrent.cell));
            outputs.push_back(recurrent.returnsSequences ? Shape{first()[0], units} : Shape{units});
            states.insert(states.end(), stateCount(recurrent.cell), {units});
        }
        if (operands_.size() > 1 && !std::equal(states.begin(), states.end(), operands_.begin() + 1, operands_.end())) {
            fail("its initial states do not match its {} states of shape {}", states.size(), toString(states[0]));
        }
        if (directions == 2 && recurrent.mergeMode == Recurrent::MergeMode::Concatenate) {
            outputs[0].back() += outputs[1].back();
            outputs.pop_back();
        } else if (directions == 2 && recurrent.mergeMode != Recurrent::MergeMode::None) {
            outputs = {broadcastShape(outputs[0], outputs[1])};
        }
        if (recurrent.returnsState) {
            outputs.insert(outputs.end(), states.begin(), states.end());
        }
        return outputs;
    }

    std::vector<Shape> operator()(const Attention& attention) const {
        expectOperands(3);
        return attentionShapes(attention, denseShape(attention.query, operands_[0]),
                               denseShape(attention.key, operands_[1]), denseShape(attention.value, operands_[2]),
                               attention.output);
    }

    std::vector<Shape> operator()(const QuantisedAttention& attention) const {
        expectOperands(operands_.size() == 4 ? 4 : 3);
        const auto projected = [](const QuantisedAttention::Projection& projection, Shape shape,
                                  const std::optional<QuantisedAttention::Projection>& mixer) {
            if (mixer && shape.size() == 2) {
                checkQuantiser(mixer->input, shape);
                shape[0] = denseShape(mixer->dense, {shape[0]})[0];
            }
            checkQuantiser(projection.input, shape);
            return denseShape(projection.dense, shape);
        };
        const Shape query = projected(attention.query, operands_[0], std::nullopt);
        const Shape key = projected(attention.key, operands_[1], attention.keyMixer);
        const Shape value = projected(attention.value, operands_[2], attention.valueMixer);
        std::vector<Shape> outputs = attentionShapes(attention, query, key, value, attention.output.dense);
        const int heads = attention.heads;
        checkQuantiser(attention.query.output, {query[0], heads, query[1] / heads});
        checkQuantiser(attention.key.output, {key[0], heads, key[1] / heads});
        checkQuantiser(attention.value.output, {value[0], heads, value[1] / heads});
        checkQuantiser(attention.output.input, {query[0], heads, value[1] / heads});
        checkQuantiser(attention.output.output, outputs.front());
        const Shape scores{heads, query[0], key[0]};
        checkQuantiser(attention.scoreQuantiser, scores);
        checkQuantiser(attention.weightQuantiser, scores);
        checkSoftmax(attention.softmax, scores);
        if (operands_.size() == 4) {
            checkBroadcasts(Tensor::filled(operands_[3], 0), scores, "mask");
        }
        return outputs;
    }

    std::vector<Shape> operator()(const Lookup& lookup) const {
        Shape shape = only();
        if (lookup.sums) {
            lastExtent(shape);
            shape.push_back(lastExtent(lookup.tables.inputs.shape()));
        }
        checkTables(lookup.tables, shape);
        if (lookup.sums) {
            shape.erase(shape.end() - 2);
        }
        return {shape};
    }

    std::vector<Shape> operator()(const TableSoftmax& softmax) const {
        checkSoftmax(softmax, only());
        return {only()};
    }

private:
    void expectOperands(int count) const {
        if (sizeOf(operands_) != count) {
            fail("it takes {} operands, not {}", count, operands_.size());
        }
    }

    const Shape& only() const {
        expectOperands(1);
        return operands_[0];
    }

    const Shape& first() const { return operands_.empty() ? only() : operands_[0]; }

    int checkedUnits(const Recurrent::Direction& direction, int gates) const {
        const int columns = lastExtent(direction.kernel.values.shape());
        const int units = ceilDivide(columns, gates);
        checkShape(direction.kernel, {first()[1], units * gates}, "kernel");
        checkShape(direction.recurrentKernel, {units, columns}, "recurrent kernel");
        checkBroadcasts(direction.bias, {columns}, "bias");
        checkBroadcasts(direction.recurrentBias, {columns}, "recurrent bias");
        checkActivation(direction.activation, {units});
        checkActivation(direction.gateActivation, {units});
        checkActivation(direction.outputActivation.value_or(Activation()), {units});
        checkQuantiser(direction.stateQuantiser, {units});
        if (direction.learned) {
            checkQuantiser(direction.learned->input, {first()[1]});
            checkQuantiser(direction.learned->sum, {units});
            checkQuantiser(direction.learned->gates, {2 * units});
            checkQuantiser(direction.learned->reset, {units});
        }
        return units;
    }

    const std::vector<Shape>& operands_;
};

} // namespace

std::vector<Shape> inferShapes(const Layer& layer, const std::vector<Shape>& operands) {
    for (const Operand& operand : layer.operands) {
        if (operand.constant) {
            checkBroadcasts(operand.constant, operand.constant->values.shape(), "constant");
        }
    }
    for (int i = 0; i < sizeOf(layer.inputQuantisers); ++i) {
        checkQuantiser(layer.inputQuantisers[i], operands.at(i));
    }
    std::vector<Shape> shapes = std::visit(ShapeInference(operands), layer.operation);
    for (const Shape& shape : shapes) {
        elementCount(shape);
    }
    if (std::holds_alternative<Input>(layer.operation) && !layer.activation.isIdentity()) {
        fail("an input cannot have an activation");
    }
    checkActivation(layer.activation, shapes.front());
    return shapes;
}

std::vector<int> channelsLastAxes(int rank, int spatialAxes) {
    std::vector<int> axes = countingTo(rank);
    std::rotate(axes.end() - spatialAxes - 1, axes.end() - spatialAxes, axes.end());
    return axes;
}

std::vector<int> inverseAxes(const std::vector<int>& axes) {
    std::vector<int> inverse(axes.size());
    for (int i = 0; i < sizeOf(axes); ++i) {
        inverse[axes[i]] = i;
    }
    return inverse;
}

std::vector<int> countingTo(int count) {
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

int gateCount(Recurrent::Cell cell) {
    if (cell == Recurrent::Cell::Simple) {
        return 1;
    }
    return cell == Recurrent::Cell::Lstm ? 4 : 3;
}

int stateCount(Recurrent::Cell cell) {
    return cell == Recurrent::Cell::Lstm ? 2 : 1;
}

} // namespace lutra
