#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

namespace lutra::hls {

/// C++ source, written a line at a time.
class CodeText {
public:
    static constexpr std::size_t columns = 120;

    /// A statement that is too long is broken after a comma or an equals sign.
    template <typename... Args>
    void line(fmt::format_string<Args...> format, Args&&... args) {
        addWrapped(fmt::format(format, std::forward<Args>(args)...));
    }
    /// A line that opens a block.
    template <typename... Args>
    void open(fmt::format_string<Args...> format, Args&&... args) {
        add(fmt::format(format, std::forward<Args>(args)...) + " {");
        ++depth_;
    }
    template <typename... Args>
    void pragma(fmt::format_string<Args...> format, Args&&... args) {
        text_ += "#pragma HLS " + fmt::format(format, std::forward<Args>(args)...) + '\n';
    }
    void openBlock();
    void openLoop(std::string_view counter, int count);
    void openFunction(std::string_view head, const std::vector<std::string>& parameters);
    /// Closes a block; `after` follows the brace.
    void close(std::string_view after = "");
    /// Closes a block and opens its `else`.
    void otherwise();
    /// An empty line, unless there is one already.
    void blank();
    /// Items and their commas, as many on a line as fit.
    void list(const std::vector<std::string>& items, std::string_view before = "", std::string_view after = "");
    void append(const CodeText& other) { text_ += other.text_; }

    /// An empty text at the same depth, to be appended later.
    CodeText continuation() const;
    const std::string& text() const { return text_; }
    int lineCount() const;

private:
    void add(std::string_view line);
    void addWrapped(std::string_view line);

    std::string text_;
    int depth_ = 0;
};

/// `index * factor`, without the parts that do nothing. `index` is "0", a name or a product.
std::string times(const std::string& index, int factor);
/// The sum of the terms that are not "0".
std::string sumOf(const std::vector<std::string>& terms);
/// The expression in parentheses, unless it is a single name or number.
std::string grouped(const std::string& expression);

} // namespace lutra::hls
