#include "core/config/config_tree.hpp"

#include "core/base/text.hpp"
#include "core/data/text/encoding.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

namespace lutra {
namespace {

using Kind = ConfigTree::Kind;

constexpr int maxDepth = 16;
constexpr std::size_t maxBytes = std::size_t{32} << 20;
/// Aliases let a small YAML file stand for a vast tree.
constexpr int maxEntries = 1'000'000;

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
    if (std::ranges::count(text, '\n') > maxEntries) {
        fail("the file has more than {} lines, which is the limit for a config", maxEntries);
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

/// What a tree has taken so far, with its aliases written out.
struct TreeSize {
    int entries = 0;
    std::size_t bytes = 0;

    const std::string& counted(const std::string& text) {
        bytes += text.size();
        if (bytes > maxBytes) {
            fail("its aliases stand for more than {} bytes, which is the limit for a config", maxBytes);
        }
        return text;
    }
};

/// The parser takes hundreds of bytes for a node, so their number is bounded before it runs.
void requireFewEntries(std::string_view yaml) {
    int marks = 0;
    char last = '\n';
    for (const char letter : yaml) {
        const bool endsItem = letter == ',' || (letter == '\n' && last != ',' && last != '\n');
        if ((endsItem || letter == '[') && ++marks > maxEntries) {
            fail("the file has more than {} entries, which is the limit for a config", maxEntries);
        }
        last = letter == ' ' || letter == '\r' ? last : letter;
    }
}

ConfigTree treeOf(const YAML::Node& node, int depth, TreeSize& size) {
    if (depth > maxDepth || ++size.entries > maxEntries) {
        fail("the file is nested more than {} deep, or has more than {} entries", maxDepth, maxEntries);
    }
    if (node.IsScalar()) {
        const bool isPythonNull = node.Scalar() == "None" && node.Tag() == "?";
        return {.kind = isPythonNull ? Kind::Null : Kind::Text, .text = size.counted(node.Scalar())};
    }
    if (!node.IsMap()) {
        return {.kind = node.IsSequence() ? Kind::List : Kind::Null};
    }
    ConfigTree tree{.kind = Kind::Map};
    std::vector<ConfigTree> merged;
    std::set<std::string> keys;
    for (const auto& entry : node) {
        ConfigTree member = treeOf(entry.second, depth + 1, size);
        member.key = size.counted(entry.first.Scalar());
        if (member.key == "<<" && entry.first.Tag() == "?") {
            merged = member.entries();
        } else if (keys.insert(member.key).second) {
            tree.members.push_back(std::move(member));
        } else {
            fail("line {}: the key '{}' appears twice", entry.first.Mark().line + 1, member.key);
        }
    }
    std::copy_if(merged.begin(), merged.end(), std::back_inserter(tree.members),
                 [&](const ConfigTree& member) { return !keys.contains(member.key); });
    return tree;
}

/// A JSON string, which YAML reads alike.
std::string quotedText(std::string_view text) {
    std::string result = "\"";
    for (const char letter : text) {
        if (static_cast<unsigned char>(letter) < 0x20 || letter == 0x7f) {
            result += fmt::format("\\u{:04x}", static_cast<int>(letter));
        } else {
            result += letter == '"' || letter == '\\' ? std::string{'\\', letter} : std::string{letter};
        }
    }
    return replaced(result, noBreakSpace, "\\u00a0") + '"';
}

void write(const ConfigTree& tree, ConfigSyntax syntax, int depth, std::string& out) {
    const bool json = syntax == ConfigSyntax::Json;
    if (tree.kind == Kind::Text || tree.kind == Kind::Number) {
        out += tree.kind == Kind::Text ? quotedText(tree.text) : tree.text;
        return;
    }
    if (tree.members.empty()) {
        out += "{}";
        return;
    }
    if (json) {
        out += '{';
    } else if (!out.empty()) {
        out.pop_back();
    }
    for (const ConfigTree& member : tree.members) {
        out += json && &member != tree.members.data() ? "," : "";
        out += out.empty() ? "" : '\n' + std::string(2 * (json ? depth + 1 : depth), ' ');
        out += quotedText(member.key) + ": ";
        write(member, syntax, depth + 1, out);
    }
    out += json ? '\n' + std::string(2 * depth, ' ') + '}' : "";
}

} // namespace

const ConfigTree* ConfigTree::find(std::string_view wanted) const {
    const auto found =
        std::find_if(members.begin(), members.end(), [&](const ConfigTree& m) { return m.key == wanted; });
    return found == members.end() || found->kind == Kind::Null ? nullptr : &*found;
}

ConfigTree& ConfigTree::operator[](std::string_view wanted) {
    kind = Kind::Map;
    const auto found =
        std::find_if(members.rbegin(), members.rend(), [&](const ConfigTree& m) { return m.key == wanted; });
    return found != members.rend() ? *found : members.emplace_back(ConfigTree{.key = std::string(wanted)});
}

void ConfigTree::setText(std::string value) {
    kind = Kind::Text;
    text = std::move(value);
}

void ConfigTree::setSetting(const Setting& value) {
    kind = std::holds_alternative<int>(value) || std::holds_alternative<double>(value) ? Kind::Number : Kind::Text;
    text = toString(value);
}

const std::string& ConfigTree::scalar() const {
    if (kind != Kind::Text && kind != Kind::Number) {
        fail("'{}' must be a single value", key);
    }
    return text;
}

const std::vector<ConfigTree>& ConfigTree::entries() const {
    if (kind != Kind::Map && kind != Kind::Null) {
        fail("'{}' must hold keys and their values", key);
    }
    return members;
}

ConfigTree parseConfigTree(std::string_view text) {
    if (text.size() > maxBytes) {
        fail("the file has {} bytes, and the limit for a config is {}", text.size(), maxBytes);
    }
    const std::string plain = plainText(text);
    const std::string_view start = trimmed(plain);
    const bool isJson = start.starts_with('{') || start.starts_with("//") || start.starts_with("/*");
    try {
        const std::string yaml = isJson ? JsonAsYaml(plain).convert() : indentedWithSpaces(withoutPickledModel(plain));
        requireFewEntries(yaml);
        refuseSecondDocument(yaml);
        TreeSize size;
        ConfigTree tree = treeOf(YAML::Load(yaml), 0, size);
        if (tree.kind != Kind::Map) {
            fail("this is no config: expected JSON or YAML with keys such as Model and LayerName");
        }
        return tree;
    } catch (const YAML::Exception& error) {
        fail("line {}: not valid {}: {}", error.mark.line + 1, isJson ? "JSON" : "YAML", error.msg);
    }
}

std::string toText(const ConfigTree& tree, ConfigSyntax syntax) {
    std::string text;
    write(tree, syntax, 0, text);
    return text + '\n';
}

} // namespace lutra
