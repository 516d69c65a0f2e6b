#include "core/project/config/config_text.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/read/data/text/encoding.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace lutra::config {
namespace {

constexpr int maxLines = 1'000'000;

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
    const std::string text = replaced(replaced(replaced(asUtf8(bytes), "\r\n", "\n"), "\r", "\n"), "\u00a0", " ");
    if (std::ranges::count(text, '\n') > maxLines) {
        fail("the file has more than {} lines, which is the limit for a config", maxLines);
    }
    std::string plain;
    for (const std::string_view line : split(text, '\n')) {
        plain.append(plain.empty() ? "" : "\n").append(line.starts_with("```") || line.empty() ? " " : line);
    }
    return plain;
}

/// Makes of it what yaml-cpp reads rightly, which is one document without tabs or Python's objects.
std::string tidiedYaml(std::string_view text) {
    std::string yaml;
    int number = 0;
    char indentedBy = 0;
    bool begun = false;
    bool ended = false;
    bool inPickle = false;
    for (const std::string_view line : split(text, '\n')) {
        ++number;
        const std::string_view content = trimmed(line);
        const std::string_view indent = line.substr(0, line.find_first_not_of(" \t"));
        // hls4ml's own file can hold the whole model as a pickled object.
        if (indent.empty() && !line.starts_with("- ")) {
            inPickle = line.find("Model: !!python/") != std::string_view::npos;
        }
        if (line.starts_with("---") || line.starts_with("...")) {
            ended = begun;
        } else if (!inPickle && !content.empty() && content[0] != '#' && content[0] != '%') {
            if (ended) {
                fail("line {}: the file has more than one document; join them", number);
            }
            begun = true;
            indentedBy = indentedBy != 0 || indent.empty() ? indentedBy : indent[0];
            if (indent.find_first_not_of(indentedBy) != std::string_view::npos) {
                fail("line {}: it is indented with {}, unlike the lines above; use spaces only", number,
                     indentedBy == ' ' ? "a tab" : "spaces");
            }
        }
        yaml += (inPickle ? "" : replaced(indent, "\t", "  ").append(line.substr(indent.size()))) + '\n';
    }
    return yaml;
}

/// The length of the string, comment or other character that the text starts with.
std::size_t tokenLength(std::string_view text) {
    std::size_t end = 1;
    if (text[0] == '"' || text[0] == '\'') {
        while (end < text.size() && text[end] != text[0]) {
            end += text[end] == '\\' && text[0] == '"' ? 2 : 1;
        }
        return end + 1;
    }
    if (text.starts_with("/*")) {
        return std::min(text.find("*/"), text.size()) + 2;
    }
    return text.starts_with("//") || text[0] == '#' ? text.find('\n') : 1;
}

/// JSON is YAML but for its tabs, the comments that some editors allow, and escapes of characters beyond 16 bits.
std::string jsonAsYaml(std::string_view json) {
    std::string yaml;
    int depth = 0;
    bool closed = false;
    while (!json.empty()) {
        const std::string_view token = json.substr(0, tokenLength(json));
        json.remove_prefix(token.size());
        if (token.starts_with("/*") || token.starts_with("//") || token[0] == '#' || trimmed(token).empty()) {
            yaml.append(std::ranges::count(token, '\n'), '\n') += token == "\n" ? "" : " ";
            continue;
        }
        if (closed) {
            fail("line {}: there is more text after the closing brace", std::ranges::count(yaml, '\n') + 1);
        }
        depth += token == "{" ? 1 : 0;
        closed = token == "}" && --depth == 0;
        const bool hasEscapes = token.find("\\u") != std::string_view::npos && nlohmann::json::accept(token);
        yaml += hasEscapes ? nlohmann::json::parse(token).dump() : std::string(token);
    }
    return yaml;
}

} // namespace

YamlText asYaml(std::string_view bytes) {
    const std::string plain = plainText(bytes);
    const std::string_view start = trimmed(plain);
    const bool isJson = start.starts_with('{') || start.starts_with("//") || start.starts_with("/*");
    return {isJson ? jsonAsYaml(plain) : tidiedYaml(plain), isJson};
}

} // namespace lutra::config
