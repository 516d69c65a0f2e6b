#include "app/calibrate/row_circuit.hpp"

#include "app/calibrate/row_weights.hpp"
#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra::calibrate {
namespace {

using namespace circuit;

/// hls4ml's defaults.
constexpr int tableEntries = 1024;
constexpr int tableBits = 18;
/// Where each element has its own width, the typical one is this much narrower than the widest.
constexpr int elementWidthSlack = 2;

/// The tensor between two layers.
struct Pixels {
    int count = 1;
    int channels = 1;
    FixedType type;

    int elements() const { return elementCount({count, channels}); }
};

bool mentions(std::string_view text, std::string_view word) {
    return text.find(word) != std::string_view::npos;
}

/// Builds the units of one layer.
class LayerBuilder {
public:
    LayerBuilder(const Row& row, const RowLayer& layer, const Pixels& arriving)
        : row_(row), layer_(layer), streams_(row.target.io == IoType::Stream), in_(arriving) {
        in_.type = layer.input.value_or(arriving.type);
        if (layer.inputs > 0 && (!layer.inputSize.empty() || layer.steps > 0)) {
            in_.count = layer.steps > 0 ? layer.steps : elementCount(layer.inputSize);
            in_.channels = layer.inputs;
        } else if (layer.inputs > 0 && layer.inputs != in_.elements()) {
            in_.channels = layer.channels > 0 ? layer.channels : layer.inputs;
            in_.count = ceilDivide(layer.inputs, in_.channels);
        }
        out_ = in_;
        out_.type = layer.output.value_or(in_.type);
        if (!layer.outputSize.empty()) {
            out_.count = elementCount(layer.outputSize);
        }
        build();
    }

    const Pixels& input() const { return in_; }
    const Pixels& output() const { return out_; }
    const std::vector<Unit>& units() const { return units_; }

private:
    void build() {
        const std::string& kind = layer_.kind;
        if (mentions(kind, "lstm") || mentions(kind, "gru") || mentions(kind, "rnn")) {
            addRecurrent();
            return;
        }
        FixedType exact = in_.type;
        if (mentions(kind, "dense") || mentions(kind, "conv")) {
            addProduct();
            exact = layer_.accumulator.value_or(out_.type);
        } else if (mentions(kind, "pool")) {
            addPool();
        } else if (mentions(kind, "norm") && layer_.weight) {
            addMultiply(layer_.weight->width, rowWeights(layer_, lanes(), 1, 1));
            add(Map{.op = Map::Op::Add, .bits = out_.type.width});
        } else if (mentions(kind, "norm") || (kind == "merge" && !mentions(layer_.op, "concat"))) {
            add(Map{.op = Map::Op::Add, .bits = out_.type.width});
        } else if (kind == "activation") {
            addActivation();
        } else {
            add(Map{});
        }
        Unit& last = units_.back();
        last.rounds = out_.type.rounding != Rounding::Trn && out_.type.fraction() < exact.fraction();
        last.saturates = out_.type.overflow != Overflow::Wrap && out_.type.integer < exact.integer;
    }

    int lanes() const { return streams_ ? out_.channels : out_.elements(); }
    int inputBits() const { return std::max(1, in_.type.width - (row_.hasElementWidths ? elementWidthSlack : 0)); }

    /// Appends a unit that follows the last one.
    Unit& add(decltype(Unit::work) work) {
        Unit unit{.work = std::move(work),
                  .lanes = lanes(),
                  .passes = streams_ ? out_.count : 1,
                  .resultBits = out_.type.width};
        if (!units_.empty()) {
            unit.after = {sizeOf(units_) - 1};
        }
        return units_.emplace_back(std::move(unit));
    }

    void addMultiply(int factorBits, std::optional<WeightStatistics> constants) {
        add(Map{.op = Map::Op::Multiply,
                .bits = inputBits(),
                .factorBits = factorBits,
                .constants = std::move(constants),
                .reuse = layer_.reuse});
    }

    WindowBuffer window() const {
        Shape input = layer_.inputSize;
        input.push_back(in_.channels);
        Window axes(layer_.inputSize.size());
        for (std::size_t axis = 0; axis < std::min(axes.size(), layer_.kernel.size()); ++axis) {
            axes[axis].size = layer_.kernel[axis];
        }
        return windowBufferOf(input, axes, in_.type.width);
    }

