#include "core/hardware/hls/code/code_text.hpp"

#include "core/base/text.hpp"

#include <algorithm>

namespace lutra::hls {
namespace {

constexpr std::size_t indentWidth = 4;

} // namespace

void CodeText::add(std::string_view line) {
    text_.append(depth_ * indentWidth, ' ').append(line).push_back('\n');
}

void CodeText::addWrapped(std::string_view line) {
    const std::size_t room = columns - (depth_ + 1) * indentWidth;
    std::string indent;
    while (line.size() + indent.size() > room + indentWidth && !line.starts_with("//")) {
        const std::size_t assignment = line.substr(0, room).find("= ");
        const std::size_t end = assignment != std::string_view::npos ? assignment : line.rfind(", ", room - 1);
        if (end == std::string_view::npos) {
            break;
        }
        add(indent + std::string(line.substr(0, end + 1)));
        line.remove_prefix(end + 2);
        indent.assign(indentWidth, ' ');
    }
    add(indent + std::string(line));
}

void CodeText::openBlock() {
    add("{");
    ++depth_;
}

void CodeText::openLoop(std::string_view counter, int count) {
    open("for (int {0} = 0; {0} < {1}; {0}++)", counter, count);
}

void CodeText::openFunction(std::string_view head, const std::vector<std::string>& parameters) {
    const std::string onOneLine = fmt::format("{}({}) {{", head, join(parameters, ", "));
    if (onOneLine.size() <= columns) {
        open("{}({})", head, join(parameters, ", "));
    } else {
        open("{}({})", head, join(parameters, ",\n" + std::string(head.size() + 1, ' ')));
    }
}

void CodeText::close(std::string_view after) {
    --depth_;
    line("}}{}", after);
}

void CodeText::otherwise() {
    --depth_;
    open("}} else");
}

void CodeText::blank() {
    if (!text_.empty() && !text_.ends_with("\n\n")) {
        text_.push_back('\n');
    }
}

void CodeText::list(const std::vector<std::string>& items, std::string_view before, std::string_view after) {
    const std::size_t room = columns - depth_ * indentWidth - after.size() - 2;
    std::string row(before);
    for (std::size_t index = 0; index < items.size(); ++index) {
        if (index > 0 && row.size() + items[index].size() >= room) {
            add(row + ',');
            row.assign(before.size(), ' ');
        } else if (index > 0) {
            row += ", ";
        }
        row += items[index];
    }
    add(row.append(after));
}

CodeText CodeText::continuation() const {
    CodeText next;
    next.depth_ = depth_;
    return next;
}

int CodeText::lineCount() const {
    return static_cast<int>(std::count(text_.begin(), text_.end(), '\n'));
}

std::string times(const std::string& index, int factor) {
    if (index == "0" || factor == 0) {
        return "0";
    }
    return factor == 1 ? index : fmt::format("{} * {}", index, factor);
}

std::string sumOf(const std::vector<std::string>& terms) {
    std::vector<std::string> kept = terms;
    std::erase(kept, "0");
    return kept.empty() ? "0" : join(kept, " + ");
}

std::string grouped(const std::string& expression) {
    return expression.find(' ') == std::string::npos ? expression : '(' + expression + ')';
}

} // namespace lutra::hls
