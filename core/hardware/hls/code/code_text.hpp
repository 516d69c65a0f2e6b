#pragma once

#include "core/hardware/export/source_text.hpp"

namespace lutra::hls {

/// C++ source, with its blocks and pragmas.
class CodeText : public SourceText {
public:
    using SourceText::SourceText;

    /// A line that opens a block.
    template <typename... Args>
    void open(fmt::format_string<Args...> format, Args&&... args) {
        verbatim(fmt::format(format, std::forward<Args>(args)...) + " {");
        indent();
    }
    template <typename... Args>
    void pragma(fmt::format_string<Args...> format, Args&&... args) {
        directive("pragma HLS " + fmt::format(format, std::forward<Args>(args)...));
    }
    /// A line for the preprocessor, without its #.
    void directive(const std::string& text);
    void openBlock();
    void openLoop(std::string_view counter, int count);
    void openFunction(std::string_view head, const std::vector<std::string>& parameters);
    /// Closes a block; `after` follows the brace.
    void close(std::string_view after = "");
    /// Closes a block and opens its `else`.
    void otherwise();

    /// An empty text at the same depth, to be appended later.
    CodeText continuation() const;
};

/// `index * factor`, without the parts that do nothing. `index` is "0", a name or a product.
std::string times(const std::string& index, int factor);
/// The sum of the terms that are not "0".
std::string sumOf(const std::vector<std::string>& terms);
/// The expression in parentheses, unless it is a single name or number.
std::string grouped(const std::string& expression);

} // namespace lutra::hls