    Product matrix(int inputs, int outputs, int reuse, int perInput) const {
        const FixedType sum = layer_.accumulator.value_or(out_.type);
        const int weights = elementCount({inputs, outputs});
        Product product{.inputs = inputs,
                        .outputs = outputs,
                        .inputBits = inputBits(),
                        .weightBits = layer_.weight.value_or(FixedType{}).width,
                        .accumulatorBits = sum.width,
                        .strategy = layer_.strategy,
                        .reuse = std::min(reuse, weights),
                        .multipliers = ceilDivide(weights, reuse),
                        .roundsTerms = sum.rounding != Rounding::Trn,
                        .saturatesTerms = sum.overflow != Overflow::Wrap};
        if (product.isRolled()) {
            product.storage = memoryStorageOf(1.0 * product.multipliers * product.weightBits, product.reuse);
        } else {
            product.constants = rowWeights(layer_, 1.0 * weights / perInput, perInput, inputs);
            // hls4ml lowers its limit on multipliers by the share of the zeros.
            const int zeros = std::max(0, weights - static_cast<int>(product.constants->nonZero));
            product.multipliers = std::max(1, product.multipliers - zeros / reuse);
        }
        return product;
    }

    void addProduct() {
        const bool depthwise = mentions(layer_.kind, "depthwise");
        const bool slides = !layer_.inputSize.empty();
        const int cells = elementCount(layer_.kernel);
        out_.channels = layer_.outputs > 0 ? layer_.outputs : in_.channels;
        out_.count = slides ? out_.count : 1;
        const int inputs = depthwise ? cells : elementCount({cells, slides ? in_.channels : in_.elements()});
        Product product = matrix(inputs, out_.channels, layer_.reuse, depthwise ? 1 : out_.channels);
        int passes = 1;
        if (slides && streams_) {
            product.window = window();
            passes = in_.count;
        } else if (slides) {
            // Under Latency, a pointwise convolution along one axis has a matrix for every position.
            const bool unrolled = cells == 1 && layer_.inputSize.size() == 1 && layer_.strategy == Strategy::Latency;
            product.copies = unrolled ? out_.count : std::clamp(layer_.parallelFactor, 1, out_.count);
            passes = ceilDivide(out_.count, product.copies);
        } else if (streams_ && in_.count > 1) {
            add(Map{}).passes = in_.count;
        }
        Unit& unit = add(std::move(product));
        unit.lanes = out_.channels * std::get<Product>(unit.work).copies;
        unit.passes = passes;
    }

    void addPool() {
        const bool global = layer_.kernel.empty();
        Tree tree{.compares = layer_.op != "average", .terms = global ? in_.count : elementCount(layer_.kernel)};
        tree.bits = tree.compares ? in_.type.width : layer_.accumulator.value_or(in_.type).width;
        out_.count = global ? 1 : out_.count;
        if (streams_ && global) {
            tree.terms = 2;
        } else if (streams_) {
            tree.window = window();
        }
        add(tree).passes = streams_ ? in_.count : 1;
    }

    Lookup table(bool clamps) const {
        return {.entries = layer_.tableSize > 0 ? layer_.tableSize : tableEntries, .bits = tableBits, .clamps = clamps};
    }

    void addActivation() {
        const std::string& op = layer_.op;
        const int bits = in_.type.width;
        if (mentions(op, "softmax")) {
            addSoftmax();
        } else if (op == "linear") {
            add(Map{});
        } else if (mentions(op, "hard")) {
            add(Map{.op = Map::Op::Add, .bits = bits});
            add(Map{.op = Map::Op::Select, .bits = bits});
            add(Map{.op = Map::Op::Select, .bits = bits});
        } else if (mentions(op, "relu") || mentions(op, "nary")) {
            add(Map{.op = Map::Op::Select, .bits = bits});
        } else {
            add(table(true));
        }
    }

    void addSoftmax() {
        const int terms = out_.channels;
        const int bits = in_.type.width;
        const auto once = [&](Unit& unit) { unit.lanes = std::max(1, unit.lanes / terms); };
        if (layer_.op == "softmax_stable" || layer_.op == "softmax_argmax") {
            once(add(Tree{.compares = true, .terms = terms, .bits = bits}));
            add(Map{.op = Map::Op::Add, .bits = bits}).saturates = true;
        }
        if (layer_.op == "softmax_argmax") {
            return;
        }
        add(table(false));
        once(add(Tree{.terms = terms, .bits = tableBits}));
        once(add(table(false)));
        add(Map{
            .op = Map::Op::Multiply, .bits = tableBits, .factorBits = tableBits, .reuse = streams_ ? layer_.reuse : 1});
    }

