#pragma once

#include "app/cli/command.hpp"
#include "core/design/design.hpp"
#include "core/import/model_source.hpp"

namespace lutra {
class Project;
}

namespace lutra::cli {

/// What SOURCE and the design options come to.
struct Source {
    ModelSource files;
    std::shared_ptr<const Model> model;
    /// The source's design or that of --config, with the flags on top.
    Design design;
    /// The knobs that a flag has set for the whole model, which a sweep or a search must leave alone.
    std::vector<std::string> pinnedKnobs;
    /// All that the flags have set, for the model or for layers.
    Design pinned;
    /// Null unless SOURCE is a project.
    std::shared_ptr<Project> project;
};

/// SOURCE, --weights, --config, --precision, --reuse, --strategy, --io, --part, --clock and --set.
Options sourceOptions();

/// Reads them, and passes on the notices of importer and config file.
Source loadSource(const Arguments& arguments, Console& console);

/// What the design comes to for every layer. Passes on the notices of Plan and Schedule.
std::vector<EffectiveSetting> effectiveSettings(const Source& source, Console& console);

} // namespace lutra::cli
