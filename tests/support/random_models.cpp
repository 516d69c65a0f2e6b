#include "tests/support/random_models.hpp"

#include "core/base/utility.hpp"
#include "core/model/model_builder.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>

namespace lutra::testing {
namespace {

using namespace layers;

/// Adds layers to a graph. Draws from the dice are separate statements or sit in braces, which fixes their order.
class GraphMaker {
public:
    explicit GraphMaker(unsigned seed) : dice_(seed), builder_("random", Framework::Keras3) {}

    Model make(unsigned firstKind, int layers) {
        Operand last = input({dice_.between(2, 4), dice_.between(2, 5), dice_.between(1, 4)});
        std::vector<Operand> made{last};
        for (int layer = 0; layer < layers; ++layer) {
            const Operand from = dice_.oneIn(4) ? made[dice_.between(0, sizeOf(made) - 1)] : last;
            last = addKind(layer == 0 ? firstKind : dice_.between(0, randomLayerKinds - 1), small(from));
            made.push_back(last);
        }
        return std::move(builder_).finish(unreadOutputs());
    }

private:
    Operand addKind(unsigned kind, const Operand& x) {
        static constexpr std::array makers{&GraphMaker::dense,     &GraphMaker::identity,    &GraphMaker::convolution,
                                           &GraphMaker::separable, &GraphMaker::einsum,      &GraphMaker::affine,
                                           &GraphMaker::layerNorm, &GraphMaker::pool,        &GraphMaker::reduction,
                                           &GraphMaker::transpose, &GraphMaker::reindex,     &GraphMaker::interpolate,
                                           &GraphMaker::merge,     &GraphMaker::concatenate, &GraphMaker::embedding,
                                           &GraphMaker::recurrent, &GraphMaker::attention};
        // Every Operation but Input.
        // All but the Input, and the three operations that only HGQ2's layers have.
        static_assert(makers.size() == randomLayerKinds && makers.size() + 4 == std::variant_size_v<Operation>);
        return (this->*makers[kind % randomLayerKinds])(x);
    }

    std::vector<Operand> unreadOutputs() const {
        std::vector<Operand> outputs;
        const Model& model = builder_.model();
        const auto consumers = model.consumers();
        for (LayerId layer = 0; layer < sizeOf(model.layers); ++layer) {
            for (int output = consumers[layer].empty() ? 0 : 1; output < sizeOf(model.layers[layer].outputShapes);
                 ++output) {
                outputs.push_back({layer, output});
            }
        }
        return outputs;
    }

    Operand add(const char* kind, Operation operation, std::vector<Operand> operands, Activation activation = {}) {
        return builder_.add({.name = fmt::format("layer{}", builder_.model().layers.size()),
                             .kind = kind,
                             .operation = std::move(operation),
                             .operands = std::move(operands),
                             .activation = std::move(activation)});
    }

    Shape shapeOf(const Operand& x) const { return builder_.shapeOf(x); }
    Operand input(const Shape& shape) { return add("InputLayer", Input{shape}, {}); }
    Operand reshape(const Operand& x, const Shape& shape) { return add("Reshape", Rearrange{.shape = shape}, {x}); }

    /// Keeps tensors from growing without end.
    Operand small(const Operand& x) {
        constexpr int mostElements = 96;
        const int size = elementCount(shapeOf(x));
        return size <= mostElements ? x : add("Dense", denseOf(size, 12), {reshape(x, {size})});
    }

    Operand withRank(const Operand& x, int rank) {
        if (sizeOf(shapeOf(x)) == rank) {
            return x;
        }
        Shape shape(rank, 1);
        for (int rest = elementCount(shapeOf(x)), factor = 2; rest > 1; ++factor) {
            for (; rest % factor == 0; rest /= factor) {
                shape[dice_.between(0, rank - 1)] *= factor;
            }
        }
        return reshape(x, shape);
    }

    Weights weights(const Shape& shape) {
        const Tensor values = dice_.tensor(shape, dice_.pick({0.3, 1.0, 3.0}));
        if (!dice_.oneIn(4)) {
            return {values};
        }
        std::vector<double> pruned;
        for (const double value : values.values()) {
            pruned.push_back(dice_.oneIn(3) ? value : 0);
        }
        return {Tensor(shape, pruned)};
    }

