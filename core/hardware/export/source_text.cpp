#include "core/hardware/export/source_text.hpp"

#include <algorithm>

namespace lutra {
namespace {

constexpr std::size_t indentWidth = 4;

/// The last comma that is outside all braces, or else the last of all.
std::size_t commaToBreakAt(std::string_view text) {
    std::size_t found = std::string_view::npos;
    int braces = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        braces += text[at] == '{' ? 1 : text[at] == '}' ? -1 : 0;
        found = braces <= 0 && text.substr(at).starts_with(", ") ? at : found;
    }
    return found != std::string_view::npos ? found : text.rfind(", ");
}

} // namespace

void SourceText::verbatim(std::string_view line) {
    text_.append(depth_ * indentWidth, ' ').append(line).push_back('\n');
}

void SourceText::addWrapped(std::string_view line) {
    const std::size_t room = columns - (depth_ + 1) * indentWidth;
    std::string margin;
    while (line.size() + margin.size() > room + indentWidth && !line.starts_with("//")) {
        const std::size_t assignment = line.substr(0, room).find("= ");
        const std::size_t end =
            assignment != std::string_view::npos ? assignment : commaToBreakAt(line.substr(0, room + 1));
        if (end == std::string_view::npos) {
            break;
        }
        verbatim(margin + std::string(line.substr(0, end + 1)));
        line.remove_prefix(end + 2);
        margin.assign(indentWidth, ' ');
    }
    verbatim(margin + std::string(line));
}

void SourceText::remark(std::string_view text) {
    if (!text.empty()) {
        text_.insert(text_.size() - 1, fmt::format(" // {}", text));
    }
}

void SourceText::blank() {
    if (!text_.empty() && !text_.ends_with("\n\n")) {
        text_.push_back('\n');
    }
}

void SourceText::list(const std::vector<std::string>& items, std::string_view before, std::string_view after) {
    const std::size_t room = columns - depth_ * indentWidth - after.size() - 2;
    std::string row(before);
    for (std::size_t index = 0; index < items.size(); ++index) {
        if (index > 0 && row.size() + items[index].size() >= room) {
            verbatim(row + ',');
            row.assign(before.size(), ' ');
        } else if (index > 0) {
            row += ", ";
        }
        row += items[index];
    }
    verbatim(row.append(after));
}

int SourceText::lineCount() const {
    return static_cast<int>(std::count(text_.begin(), text_.end(), '\n'));
}

} // namespace lutra
