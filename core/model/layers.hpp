#pragma once

#include "core/model/activation.hpp"

/// What layers compute, in terms that do not depend on the framework. Axes count from 0, without the batch axis.
/// Layers with a window take leading axes beyond their own as repeats, which is what TimeDistributed needs.
namespace lutra::layers {

struct Input {
    Shape shape;
    /// The file declares whole numbers, such as token ids.
    bool integral = false;
    /// The type that the file says the samples have.
    std::optional<FixedType> declared;
};

/// Passes its input on: Dropout, or a layer that is only its activation.
struct Identity {};

/// On the last axis. Kernel (inputs, outputs); the bias is broadcast against the output.
struct Dense {
    Weights kernel;
    std::optional<Weights> bias;
};

/// Kernel (window..., channels / groups, filters). A depthwise one has one group a channel.
/// The input is (repeats..., spatial..., channels), or (repeats..., channels, spatial...) if `channelsFirst`.
struct Convolution {
    Weights kernel;
    std::optional<Weights> bias;
    Window window;
    int groups = 1;
    bool channelsFirst = false;
    /// Scatters: input i reaches outputs i * stride + k * dilation - padBefore for kernel cell k, and the output has
    /// (length - 1) * stride + span - padBefore - padAfter cells. Here the pads may be negative.
    bool transposed = false;
};

/// A depthwise convolution without bias, then a pointwise one.
struct SeparableConvolution {
    Convolution depthwise;
    Convolution pointwise;
    /// QKeras can quantise the values between the two.
    Activation between;
};

/// A product of two operands, either of which may be a constant: EinsumDense, Dot, MatMul.
struct Einsum {
    /// Without the batch axis and without ellipses, such as "ab,bc->ac". A letter appears once in an operand,
    /// and stands for one extent.
    std::string equation;
    /// Broadcast against the output.
    std::optional<Weights> bias;
    /// Scales both operands to unit length along the summed axes first.
    bool normalise = false;
};

/// x * scale + bias, both broadcast against the input: BatchNormalization at inference, Rescaling, Normalization.
struct Affine {
    Weights scale;
    Weights bias;

    /// In float32, as the frameworks do: scale = gamma / sqrt(variance + epsilon), bias = beta - scale * mean.
    static Affine ofBatchNorm(const Tensor& gamma, const Tensor& beta, const Tensor& mean, const Tensor& variance,
                              double epsilon);
};

struct LayerNorm {
    /// Ascending.
    std::vector<int> axes;
    /// Broadcast against the input.
    std::optional<Weights> gamma;
    std::optional<Weights> beta;
    double epsilon = 1e-3;
    /// Without it, the input is only divided by its root mean square.
    bool subtractsMean = true;
};

/// Laid out as Convolution is. Padding never wins a maximum.
struct Pool {
    enum class Kind { Max, Average };
    Kind kind = Kind::Max;
    Window window;
    bool channelsFirst = false;
    /// Whether an average's divisor counts the padding.
    bool countsPadding = false;
    /// For each axis, the cells of padAfter that only let the last window hang over, and are never counted.
    /// Empty means none.
    std::vector<int> overhang;
};

/// Over whole axes, as global pooling is.
struct Reduction {
    enum class Kind { Max, Min, Sum, Mean };
    Kind kind = Kind::Mean;
    /// Ascending.
    std::vector<int> axes;
    bool keepsAxes = false;
};

/// Transposes the input, if `axes` is not empty, and then gives it `shape`, if there is one.
struct Rearrange {
    std::vector<int> axes;
    std::optional<Shape> shape;
};

/// Picks positions along each axis: padding, cropping, slicing, reversing, tiling, nearest upsampling.
struct Reindex {
    /// One list an axis: the input position of each output position, or -1 for `fill`. An empty list keeps the axis.
    std::vector<std::vector<int>> positions;
    double fill = 0;
    /// A shape for the result, such as one without an axis of which a single position was picked.
    std::optional<Shape> shape;
};

/// Linear interpolation along each axis.
struct Interpolate {
    /// One list an axis: where each output position lies in the input, from 0 to length - 1. An empty list keeps it.
    std::vector<std::vector<double>> coordinates;
};

/// Combines two or more operands, any of which may be constants, with NumPy's broadcasting.
struct Merge {
    /// Select takes three, and gives the second where the first is not zero, and else the third.
    enum class Kind { Add, Subtract, Multiply, Divide, Average, Maximum, Minimum, Select };
    Kind kind = Kind::Add;
};

struct Concatenate {
    int axis = 0;
};

/// Replaces each input value by that row of the table, which is (rows, width).
struct Embedding {
    Weights table;
};

/// Input (steps, features), optionally followed by the initial states of each direction (h, and then c for an LSTM).
/// Outputs: one for the layer, or one a direction if they are not merged; then the final states if `returnsState`.
struct Recurrent {
    enum class Cell { Simple, Lstm, Gru };
    enum class MergeMode { Concatenate, Sum, Multiply, Average, None };

