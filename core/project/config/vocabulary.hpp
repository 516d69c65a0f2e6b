#pragma once

#include "core/project/config/config_tree.hpp"

#include <map>

/// The words of config files, which hls4ml's files and Lutra's own share.
namespace lutra::config {

inline constexpr const char* lutraMark = "Lutra";
inline constexpr int lutraVersion = 1;
/// In a section, the list of its knobs that are locked.
inline constexpr const char* lockedKey = "Locked";
/// At the top of a file, a fingerprint of each setting as Lutra wrote it.
inline constexpr const char* writtenKey = "Written";
/// The key under Precision for all types that have none of their own.
inline constexpr const char* defaultVariable = "default";

/// The settings of the model, of a kind or of a layer, as they are written.
struct Section {
    /// The name of the kind or the layer.
    std::string name;
    /// By variable: those under Precision, and those written as `table_t`, which win.
    std::map<std::string, Setting> types;
    /// By knob id.
    std::map<std::string, Setting> options;
    /// As listed under Locked, if there is such a key.
    std::optional<std::vector<std::string>> locked;

    const Setting* findType(const std::string& variable) const;
    const Setting* findOption(const std::string& knob) const;
};

/// A file whose keys and values have been checked, but not yet its names.
struct Sections {
    bool isLutra = false;
    Section model;
    std::vector<Section> kinds;
    std::vector<Section> layers;
    std::optional<std::string> written;
    Notices notices;
};

Sections readSections(const ConfigTree& file);

/// Writes one setting as config files spell it. `section` is the file's top level for a setting of the target.
void writeOption(ConfigTree& section, std::string_view knob, const Setting& value);
/// Every name that hls4ml has for a class of layers, and for a type of one.
const std::vector<std::string>& hls4mlClassNames();
const std::vector<std::string>& hls4mlVariableNames();

} // namespace lutra::config