    void addRecurrent() {
        const int gates = mentions(layer_.kind, "lstm") ? 4 : (mentions(layer_.kind, "gru") ? 3 : 1);
        const int units = std::max(1, layer_.outputs);
        const int columns = gates * units;
        const int bits = out_.type.width;
        Loop loop{.steps = in_.count, .stateBits = 1.0 * units * bits * (gates == 4 ? 2 : 1)};
        const auto step = [&](decltype(Unit::work) work, int lanes, std::vector<int> after, bool casts) {
            loop.body.push_back({.work = std::move(work),
                                 .lanes = lanes,
                                 .resultBits = bits,
                                 .rounds = casts && out_.type.rounding != Rounding::Trn,
                                 .saturates = casts && out_.type.overflow != Overflow::Wrap,
                                 .after = std::move(after)});
            return sizeOf(loop.body) - 1;
        };
        const Map sum{.op = Map::Op::Add, .bits = bits};
        const Map multiply{.op = Map::Op::Multiply, .bits = bits, .factorBits = bits};
        const int fromInput = step(matrix(in_.channels, columns, layer_.reuse, columns), columns, {}, false);
        const int fromState = step(matrix(units, columns, layer_.recurrentReuse, columns), columns, {}, false);
        int last = step(sum, columns, {fromInput, fromState}, true);
        if (gates > 1) {
            last = step(table(true), columns - units, {last}, false);
            last = step(multiply, 2 * units, {last}, true);
            last = step(sum, units, {last}, true);
        }
        last = step(table(true), units, {last}, false);
        if (gates > 1) {
            step(multiply, units, {last}, true);
        }
        out_.channels = units;
        out_.count = layer_.returnsSequences ? in_.count : 1;
        if (!streams_) {
            loop.sequenceBits =
                1.0 * in_.elements() * in_.type.width + (out_.count > 1 ? 1.0 * out_.elements() * bits : 0);
        }
        add(std::move(loop)).passes = 1;
    }

    const Row& row_;
    const RowLayer& layer_;
    bool streams_;
    Pixels in_;
    Pixels out_;
    std::vector<Unit> units_;
};

/// hls4ml gives up its single pipeline for these, even where they have no loop.
bool asksForDataflow(const RowLayer& layer) {
    return (layer.weight && layer.strategy == Strategy::Resource && !mentions(layer.kind, "norm")) ||
           mentions(layer.kind, "conv");
}

/// A single pipeline has no room for loops.
bool loops(const Unit* unit) {
    const auto* product = std::get_if<Product>(&unit->work);
    return unit->passes > 1 || std::holds_alternative<Loop>(unit->work) || (product != nullptr && product->isRolled());
}

/// hls4ml's FIFOs hold a whole tensor. Vivado HLS makes one for each channel, and Vitis HLS one for the pixel.
CircuitLink linkOf(const Pixels& pixels, const Target& target, int from, int to) {
    CircuitLink link{.from = from, .to = to, .fifos = pixels.elements(), .bits = 1.0 * pixels.type.width};
    if (target.io == IoType::Stream) {
        link.depth = link.words = pixels.count;
        link.fifos = target.backend == Backend::Vivado ? pixels.channels : 1;
        link.bits *= 1.0 * pixels.channels / link.fifos;
        link.storage = fifoStorageOf(link.bits, link.depth);
    }
    return link;
}

} // namespace

Circuit circuitOf(const Row& row) {
    Circuit result{.target = row.target, .clockMargin = row.clockMargin, .multipliers = row.multipliers};
    Pixels pixels;
    int last = noStage;
    for (const RowLayer& layer : row.layers) {
        const LayerBuilder builder(row, layer, pixels);
        const int stage = sizeOf(result.stages);
        result.stages.push_back({.layer = stage, .units = builder.units(), .inputs = {sizeOf(result.links)}});
        result.links.push_back(linkOf(builder.input(), row.target, last, stage));
        pixels = builder.output();
        last = stage;
    }
    result.links.push_back(linkOf(pixels, row.target, last, noStage));
    if (row.target.io == IoType::Stream) {
        result.flow = Flow::Stream;
    } else if (std::ranges::any_of(allUnits(result), loops) || std::ranges::any_of(row.layers, asksForDataflow)) {
        result.flow = Flow::Dataflow;
    }
    return result;
}

} // namespace lutra::calibrate