    std::optional<Weights> bias(int size) { return dice_.oneIn(4) ? std::nullopt : std::optional(weights({size})); }
    Dense denseOf(int inputs, int outputs) { return {weights({inputs, outputs}), bias(outputs)}; }

    Activation activation() {
        Activation result;
        if (dice_.oneIn(2)) {
            result = Activation::of(
                dice_.oneIn(3) ? Function::Relu
                               : static_cast<Function>(dice_.between(0, static_cast<int>(Function::LogSoftmax))));
        }
        if (result.function == Function::Prelu) {
            result.slopes = weights({1});
        } else if (result.function == Function::Relu && dice_.oneIn(3)) {
            result.slope = dice_.pick({0.0, 0.1});
            result.ceiling = 1.5;
        } else if (result.function == Function::Clamp) {
            result.floor = -0.75;
            result.ceiling = 1;
        }
        if (dice_.oneIn(8)) {
            result.quantiser = GridQuantiser{dice_.type(2, 10)};
        } else if (dice_.oneIn(16)) {
            result.quantiser = StepQuantiser{{{-0.5, false}, {0.5, true}}, {-1, 0, 1}};
        }
        return result;
    }

    /// A window that fits the spatial axes, which start at `firstAxis`, and never lies wholly in the padding.
    Window window(const Shape& shape, int firstAxis, bool dilates) {
        Window axes;
        for (int axis = firstAxis; axis < firstAxis + sizeOf(shape) - 1; ++axis) {
            const WindowAxis plain{dice_.between(1, 3), dice_.between(1, 2), dilates ? dice_.between(1, 2) : 1};
            axes.push_back(plain.span() > shape[axis] || dice_.oneIn(2) ? plain.paddedSame(shape[axis]) : plain);
        }
        return axes;
    }

    Convolution convolutionOf(const Window& axes, int channels, int groups, int filters) {
        Shape kernel;
        for (const WindowAxis& axis : axes) {
            kernel.push_back(axis.size);
        }
        kernel.insert(kernel.end(), {channels / groups, filters});
        return {.kernel = weights(kernel), .bias = bias(filters), .window = axes, .groups = groups};
    }

    Operand dense(const Operand& any) {
        const Operand x = withRank(any, dice_.between(1, 2));
        const Dense layer = denseOf(shapeOf(x).back(), dice_.oneIn(4) ? dice_.between(30, 40) : dice_.between(1, 9));
        return add("Dense", layer, {x}, activation());
    }

    Operand identity(const Operand& x) { return add("Activation", Identity{}, {x}, activation()); }

    Operand convolution(const Operand& any) {
        const Operand x = withRank(any, dice_.between(2, 3));
        const bool channelsFirst = dice_.oneIn(3);
        const int channels = channelsFirst ? shapeOf(x).front() : shapeOf(x).back();
        const int groups = dice_.oneIn(3) ? channels : 1;
        const Window axes = window(shapeOf(x), channelsFirst ? 1 : 0, true);
        Convolution layer = convolutionOf(axes, channels, groups, groups * dice_.between(1, groups == 1 ? 7 : 2));
        layer.channelsFirst = channelsFirst;
        layer.transposed = dice_.oneIn(5);
        return add("Conv", layer, {x}, activation());
    }

    Operand separable(const Operand& any) {
        const Operand x = withRank(any, 2);
        const int channels = shapeOf(x).back();
        SeparableConvolution layer{convolutionOf(window(shapeOf(x), 0, false), channels, channels, channels),
                                   convolutionOf({WindowAxis()}, channels, 1, 3)};
        layer.depthwise.bias.reset();
        return add("SeparableConv1D", layer, {x}, activation());
    }

