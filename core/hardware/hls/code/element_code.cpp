#include "core/base/utility.hpp"
#include "core/hardware/hls/code/element_casts.hpp"
#include "core/hardware/hls/code/kernel_settings.hpp"
#include "core/hardware/hls/code/node_code.hpp"

#include <algorithm>

namespace lutra::hls {

using namespace primitives;

namespace {

/// Consecutive axes of an output along which an operand is not broadcast.
struct KeptAxes {
    int extent = 1;
    int outputStride = 1;
    int operandStride = 1;
};

/// From the innermost outwards.
std::vector<KeptAxes> sharedAxesOf(const Shape& operand, const Shape& output) {
    std::vector<KeptAxes> kept;
    int outputStride = 1;
    int operandStride = 1;
    for (int back = 1; back <= std::min(sizeOf(operand), sizeOf(output)); ++back) {
        const int extent = operand[sizeOf(operand) - back];
        if (extent > 1 && !kept.empty() && kept.back().outputStride * kept.back().extent == outputStride) {
            kept.back().extent *= extent;
        } else if (extent > 1) {
            kept.push_back({extent, outputStride, operandStride});
        }
        outputStride *= output[sizeOf(output) - back];
        operandStride *= extent;
    }
    return kept;
}

/// The operand's index for the output's `element`, which is below `limit`.
std::string broadcastIndex(const std::vector<KeptAxes>& kept, const std::string& element, int limit) {
    std::vector<std::string> terms;
    for (const KeptAxes& axes : kept) {
        if (axes.outputStride >= limit) {
            break;
        }
        std::string position = element;
        if (axes.outputStride > 1) {
            position = fmt::format("{} / {}", grouped(element), axes.outputStride);
        }
        if (axes.outputStride * axes.extent < limit) {
            position = fmt::format("{} % {}", axes.outputStride > 1 ? position : grouped(element), axes.extent);
        }
        terms.insert(terms.begin(), times(position, axes.operandStride));
    }
    return sumOf(terms);
}

class ElementLoop {
public:
    ElementLoop(SliceCode& slice, std::span<const Node> nodes)
        : slice_(slice), symbols_(slice.symbols()), program_(slice.program()), nodes_(nodes) {}

    void write() {
        std::map<ValueId, std::string> arrays;
        for (const Node& node : nodes_) {
            if (isReadElsewhere(node.output)) {
                arrays[node.output] = slice_.destination(node.output);
            }
        }
        const ValueId last = nodes_.back().output;
        if (slice_.sizeOf(last) > 1) {
            slice_.openElementLoop(last, element_, slice_.sizeOf(last));
        } else {
            element_ = "0";
            slice_.code().openBlock();
        }
        for (const Node& node : nodes_) {
            const std::string expression = expressionOf(node);
            if (const auto array = arrays.find(node.output); array != arrays.end()) {
                slice_.code().line("{}[{}] = {};", array->second, element_, expression);
            } else {
                const std::string& name = scalars_[node.output] = symbols_.name(node.output);
                slice_.code().line("const {} {} = {};", symbols_.type(node.output), name, expression);
            }
        }
        slice_.code().close();
    }

private:
    bool isReadElsewhere(ValueId value) const {
        int uses = symbols_.usesOf(value);
        for (const Node& node : nodes_) {
            const std::vector<ValueId> inputs = inputsOf(node);
            uses -= static_cast<int>(std::count(inputs.begin(), inputs.end(), value));
        }
        return uses > 0;
    }

    std::string scalarConstant(ValueId constant) {
        const Wide code = symbols_.plan().codesOf(constant).front();
        const int fraction = symbols_.plan().typeOf(constant).fraction();
        const std::string& name = scalars_[constant] = symbols_.name(constant);
        slice_.code().line("const {} {} = {};{}", symbols_.type(constant), name, symbols_.literal(constant, code),
                           code == 0 || fraction == 0 ? "" : fmt::format(" // {}", toReal(code, fraction)));
        return name;
    }