    /// HGQ2's further quantisers. With them the state loses nothing between steps.
    struct LearnedQuantisers {
        /// Of each step's features.
        std::optional<Quantiser> input;
        /// Of a simple cell's sums, before its activation.
        std::optional<Quantiser> sum;
        /// Of a GRU's two gates side by side, after their activation.
        std::optional<Quantiser> gates;
        /// Of a GRU's recurrent product before the reset gate acts on it, or else of the state that it has reset.
        std::optional<Quantiser> reset;
    };

    /// Columns are in Keras's order: i, f, g, o for an LSTM and z, r, g for a GRU.
    struct Direction {
        /// (features, gates * units)
        Weights kernel;
        /// (units, gates * units)
        Weights recurrentKernel;
        std::optional<Weights> bias;
        std::optional<Weights> recurrentBias;
        Activation activation = Activation::of(Function::Tanh);
        Activation gateActivation = Activation::of(Function::Sigmoid);
        /// An LSTM's function of the cell state, if it is not `activation`.
        std::optional<Activation> outputActivation;
        /// QKeras quantises the previous states as each step reads them.
        std::optional<Quantiser> stateQuantiser;
        bool readsBackwards = false;
        /// Stores the first step computed last, so that a backward pass returns steps in input order.
        /// Keras's go_backwards alone does not; ONNX's reverse and a Bidirectional's backward half do.
        bool writesBackwards = false;
        std::optional<LearnedQuantisers> learned;
    };

    Cell cell = Cell::Lstm;
    /// One, or two for a bidirectional layer.
    std::vector<Direction> directions;
    MergeMode mergeMode = MergeMode::Concatenate;
    /// A GRU's reset gate acts after the recurrent product.
    bool resetAfter = true;
    bool returnsSequences = false;
    bool returnsState = false;
};

/// Multi-head attention on the operands query, key and value, each (positions, features).
/// Outputs: the result, and then the scores (heads, query positions, key positions) if `returnsScores`.
struct Attention {
    int heads = 1;
    /// Kernels (features, heads * size), and (heads * value size, outputs) for `output`.
    Dense query;
    Dense key;
    Dense value;
    Dense output;
    bool causal = false;
    bool returnsScores = false;
};

/// Reads a table for each element. If it `sums`, the tables' last two axes are (inputs, outputs), and each output is
/// the sum of what its tables give for the last axis of the input.
struct Lookup {
    ElementTables tables;
    bool sums = false;
};

/// A softmax as it was trained for hardware: exponentials, times the reciprocal of their sum.
struct TableSoftmax {
    /// Ascending.
    std::vector<int> axes;
    ElementTables reciprocals;
    /// Read by each element's distance from the largest. Without them, the exponentials are those of x * scale.
    std::optional<ElementTables> gapExponentials;
    double scale = 1;
    std::optional<Quantiser> exponentialQuantiser;
};

/// Attention with a quantiser around each step. A fourth operand is a mask of the scores, positive where they count.
struct QuantisedAttention {
    struct Projection {
        /// Quantisers see the heads as an axis: (positions, heads, size).
        std::optional<Quantiser> input;
        Dense dense;
        std::optional<Quantiser> output;
    };

    int heads = 1;
    Projection query;
    Projection key;
    Projection value;
    Projection output;
    /// A Linformer first mixes the positions of keys and values into fewer, by kernels (positions, fewer positions).
    std::optional<Projection> keyMixer;
    std::optional<Projection> valueMixer;
    /// It holds the scores' scale.
    TableSoftmax softmax;
    /// Before and after the softmax.
    std::optional<Quantiser> scoreQuantiser;
    std::optional<Quantiser> weightQuantiser;
    bool causal = false;
    bool returnsScores = false;
};

} // namespace lutra::layers