    Operand einsum(const Operand& any) {
        const Operand x = withRank(any, 2);
        const Shape other{dice_.between(1, 3), shapeOf(x)[1]};
        const Operand y = dice_.oneIn(2) ? input(other) : Operand{.constant = weights(other)};
        const Einsum layer{"ab,cb->ac", bias(1), !y.constant && dice_.oneIn(4)};
        return add("Einsum", layer, dice_.oneIn(2) ? std::vector{x, y} : std::vector{y, x});
    }

    Operand affine(const Operand& x) {
        const Affine layer{weights({shapeOf(x).back()}), weights({shapeOf(x).back()})};
        return add("BatchNormalization", layer, {x}, activation());
    }

    Operand layerNorm(const Operand& x) {
        const int size = shapeOf(x).back();
        return add("LayerNormalization", LayerNorm{{sizeOf(shapeOf(x)) - 1}, bias(size), bias(size)}, {x});
    }

    Operand pool(const Operand& any) {
        const Operand x = withRank(any, dice_.between(2, 3));
        const Pool layer{.kind = dice_.pick({Pool::Kind::Max, Pool::Kind::Average}),
                         .window = window(shapeOf(x), 0, false),
                         .countsPadding = dice_.oneIn(3)};
        return add("Pooling", layer, {x});
    }

    Operand reduction(const Operand& any) {
        const Operand x = withRank(any, 2);
        return add("Reduction",
                   Reduction{static_cast<Reduction::Kind>(dice_.between(0, 3)), {dice_.between(0, 1)}, dice_.oneIn(2)},
                   {x});
    }

    Operand transpose(const Operand& any) {
        const Operand x = withRank(any, 3);
        return add("Permute", Rearrange{.axes = dice_.oneIn(2) ? std::vector{2, 0, 1} : std::vector{1, 0, 2}}, {x});
    }

    Operand reindex(const Operand& x) {
        Reindex layer{.fill = dice_.pick({0.0, 0.0, 1.25})};
        for (const int extent : shapeOf(x)) {
            layer.positions.push_back({dice_.between(-1, extent - 1), dice_.between(-1, extent - 1), extent - 1});
        }
        return add("Reindex", layer, {x});
    }

    Operand interpolate(const Operand& any) {
        const Operand x = withRank(any, 2);
        const double last = shapeOf(x)[0] - 1;
        return add("UpSampling", Interpolate{{{0, last / 4, last / 3, last}, {}}}, {x});
    }

    /// Another operand of the same shape.
    Operand partnerOf(const Operand& x) { return dice_.oneIn(3) ? input(shapeOf(x)) : affine(x); }

    Operand merge(const Operand& x) {
        const Merge layer{static_cast<Merge::Kind>(dice_.between(0, static_cast<int>(Merge::Kind::Minimum)))};
        const bool takesConstant = layer.kind != Merge::Kind::Divide && dice_.oneIn(4);
        const Operand y = takesConstant ? Operand{.constant = weights({shapeOf(x).back()})} : partnerOf(x);
        return add("Merge", layer, {x, y}, activation());
    }

    Operand concatenate(const Operand& x) {
        const Concatenate layer{dice_.between(0, sizeOf(shapeOf(x)) - 1)};
        return add("Concatenate", layer, {x, partnerOf(x)});
    }

    Operand embedding(const Operand& any) {
        const Operand x = withRank(any, 1);
        return add("Embedding", Embedding{weights({dice_.between(2, 6), dice_.between(1, 3)})}, {x});
    }

    Operand recurrent(const Operand& any) {
        const Operand x = withRank(any, 2);
        Recurrent layer{.cell = static_cast<Recurrent::Cell>(dice_.between(0, 2)),
                        .mergeMode = static_cast<Recurrent::MergeMode>(dice_.between(0, 4)),
                        .resetAfter = dice_.oneIn(2),
                        .returnsSequences = dice_.oneIn(2),
                        .returnsState = dice_.oneIn(3)};
        const int units = dice_.between(1, 4);
        const int columns = units * gateCount(layer.cell);
        const bool hasTwoBiases = layer.cell == Recurrent::Cell::Gru && layer.resetAfter;
        for (int direction = 0, directions = dice_.between(1, 2); direction < directions; ++direction) {
            layer.directions.push_back({.kernel = weights({shapeOf(x)[1], columns}),
                                        .recurrentKernel = weights({units, columns}),
                                        .bias = bias(columns),
                                        .recurrentBias = hasTwoBiases ? bias(columns) : std::nullopt,
                                        .readsBackwards = direction == 1 || dice_.oneIn(3),
                                        .writesBackwards = direction == 1});
        }
        std::vector operands{x};
        for (int states = dice_.oneIn(3) ? stateCount(layer.cell) * sizeOf(layer.directions) : 0; states > 0;
             --states) {
            operands.push_back(input({units}));
        }
        return add("RNN", layer, operands);
    }