    std::string constantElement(ValueId constant, ValueId output) {
        const std::vector<KeptAxes> kept = sharedAxesOf(program_.shapeOf(constant), program_.shapeOf(output));
        const int size = slice_.sizeOf(output);
        const bool repeatsInEachSlice = size % (kept.back().outputStride * kept.back().extent) == 0;
        const std::string index = repeatsInEachSlice ? broadcastIndex(kept, element_, size)
                                                     : broadcastIndex(kept, sumOf({slice_.offsetOf(output), element_}),
                                                                      program_.sizeOf(output));
        return fmt::format("lutra::from_code<{}>({}[{}])", symbols_.type(constant), symbols_.codes(constant), index);
    }

    std::string operand(ValueId value, ValueId output) {
        if (const auto scalar = scalars_.find(value); scalar != scalars_.end()) {
            return scalar->second;
        }
        if (program_.isConstant(value)) {
            return program_.sizeOf(value) == 1 ? scalarConstant(value) : constantElement(value, output);
        }
        if (program_.sizeOf(value) == program_.sizeOf(output)) {
            return fmt::format("{}[{}]", slice_.source(value), element_);
        }
        const std::vector<KeptAxes> kept = sharedAxesOf(program_.shapeOf(value), program_.shapeOf(output));
        return fmt::format("{}[{}]", slice_.source(value), broadcastIndex(kept, element_, slice_.sizeOf(output)));
    }

    std::string lookUp(const Table& table, ValueId output) {
        const std::string input = operand(table.input, output);
        const std::string index = declareIndex(symbols_, output, table.index);
        slice_.code().line("const int {} = lutra::{}_entry<{}>({});", symbols_.name(output, "entry"),
                           table.index.mantissaBits > 0 ? "logarithmic" : "linear", index, input);
        return fmt::format("lutra::from_code<{}>({}[{}])", symbols_.type(table.entries), symbols_.codes(table.entries),
                           symbols_.name(output, "entry"));
    }

    std::string expressionOf(const Node& node) {
        if (const auto* table = std::get_if<Table>(&node.primitive)) {
            return lookUp(*table, node.output);
        }
        const auto& elementwise = std::get<Elementwise>(node.primitive);
        std::vector<std::string> x;
        for (const ValueId value : elementwise.operands) {
            x.push_back(operand(value, node.output));
        }
        const std::string& type = symbols_.type(node.output);
        using enum Elementwise::Op;
        switch (elementwise.op) {
        case Cast:
        case Quantise:
            break;
        case Add:
            return x[0] + " + " + x[1];
        case Subtract:
            return x[0] + " - " + x[1];
        case Multiply:
            if (symbols_.schedule().distributedScalings.contains(node.output)) {
                symbols_.include("product.h");
                symbols_.include("adders.h");
                return fmt::format("lutra::scale<{}>({}, {})", type, x[0], x[1]);
            }
            return x[0] + " * " + x[1];
        case Maximum:
            return fmt::format("lutra::maximum<{}>({}, {})", type, x[0], x[1]);
        case Minimum:
            return fmt::format("lutra::minimum<{}>({}, {})", type, x[0], x[1]);
        case IfGreater:
            return fmt::format("lutra::greater({1}, {2}) ? {0}({3}) : {0}({4})", type, x[0], x[1], x[2], x[3]);
        }
        return elementwise.each ? castOfElement(slice_, node, x[0], element_) : x[0];
    }

    SliceCode& slice_;
    Symbols& symbols_;
    const Program& program_;
    std::span<const Node> nodes_;
    std::string element_ = "i";
    /// The values that are single variables in the loop's body.
    std::map<ValueId, std::string> scalars_;
};

} // namespace

void writeElementLoop(SliceCode& slice, std::span<const Node> nodes) {
    ElementLoop(slice, nodes).write();
}

} // namespace lutra::hls
