#include "core/project/config/config_text.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/read/data/text/encoding.hpp"

#include <algorithm>

namespace lutra::config {
namespace {

constexpr int maxLines = 1'000'000;
constexpr std::string_view noBreakSpace = "\xc2\xa0";

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

/// The text without what editors add, or pasting from a web page or a chat. Lines keep their numbers.
std::string plainText(std::string_view bytes) {
    const std::string decoded = asUtf8(withoutEncodingMarks(FileBytes::of(std::string(bytes))).view);
    const std::string text = replaced(replaced(replaced(decoded, "\r\n", "\n"), "\r", "\n"), noBreakSpace, " ");
    if (std::ranges::count(text, '\n') > maxLines) {
        fail("the file has more than {} lines, which is the limit for a config", maxLines);
    }
    std::vector<std::string> lines;
    for (const std::string_view line : split(text, '\n')) {
        lines.emplace_back(line.starts_with("```") ? "" : line);
    }
    return join(lines, "\n");
}

/// YAML forbids indenting with tabs. That is harmless unless spaces indent too, when the depths would be a guess.
std::string indentedWithSpaces(std::string_view yaml) {
    std::vector<std::string> lines;
    std::size_t firstWithTab = 0;
    bool usesSpaces = false;
    for (const std::string_view line : split(yaml, '\n')) {
        const std::string_view indent = line.substr(0, line.find_first_not_of(" \t"));
        lines.push_back(replaced(indent, "\t", "  ").append(line.substr(indent.size())));
        if (indent.size() < line.size() && line[indent.size()] != '#') {
            usesSpaces = usesSpaces || indent.find(' ') != std::string_view::npos;
            firstWithTab =
                firstWithTab == 0 && indent.find('\t') != std::string_view::npos ? lines.size() : firstWithTab;
        }
    }
    if (usesSpaces && firstWithTab != 0) {
        fail("line {}: it is indented with a tab, in a file that indents with spaces; use spaces only", firstWithTab);
    }
    return join(lines, "\n");
}

/// hls4ml's own file can hold the whole model as a pickled object, which is of no use here and defeats yaml-cpp.
std::string withoutPickledModel(std::string_view yaml) {
    std::vector<std::string> lines;
    bool inModel = false;
    for (const std::string_view line : split(yaml, '\n')) {
        const bool continues = line.empty() || line.starts_with(' ') || line.starts_with("- ");
        const auto opens = [&](const char* key) { return line.starts_with(key); };
        if (!continues) {
            inModel = (opens("KerasModel:") || opens("PytorchModel:") || opens("OnnxModel:")) &&
                      line.find("!!python/") != std::string_view::npos;
        }
        lines.emplace_back(inModel ? "" : line);
    }
    return join(lines, "\n");
}

/// YAML::Load would read the first and ignore the rest.
void refuseSecondDocument(std::string_view yaml) {
    bool begun = false;
    bool ended = false;
    int number = 0;
    for (const std::string_view line : split(yaml, '\n')) {
        ++number;
        const std::string_view content = trimmed(line);
        if (line.starts_with("---") || line.starts_with("...")) {
            ended = begun;
        } else if (!content.empty() && content[0] != '#' && content[0] != '%') {
            if (ended) {
                fail("line {}: the file has more than one document; join them", number);
            }
            begun = true;
        }
    }
}

/// JSON is YAML but for its tabs, the comments that some editors allow, and escapes of characters beyond 16 bits.
class JsonAsYaml {
public:
    explicit JsonAsYaml(std::string_view text) : rest_(text) {}

    std::string convert() {
        while (!rest_.empty()) {
            if (rest_[0] == '"' || rest_[0] == '\'') {
                copyString();
            } else if (rest_.starts_with("//") || rest_[0] == '#') {
                rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
            } else if (rest_.starts_with("/*")) {
                const std::string_view comment = take(std::min(rest_.find("*/"), rest_.size()) + 2);
                yaml_.append(std::count(comment.begin(), comment.end(), '\n'), '\n');
            } else {
                copyPunctuation(take(1)[0]);
            }
        }
        return yaml_;
    }

private:
    std::string_view take(std::size_t count) {
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    void copyPunctuation(char letter) {
        if (depth_ == 0 && opened_ && !trimmed({&letter, 1}).empty()) {
            fail("line {}: there is more text after the closing brace",
                 std::count(yaml_.begin(), yaml_.end(), '\n') + 1);
        }
        opened_ = opened_ || letter == '{';
        depth_ += letter == '{' ? 1 : 0;
        depth_ -= letter == '}' ? 1 : 0;
        yaml_ += letter == '\t' ? ' ' : letter;
    }

    void copyString() {
        const char quote = rest_[0];
        yaml_ += take(1);
        while (!rest_.empty() && rest_[0] != quote) {
            if (const auto code = surrogatePair()) {
                yaml_ += fmt::format("\\U{:08x}", *code);
                take(12);
            } else {
                yaml_ += take(rest_[0] == '\\' && quote == '"' ? 2 : 1);
            }
        }
        yaml_ += take(1);
    }

    std::optional<unsigned long> surrogatePair() const {
        const auto unitAt = [&](std::size_t at) {
            const bool escaped = rest_.size() >= at + 6 && rest_.substr(at, 2) == "\\u";
            return escaped ? std::strtoul(std::string(rest_.substr(at + 2, 4)).c_str(), nullptr, 16) : 0;
        };
        const unsigned long high = unitAt(0) - 0xd800;
        const unsigned long low = unitAt(6) - 0xdc00;
        return high < 0x400 && low < 0x400 ? std::optional(0x10000 + (high << 10) + low) : std::nullopt;
    }

    std::string_view rest_;
    std::string yaml_;
    int depth_ = 0;
    bool opened_ = false;
};

} // namespace

YamlText asYaml(std::string_view bytes) {
    const std::string plain = plainText(bytes);
    const std::string_view start = trimmed(plain);
    if (start.starts_with('{') || start.starts_with("//") || start.starts_with("/*")) {
        return {JsonAsYaml(plain).convert(), true};
    }
    refuseSecondDocument(plain);
    return {indentedWithSpaces(withoutPickledModel(plain))};
}

} // namespace lutra::config
