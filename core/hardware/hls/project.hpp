#pragma once

#include "core/base/job.hpp"
#include "core/hardware/hls/warnings.hpp"
#include "core/hardware/schedule/schedule.hpp"
#include "core/read/data/array.hpp"

namespace lutra {

struct ProjectFile {
    /// Relative to the project's folder, with forward slashes.
    std::string path;
    std::string content;
};

/// The file that holds the layers and the top function.
inline constexpr const char* networkSourcePath = "firmware/network.cpp";

/// Where a layer is in networkSourcePath: its types, its settings and its function.
struct LayerCode {
    LayerId layer = noLayer;
    /// Vendor reports name the layer's module after it.
    std::string function;
    /// Counted from 1; both are included.
    int firstLine = 0;
    int lastLine = 0;
};

/// A Vitis HLS project in memory. Equal arguments give equal bytes.
struct HlsProject {
    std::string topFunction;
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

/// The design, in a config file of Lutra's own and in one of hls4ml's.
inline constexpr const char* designFilePath = "lutra_design.json";
inline constexpr const char* hls4mlConfigPath = "hls4ml_config.json";

/// Files that every export has, whatever the design.
std::vector<std::string> constantProjectPaths();

/// Where C synthesis leaves its reports.
inline constexpr const char* reportFolderPath = "vitis/solution/syn/report";

/// The model's name, made safe, with "_top" after it.
std::string topFunctionOf(const Model& model);

inline constexpr std::size_t defaultTestSamples = 16;

/// What the test bench runs on.
struct TestInputs {
    /// One array an input of the model; none at all means seeded random inputs.
    std::vector<Array> arrays;
    /// How many to take from the start.
    std::size_t samples = defaultTestSamples;
};

/// What the README says that does not follow from the hardware.
struct ReadmeNotes {
    struct Score {
        std::string metric;
        double inFloat = 0;
        double inFixed = 0;
    };
    /// Such as "360 labelled samples"; empty without data.
    std::string scoredOn;
    std::vector<Score> scores;
    /// The layers in which a type wraps on those samples.
    Notices wraps;
    /// Where hls4ml will refuse the project's hls4ml config, or give other bits.
    Notices hls4ml;
    std::vector<ExportWarning> warnings;
};

/// Only the files under firmware/. It runs no sample, and so is quick enough to follow each edit.
HlsProject generateFirmware(const Model& model, const Plan& plan, const Schedule& schedule);

/// The firmware, its test bench with the emulator's outputs, the scripts and the README.
HlsProject generateHls(const Model& model, const Design& design, const Plan& plan, const TestInputs& inputs,
                       const ReadmeNotes& notes, const Job& job);

} // namespace lutra
