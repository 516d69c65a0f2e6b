#pragma once

#include "core/model/model.hpp"

namespace lutra {

struct ProjectFile {
    /// Relative to the project's folder, with forward slashes.
    std::string path;
    std::string content;
};

/// The design, in a config file of Lutra's own.
inline constexpr const char* designFilePath = "lutra_design.json";
/// Of an HLS project: the file that holds the layers and the top function.
inline constexpr const char* networkSourcePath = "firmware/network.cpp";
/// Of a Verilog project: all that is synthesised, and nothing else.
inline constexpr const char* rtlFolderPath = "rtl";

/// Where the code of a layer is.
struct LayerCode {
    LayerId layer = noLayer;
    /// Its function or module. Reports name the layer after it.
    std::string function;
    /// Counted from 1; both are included.
    int firstLine = 0;
    int lastLine = 0;
    std::string path = networkSourcePath;
};

/// An HLS or Verilog project in memory. Equal arguments give equal bytes.
struct FirmwareProject {
    /// The top function or module.
    std::string top;
    std::vector<ProjectFile> files;
    /// One for each layer that takes hardware.
    std::vector<LayerCode> layers;
    /// Model::hash, by which a report that is found in the project is known to be of this model.
    Hash model = 0;

    const ProjectFile* findFile(std::string_view path) const;
    const LayerCode* findLayer(LayerId layer) const;
    /// The layer behind a module of a vendor report, or noLayer.
    LayerId layerOfModule(std::string_view module) const;
};

struct ExportNames {
    /// The top function or module.
    std::string top;
    /// What the namespace, the other modules and their files start with.
    std::string stem;
};

/// The name that the user chose, for both. Without one, the stem is the model's name made safe, and "_top" follows it.
/// Throws an Error unless a chosen name is an identifier that C++, Verilog and VHDL leave free.
ExportNames exportNamesOf(const Model& model, const std::string& chosen = {});

} // namespace lutra
