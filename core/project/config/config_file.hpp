#pragma once

#include "core/model/design/design.hpp"
#include "core/model/model.hpp"

#include <filesystem>

namespace lutra {

struct LoadedConfig {
    Design design;
    Notices notices;
};

/// Reads JSON or YAML in hls4ml's vocabulary: by Lutra's rules if it is marked "Lutra": 1, and else by hls4ml's.
/// Throws an Error for a layer, key or value that neither tool knows, suggesting the nearest.
/// `named` are the weights of a text that was written with WeightsAs::Name.
LoadedConfig parseConfig(std::string_view text, const Model& model, const std::optional<OwnWeights>& named = {});
/// The same for a file that the user gives: what was typed into it by hand is locked, and messages name the file.
LoadedConfig readConfig(const std::filesystem::path& path, const Model& model);
/// The same for such a file's text.
LoadedConfig readConfigText(std::string_view text, const std::filesystem::path& path, const Model& model);

enum class ConfigSyntax { Json, Yaml };
/// Yaml for .yml and .yaml, and else Json.
ConfigSyntax syntaxOf(const std::filesystem::path& path);

/// A name is enough where many designs share weights that are kept beside them.
enum class WeightsAs { Values, Name };

/// Lutra's own file, from which parseConfig gives the same design back, with the locks that are saved (isLockable).
std::string toConfigText(const Design& design, ConfigSyntax syntax = ConfigSyntax::Json,
                         WeightsAs weights = WeightsAs::Values);
/// A config that holds nothing but these weights.
std::string toText(const OwnWeights& weights);
OwnWeights parseOwnWeights(std::string_view text);

struct Hls4mlConfig {
    /// Part, ClockPeriod, IOType and Backend, with the layers under HLSConfig, as in hls4ml_config.yml.
    /// Empty for a design with retrained weights, which no such config can describe; the warning then says so.
    std::string text;
    /// Where hls4ml will refuse the design or give other bits than Lutra.
    Notices warnings;
    /// hls4ml differs only in what it has no setting for, so the design that parseConfig makes of `text` has its bits.
    bool isEmulable = true;
};

/// The design for hls4ml, under its layer names and with every type explicit. It gives Lutra's bits wherever hls4ml
/// can, and else has hls4ml's nearest form of each table and softmax.
Hls4mlConfig toHls4mlConfig(const Model& model, const Design& design, ConfigSyntax syntax = ConfigSyntax::Json);

} // namespace lutra
