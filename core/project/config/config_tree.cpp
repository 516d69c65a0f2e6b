#include "core/project/config/config_tree.hpp"

#include "core/base/text.hpp"
#include "core/project/config/config_text.hpp"

#include <yaml-cpp/depthguard.h>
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

[[noreturn]] void refuseDepth(const YAML::Mark& mark) {
    fail("line {}: the file is nested more than {} deep, which is the limit for a config", mark.line + 1, maxDepth);
}

[[noreturn]] void refuseEntries() {
    fail("the file has more than {} entries, which is the limit for a config", maxEntries);
}

/// What a tree has taken so far, with its aliases written out.
struct TreeSize {
    int entries = 0;
    std::size_t bytes = 0;

    std::string counted(const std::string& text) {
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
            refuseEntries();
        }
        last = letter == ' ' || letter == '\r' ? last : letter;
    }
}

ConfigTree treeOf(const YAML::Node& node, int depth, TreeSize& size, bool holdsTypes = false) {
    if (depth > maxDepth) {
        refuseDepth(node.Mark());
    }
    if (++size.entries > maxEntries) {
        refuseEntries();
    }
    if (node.IsScalar()) {
        const bool isPythonNull = node.Scalar() == "None" && node.Tag() == "?";
        return {.kind = isPythonNull ? Kind::Null : Kind::Text, .text = size.counted(node.Scalar())};
    }
    if (node.IsSequence()) {
        ConfigTree list{.kind = Kind::List};
        for (const YAML::Node& item : node) {
            // Only lists of words or of types mean anything, and hls4ml's files hold others that are vast.
            list.members.push_back(holdsTypes && item.IsSequence()
                                       ? treeOf(item, depth + 1, size, true)
                                       : treeOf(item.IsScalar() ? item : YAML::Node(), depth, size));
        }
        return list;
    }
    if (!node.IsMap()) {
        return {};
    }
    ConfigTree tree{.kind = Kind::Map};
    std::vector<ConfigTree> merged;
    std::set<std::string> keys;
    for (const auto& entry : node) {
        ConfigTree member =
            treeOf(entry.second, depth + 1, size, holdsTypes || lowered(entry.first.Scalar()) == "precision");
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
    // Reading turns a literal no-break space into a plain one.
    for (std::size_t at = result.find("\xc2\xa0"); at != std::string::npos; at = result.find("\xc2\xa0", at)) {
        result.replace(at, 2, "\\u00a0");
    }
    return result + '"';
}

void write(const ConfigTree& tree, ConfigSyntax syntax, int depth, std::string& out) {
    const bool json = syntax == ConfigSyntax::Json;
    if (tree.kind == Kind::Text || tree.kind == Kind::Number) {
        out += tree.kind == Kind::Text ? quotedText(tree.text) : tree.text;
        return;
    }
    if (tree.kind == Kind::List) {
        out += '[';
        for (const ConfigTree& item : tree.members) {
            out += &item == tree.members.data() ? "" : ", ";
            write(item, syntax, depth, out);
        }
        out += ']';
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

ConfigTree listOf(std::span<const FixedType> types, std::span<const int> shape) {
    if (shape.empty()) {
        return {.kind = Kind::Text, .text = elementTypeText(types.front())};
    }
    ConfigTree list{.kind = Kind::List};
    for (std::size_t first = 0, length = types.size() / shape.front(); first < types.size(); first += length) {
        list.members.push_back(listOf(types.subspan(first, length), shape.subspan(1)));
    }
    return list;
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
    if (const auto* list = std::get_if<ElementTypes>(&value)) {
        kind = Kind::List;
        members = listOf(list->types(), list->shape()).members;
        return;
    }
    kind = std::holds_alternative<int>(value) || std::holds_alternative<double>(value) ? Kind::Number : Kind::Text;
    text = toString(value);
}

const std::string& ConfigTree::scalar() const {
    if (kind != Kind::Text && kind != Kind::Number) {
        fail("'{}' must be a single value", key);
    }
    return text;
}

std::string ConfigTree::bracketedText() const {
    if (kind != Kind::List) {
        return text;
    }
    std::vector<std::string> items;
    std::ranges::transform(members, std::back_inserter(items), &ConfigTree::bracketedText);
    // YAML cuts an unquoted type at its commas, which this puts back.
    return '[' + join(items, ",") + ']';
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
    const auto [yaml, isJson] = config::asYaml(text);
    requireFewEntries(yaml);
    try {
        TreeSize size;
        ConfigTree tree = treeOf(YAML::Load(yaml), 0, size);
        if (tree.kind != Kind::Map) {
            fail("this is no config: expected JSON or YAML with keys such as Model and LayerName");
        }
        return tree;
    } catch (const YAML::DeepRecursion& error) {
        refuseDepth(error.mark);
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