    Operand attention(const Operand& any) {
        constexpr int mostPositions = 6;
        Operand x = withRank(any, 2);
        x = shapeOf(x)[0] > mostPositions ? reindex(x) : x;
        const int features = shapeOf(x)[1];
        const int heads = dice_.between(1, 2);
        const Attention layer{heads,
                              denseOf(features, 2 * heads),
                              denseOf(features, 2 * heads),
                              denseOf(features, 3 * heads),
                              denseOf(3 * heads, 4),
                              dice_.oneIn(3),
                              dice_.oneIn(3)};
        return add("MultiHeadAttention", layer, {x, x, x});
    }

    Dice dice_;
    ModelBuilder builder_;
};

} // namespace

Tensor Dice::tensor(const Shape& shape, double reach) {
    std::vector<double> values(elementCount(shape));
    std::ranges::generate(values, [&] { return real(reach); });
    return {shape, std::move(values)};
}

FixedType Dice::type(int leastWidth, int mostWidth) {
    const int width = between(leastWidth, mostWidth);
    return {.width = width,
            .integer = oneIn(6) ? between(-4, width + 4) : between(1, 7),
            .isSigned = !oneIn(5),
            .rounding = oneIn(3) ? Rounding::Trn : allRoundings[between(0, sizeOf(allRoundings) - 1)],
            .overflow = oneIn(3) ? Overflow::Wrap : allOverflows[between(0, sizeOf(allOverflows) - 1)]};
}

Model randomModel(unsigned seed, int layers) {
    const Model model = GraphMaker(seed).make(seed, layers);
    return seed % 5 == 4 ? withElementQuantisers(model, seed) : model;
}

ElementTypes Dice::types(const Shape& shape, int mostWidth) {
    const FixedType modes = type(1, 1);
    const bool sharesModes = oneIn(2);
    std::vector<FixedType> all(elementCount(shape));
    for (FixedType& element : all) {
        element = type(1, mostWidth);
        element.rounding = sharesModes ? modes.rounding : element.rounding;
        element.overflow = sharesModes ? modes.overflow : element.overflow;
        element.width = oneIn(5) ? 0 : element.width;
    }
    return {shape, std::move(all)};
}

Model withElementQuantisers(const Model& model, unsigned seed) {
    Dice dice(seed);
    ModelBuilder builder(model.name, model.framework);
    for (Layer layer : model.layers) {
        if (!layer.operands.empty() && !dice.oneIn(3)) {
            Shape shape = layer.outputShapes.front();
            for (int& extent : shape) {
                extent = dice.oneIn(3) ? 1 : extent;
            }
            layer.activation.quantiser = dice.types(shape, 9);
        }
        layer.outputShapes.clear();
        builder.add(std::move(layer));
    }
    return std::move(builder).finish(model.outputs);
}

std::vector<Array> randomInputs(const Model& model, unsigned seed, std::size_t samples) {
    Dice dice(seed);
    std::vector<Array> inputs;
    for (const Shape& shape : model.inputShapes()) {
        std::vector<double> values(samples * elementCount(shape));
        for (double& value : values) {
            if (dice.oneIn(8)) {
                const int numerator = dice.between(-9, 9);
                value = std::ldexp(numerator, -dice.between(0, 14));
            } else {
                value = dice.real(dice.oneIn(20) ? 300 : 2);
            }
        }
        inputs.emplace_back(shape, std::move(values));
    }
    return inputs;
}

} // namespace lutra::testing
