#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

namespace lutra {

/// Source code, written a line at a time.
class SourceText {
public:
    static constexpr std::size_t columns = 120;

    SourceText() = default;
    explicit SourceText(int depth) : depth_(depth) {}

    /// A statement that is too long is broken after a comma or an equals sign.
    template <typename... Args>
    void line(fmt::format_string<Args...> format, Args&&... args) {
        addWrapped(fmt::format(format, std::forward<Args>(args)...));
    }
    /// A line that is never broken.
    void verbatim(std::string_view line);
    /// A comment at the end of the last line, unless the text is empty.
    void remark(std::string_view text);
    /// An empty line, unless there is one already.
    void blank();
    /// Items and their commas, as many on a line as fit.
    void list(const std::vector<std::string>& items, std::string_view before = "", std::string_view after = "");
    void append(const SourceText& other) { text_ += other.text_; }
    void indent() { ++depth_; }
    void outdent() { --depth_; }

    int depth() const { return depth_; }
    const std::string& text() const { return text_; }
    int lineCount() const;

private:
    void addWrapped(std::string_view line);

    std::string text_;
    int depth_ = 0;
};

} // namespace lutra
