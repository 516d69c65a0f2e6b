#include "core/hardware/hls/code/kernel_settings.hpp"

#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/schedule/constant_matrices.hpp"
#include "core/hardware/schedule/slices.hpp"

#include <algorithm>

namespace lutra::hls {

using namespace primitives;

namespace {

/// A struct of types and integer constants, in the making.
class Settings {
public:
    Settings(Symbols& symbols, std::string name) : symbols_(symbols), name_(std::move(name)) {
        code_.open("struct {}", name_);
    }

    void type(std::string_view name, std::string_view type) { code_.line("typedef {} {};", type, name); }
    void type(std::string_view name, ValueId value) { type(name, symbols_.type(value)); }
    void constant(std::string_view name, int value) { code_.line("static const int {} = {};", name, value); }
    CodeText& code() { return code_; }

    std::string declare() {
        code_.close(";");
        code_.blank();
        symbols_.declarations().append(code_);
        return name_;
    }

private:
    Symbols& symbols_;
    std::string name_;
    CodeText code_;
};

/// Rounds as the accumulator does, and wraps. If the accumulator may saturate, it holds the exact sum.
std::string sumTypeOf(Symbols& symbols, ValueId accumulator) {
    const BoundValue& bound = symbols.plan().values[accumulator];
    FixedType type = bound.type;
    if (type.overflow == Overflow::Wrap) {
        return symbols.type(accumulator);
    }
    if (bound.mayOverflow) {
        const int fraction = type.fraction();
        type.width = std::max(bound.exactRange.signedWidth() - bound.exactFraction + fraction, 1);
        type.integer = type.width - fraction;
        type.isSigned = true;
    }
    type.overflow = Overflow::Wrap;
    return toString(type);
}

std::string_view nameOf(Reduce::Op op) {
    using enum Reduce::Op;
    return op == Sum ? "summation" : op == Mean ? "averaging" : op == Max ? "maximum" : "minimum";
}

bool isExtreme(const Reduce& reduce) {
    return reduce.op == Reduce::Op::Max || reduce.op == Reduce::Op::Min;
}

/// Holds every n that reaches a cell of its own, so that its saturation changes no entry.
FixedType wholeTypeOf(const TableIndex& index) {
    const bool linear = index.mantissaBits == 0;
    int width = CodeRange{-Wide{index.offset} - 1, Wide{index.size} - index.offset}.signedWidth();
    if (!linear) {
        const int cellsPerOctave = 1 << index.mantissaBits;
        const int octaves = ceilDivide(std::max(index.size - index.offset, 1), cellsPerOctave);
        width = index.mantissaBits + std::min(std::max(octaves - 1, 1), maxWidth + 1 - index.mantissaBits);
    }
    return {width, width, linear, index.rounding, Overflow::Sat};
}

/// The types that every kind of product has after those of its factors. `bias` may be noValue.
void addSumTypes(Settings& settings, Symbols& symbols, const Node& node, ValueId bias) {
    settings.type("bias_t", bias != noValue ? bias : accumulatorOf(node));
    settings.type("sum_t", sumTypeOf(symbols, accumulatorOf(node)));
    settings.type("accum_t", accumulatorOf(node));
    settings.type("result_t", node.output);
}

std::string stridesType(const GraphStrides& strides) {
    return fmt::format("lutra::strides<{}, {}, {}>", strides.matrix, strides.use, strides.item);
}

} // namespace

std::string declareProduct(Symbols& symbols, const Node& node) {
    const ProductSchedule& product = symbols.schedule().productOf(node.output);
    const Factors operands = factorsOf(symbols.program(), node).value();
    const auto* contract = std::get_if<Contract>(&node.primitive);
    const bool hasBias = operands.bias != noValue;
    symbols.include("product.h");
    Settings settings(symbols, symbols.claimFor(node.output, "product"));
    settings.type("input_t", operands.left);
    settings.type("weight_t", operands.right);
    addSumTypes(settings, symbols, node, operands.bias);
    settings.constant("terms", product.inputs);
    settings.constant("outputs", product.outputs);
    settings.constant("groups", contract != nullptr ? contract->groups : 1);
    settings.constant("biases", hasBias ? symbols.program().sizeOf(operands.bias) : 1);
    settings.constant("reuse", product.reuse);
    settings.constant("multipliers", product.multipliers);
    if (product.isRolled()) {
        settings.constant("banks", product.banks);
        settings.constant("lanes", product.bankLanes);
    }
    return settings.declare();
}

std::string declareAdders(Symbols& symbols, const Node& node, const AdderTable& table) {
    const ProductGraphs& graphs = *symbols.schedule().productOf(node.output).graphs;
    const ValueId bias = graphs.holdsBias ? noValue : factorsOf(symbols.program(), node).value().bias;
    const int dropped = table.endRounded > table.firstRounded ? graphs.droppedBits : 0;
    const Rounding rounding = symbols.plan().typeOf(accumulatorOf(node)).rounding;
    symbols.include("product.h");
    symbols.include("adders.h");
    Settings settings(symbols, symbols.claimFor(node.output, "product"));
    settings.type("input_t", graphs.input);
    addSumTypes(settings, symbols, node, bias);
    settings.type("word_t", fmt::format("lutra::code<{}>", table.wordBits));
    settings.type("product_t", toString(FixedType{table.wordBits, table.wordBits - dropped}));
    settings.type("rounded_t", toString(FixedType{table.wordBits, table.wordBits, true, rounding}));
    if (!hasOneMatrix(symbols.program(), node)) {
        settings.type("from", stridesType(graphs.inputStrides));
        settings.type("to", stridesType(graphs.outputStrides));
        settings.constant("uses", graphs.uses);
    }
    settings.constant("terms", graphs.terms);
    settings.constant("outputs", sizeOf(graphs.matrices) * graphs.outputs);
    settings.constant("groups", sizeOf(graphs.matrices));
    settings.constant("biases", bias != noValue ? symbols.program().sizeOf(bias) : 1);
    settings.constant("word_bits", table.wordBits);
    settings.constant("constants", sizeOf(table.constants));
    settings.constant("rows", table.rows());
    settings.constant("first_rounded", table.firstRounded);
    settings.constant("end_rounded", table.endRounded);
    return settings.declare();
}

std::string declareReduction(Symbols& symbols, const Node& node) {
    const auto& reduce = std::get<Reduce>(node.primitive);
    const int cells = cellCount(reduce.window);
    symbols.include("reduce.h");
    Settings settings(symbols, symbols.claimFor(node.output, nameOf(reduce.op)));
    if (isExtreme(reduce)) {
        settings.type("operation", reduce.op == Reduce::Op::Max ? "lutra::largest" : "lutra::smallest");
    } else {
        settings.type("operation", needsCellOrder(symbols.plan(), reduce) ? "lutra::running_sum" : "lutra::sum");
    }
    settings.type("input_t", reduce.input);
    settings.type("state_t", isExtreme(reduce) ? symbols.type(reduce.input) : sumTypeOf(symbols, reduce.accumulator));
    settings.type("accum_t", reduce.accumulator);
    settings.type("result_t", node.output);
    settings.constant("cells", cells);
    settings.constant("channels", pixelSizeOf(symbols.program(), reduce.input));
    const bool divides = reduce.op == Reduce::Op::Mean;
    CodeText& code = settings.code();
    code.open("static result_t finish(const state_t& state, int{})", divides ? " count" : "");
    code.pragma("inline");
    if (divides) {
        code.line("return accum_t(state) / lutra::from_code<ap_fixed<{0},{0}> >(count);", signedBitLength(cells));
    } else {
        code.line("return accum_t(state);");
    }
    code.close();
    return settings.declare();
}

std::string declareIndex(Symbols& symbols, ValueId output, const TableIndex& index) {
    symbols.include("table.h");
    Settings settings(symbols, symbols.name(output, "index"));
    const int scaleWidth = signedBitLength(index.multiplier);
    settings.type("scale_t", toString(FixedType{.width = scaleWidth, .integer = scaleWidth + index.shift}));
    settings.type("whole_t", toString(wholeTypeOf(index)));
    settings.constant("multiplier", index.multiplier);
    settings.constant("offset", index.offset);
    settings.constant("size", index.size);
    if (index.mantissaBits > 0) {
        settings.constant("mantissa_bits", index.mantissaBits);
    }
    return settings.declare();
}

std::string axisType(const WindowAxis& axis, int length) {
    if (axis == WindowAxis{.size = axis.size}) {
        return fmt::format("lutra::axis<{}, {}>", length, axis.size);
    }
    return fmt::format("lutra::axis<{}, {}, {}, {}, {}, {}>", length, axis.size, axis.stride, axis.dilation,
                       axis.padBefore, axis.padAfter);
}

std::string declareWindow(Symbols& symbols, ValueId output, const Window& window, const Shape& lengths, int repeats) {
    symbols.include("window.h");
    std::string type = repeats > 1 ? axisType({}, repeats) : "";
    for (int axis = 0; axis < sizeOf(window); ++axis) {
        const std::string next = axisType(window[axis], lengths[axis]);
        type = type.empty() ? next : fmt::format("lutra::grid<{}, {} >", type, next);
    }
    std::string name = symbols.claimFor(output, "window");
    symbols.declarations().line("typedef {} {};", type, name);
    symbols.declarations().blank();
    return name;
}

} // namespace lutra::hls
