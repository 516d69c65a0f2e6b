#include "core/hardware/hls/code/element_casts.hpp"

#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"

#include <algorithm>

namespace lutra::hls {
namespace {

/// Declares the function from an element's position among the types and its exact value to its cast value.
std::string declareElementCast(Symbols& symbols, const Node& node, const ElementTypes& types) {
    std::vector<FixedType> kinds;
    std::vector<std::string> kindOfElement;
    for (const FixedType& type : types.types()) {
        const auto kind = std::ranges::find(kinds, type) - kinds.begin();
        if (kind == sizeOf(kinds)) {
            kinds.push_back(type);
        }
        kindOfElement.push_back(std::to_string(kind));
    }
    const std::string from = symbols.type(inputsOf(node).front());
    const std::string to = symbols.type(node.output);
    const std::string name = symbols.claim(symbols.name(node.output) + "_cast");
    const std::string table = symbols.claim(symbols.name(node.output) + "_kinds");

    CodeText& code = symbols.declarations();
    code.line("// Each element has a type of its own, and {} holds them all.", to);
    code.open("static const int {}[{}] =", table, types.size());
    code.list(kindOfElement);
    code.close(";");
    const bool readsValue = kinds != std::vector{noBits};
    code.openFunction(fmt::format("static {} {}", to, name),
                      {"int element", fmt::format("const {}&{}", from, readsValue ? " exact" : "")});
    code.pragma("inline");
    code.open("switch ({}[element])", table);
    for (int kind = 0; kind < sizeOf(kinds); ++kind) {
        code.line("{}: return {};", kind + 1 < sizeOf(kinds) ? fmt::format("case {}", kind) : "default",
                  kinds[kind] == noBits ? "0" : toString(kinds[kind]) + "(exact)");
    }
    code.close();
    code.close();
    code.blank();
    return name;
}

} // namespace

std::string castOfElement(SliceCode& slice, const Node& node, const std::string& operand, const std::string& element) {
    const ElementTypes& types = *elementTypesOf(node);
    const int sliceSize = slice.sizeOf(node.output);
    const bool repeatsInEachSlice = sliceSize % types.size() == 0;
    std::string position = repeatsInEachSlice ? element : sumOf({slice.offsetOf(node.output), element});
    if ((repeatsInEachSlice ? sliceSize : slice.program().sizeOf(node.output)) > types.size()) {
        position = fmt::format("{} % {}", grouped(position), types.size());
    }
    return fmt::format("{}({}, {})", declareElementCast(slice.symbols(), node, types), position, operand);
}

} // namespace lutra::hls
