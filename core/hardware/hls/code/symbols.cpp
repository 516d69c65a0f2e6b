#include "core/hardware/hls/code/symbols.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/hls/code/adder_table.hpp"
#include "core/hardware/schedule/constant_matrices.hpp"

#include <fmt/format.h>

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace lutra::hls {
namespace {

/// Wider codes have no literal in C++.
constexpr int widestLiteral = 63;
/// AMD's headers refuse a wider ap_uint unless they are told otherwise before they are included.
constexpr int widestInteger = 1024;

int codeWidthOf(std::span<const Wide> codes) {
    const auto [low, high] = std::minmax_element(codes.begin(), codes.end());
    return CodeRange{*low, *high}.signedWidth();
}

std::string codeLiteral(Wide code) {
    const int width = signedBitLength(code);
    return width <= widestLiteral ? std::to_string(static_cast<long long>(code))
                                  : fmt::format("ap_int<{}>(\"{}\", 10)", width + 1, exactDecimal(code));
}

std::vector<std::string> codeLiterals(std::span<const Wide> codes) {
    std::vector<std::string> literals(codes.size());
    std::transform(codes.begin(), codes.end(), literals.begin(), codeLiteral);
    return literals;
}

} // namespace

Symbols::Symbols(const Model& model, const Plan& plan, const Schedule& schedule)
    : model_(model), plan_(plan), schedule_(schedule), uses_(plan.values.size()), isPort_(plan.values.size()),
      originals_(plan.values.size(), noValue), kernels_{"fixed.h"} {
    NameTable layers;
    for (const Layer& layer : model.layers) {
        layerNames_.push_back(layers.claim(toIdentifier(layer.name)));
    }
    survey(plan.program.nodes);
    for (const Port& port : plan.program.outputs) {
        ++uses_[port.value];
        isPort_[port.value] = true;
    }
    for (const Port& port : plan.program.inputs) {
        isPort_[port.value] = true;
    }
    if (schedule.bounds) {
        findLiveWeights();
    }
}

void Symbols::findLiveWeights() {
    for (const Node* node : nodesWithBodies(program())) {
        if (hasConstantFactor(program(), *node) && !schedule_.productOf(node->output).graphs) {
            const ConstantMatrices matrices(plan_, *schedule_.bounds, *node);
            if (usesOf(matrices.constant()) == 1) {
                liveWeights_[matrices.constant()] = matrices.liveCodes();
            }
        }
    }
}

const std::vector<Wide>& Symbols::codesOf(ValueId constant) const {
    const auto live = liveWeights_.find(constant);
    return live != liveWeights_.end() ? live->second : plan_.codesOf(constant);
}

void Symbols::survey(const std::vector<Node>& nodes) {
    for (const Node& node : nodes) {
        for (const ValueId value : inputsOf(node)) {
            ++uses_[value];
        }
        if (const auto* move = std::get_if<primitives::Move>(&node.primitive)) {
            originals_[node.output] = move->input;
        }
        if (const auto* scan = std::get_if<primitives::Scan>(&node.primitive)) {
            originals_[scan->step] = scan->sequence;
            survey(scan->body);
            for (const primitives::Scan::State& state : scan->states) {
                ++uses_[state.next];
            }
            if (scan->emitted != noValue) {
                ++uses_[scan->emitted];
            }
        }
    }
}

std::string Symbols::claimFor(ValueId value, std::string_view what) {
    return claim(fmt::format("{}_{}", layerName(program().values[value].layer), what));
}

const std::string& Symbols::name(ValueId value) {
    std::string& name = valueNames_[{value, ""}];
    if (name.empty()) {
        const std::string role = lowered(toIdentifier(program().values[value].role));
        name = claimFor(value, layerName(program().values[value].layer).ends_with(role) ? "data" : role);
    }
    return name;
}

const std::string& Symbols::name(ValueId value, const std::string& suffix) {
    std::string& derived = valueNames_[{value, suffix}];
    if (derived.empty()) {
        derived = claim(name(value) + '_' + suffix);
    }
    return derived;
}

const std::string& Symbols::type(ValueId value) {
    while (originals_[value] != noValue) {
        value = originals_[value];
    }
    const std::string& type = name(value, "t");
    if (declared_.insert(type).second) {
        typedefs_.line("typedef {} {};", toString(plan_.typeOf(value)), type);
    }
    return type;
}

bool Symbols::isPacked(ValueId value, int lanes) const {
    return isPort_[value] && lanes * plan_.typeOf(value).width <= widestInteger;
}

std::string Symbols::streamType(ValueId value, int lanes) {
    const std::string& word = name(value, "word");
    if (declared_.insert(word).second) {
        include("stream.h");
        const std::string& element = type(value);
        if (isPacked(value, lanes)) {
            typedefs_.line("typedef ap_uint<{}> {}; // {} of {}", lanes * plan_.typeOf(value).width, word, lanes,
                           element);
        } else {
            typedefs_.line("typedef lutra::word<{}, {}> {};", element, lanes, word);
        }
    }
    return fmt::format("hls::stream<{}>", word);
}

void Symbols::describeConstant(ValueId constant, std::string_view layout) {
    const Value& value = program().values[constant];
    constants_.blank();
    constants_.line("// {}, {}: codes of {}, {}", quotedName(model_.layers[value.layer].name), value.role,
                    toString(plan_.typeOf(constant)), layout);
}

const std::string& Symbols::codes(ValueId constant) {
    const std::string& array = name(constant, "codes");
    if (declared_.insert(array).second) {
        const std::vector<Wide>& codes = codesOf(constant);
        describeConstant(constant, "shape " + toString(program().shapeOf(constant)));
        constants_.open("static const lutra::code<{}> {}[{}] =", codeWidthOf(codes), array, codes.size());
        constants_.list(codeLiterals(codes));
        constants_.close(";");
    }
    return array;
}

std::string Symbols::codeMatrix(ValueId constant, std::span<const Wide> codes, int width, std::string_view layout) {
    std::string array = claim(name(constant) + "_codes");
    describeConstant(constant, layout);
    constants_.open("static const lutra::code<{}> {}[{}][{}] =", codeWidthOf(codes), array,
                    ceilDivide(sizeOf(codes), width), width);
    for (int first = 0; first < sizeOf(codes); first += width) {
        constants_.list(codeLiterals(codes.subspan(first, std::min(width, sizeOf(codes) - first))), "{", "},");
    }
    constants_.close(";");
    return array;
}

std::string Symbols::adderTables(ValueId output, const AdderTable& table) {
    const std::string rows = claimFor(output, "adders");
    const std::string constants = claimFor(output, "constants");
    constants_.blank();
    constants_.line("// {}: its weights as shifts and adds; lutra/adders.h explains the rows",
                    quotedName(model_.layers[program().values[output].layer].name));
    constants_.open("static const int {}[{}][{}] =", rows, table.rows(), AdderTable::columns);
    for (int row = 0; row < table.rows(); ++row) {
        constants_.line(
            "{{{}}},", fmt::join(std::span(table.cells).subspan(row * AdderTable::columns, AdderTable::columns), ", "));
    }
    constants_.close(";");
    constants_.open("static const lutra::code<{}> {}[{}] =", codeWidthOf(table.constants), constants,
                    table.constants.size());
    constants_.list(codeLiterals(table.constants));
    constants_.close(";");
    return rows + ", " + constants;
}

std::string Symbols::literal(ValueId typed, Wide code) {
    return fmt::format("lutra::from_code<{}>({})", type(typed), codeLiteral(code));
}

CodeText Symbols::takeDeclarations() {
    CodeText all = std::exchange(typedefs_, {});
    all.blank();
    all.append(std::exchange(declarations_, {}));
    return all;
}

} // namespace lutra::hls
