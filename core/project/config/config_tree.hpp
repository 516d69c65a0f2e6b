#pragma once

#include "core/project/config/config_file.hpp"

namespace lutra {

/// A config file without its syntax: JSON and YAML both read into it and are written from it.
struct ConfigTree {
    enum class Kind { Null, Text, Number, List, Map };
    Kind kind = Kind::Null;
    /// Its name in the map that holds it.
    std::string key;
    /// A scalar as it was written. Reading does not tell numbers from text.
    std::string text;
    /// In the file's order.
    std::vector<ConfigTree> members;

    /// The member of this key, unless it is missing or null.
    const ConfigTree* find(std::string_view wanted) const;
    /// The member of this key, which is added if it is missing.
    ConfigTree& operator[](std::string_view wanted);
    void setText(std::string value);
    void setSetting(const Setting& value);

    /// A scalar, or a list of them as it would be typed.
    std::string bracketedText() const;
    /// These throw an Error that names the key if it holds something else.
    const std::string& scalar() const;
    const std::vector<ConfigTree>& entries() const;
};

/// Reads JSON, YAML, or a dictionary as Python prints it. Throws an Error that gives the line.
ConfigTree parseConfigTree(std::string_view text);
std::string toText(const ConfigTree& tree, ConfigSyntax syntax);

} // namespace lutra
