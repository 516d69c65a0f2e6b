#pragma once

#include "app/cli/arguments.hpp"
#include "core/project/config/config_file.hpp"
#include "core/read/data/array_files.hpp"
#include "core/workbench/workbench.hpp"

namespace lutra::cli {

/// What passes in memory, and not in files, between a command and a program that runs it in its own process.
struct Handover {
    /// Stands for SOURCE.
    std::optional<Workbench> source;
    /// In place of SOURCE's own.
    std::optional<Design> design;
    /// These three stand for the files of their names, wherever an option names one.
    std::map<std::string, std::shared_ptr<const HeldArray>> arrays;
    std::map<std::string, std::string> configs;
    std::map<std::string, ModelSource> models;
    std::vector<std::shared_ptr<const OwnMetric>> metrics;
    bool wantsArrays = false;
    /// If SOURCE is a project, the model that it must still have.
    std::optional<ModelNumber> projectModel;
    /// The rows on which an earlier command has settled the design's types. A command with more settles them again.
    std::size_t settledRows = 0;

    /// The design with the types that this command has settled on `settledRows`, if they differ from the defaults'.
    std::optional<Design> settledDesign;
    /// The design that the command made, or else the one that it worked on.
    std::optional<Design> madeDesign;
    std::vector<NamedArray> madeArrays;
};

/// SOURCE, with the design that is handed over for it.
Workbench benchNamed(const Arguments& arguments, Workbench::Use use);
LoadedConfig configNamed(const std::string& text, const Arguments& arguments, const Model& model);
/// FILE[:PART], or the array that stands for it.
ArraySource arraySourceNamed(const std::string& text, const Arguments& arguments);
ModelSource modelSourceNamed(const std::string& text, const Arguments& arguments);

/// Lets the bench's data allow the metrics that are handed over.
void allowOwnMetrics(Workbench& bench, const Arguments& arguments);

/// Settles the design's types on the bench's data, afresh with --settle.
Notices settleAsAsked(Workbench& bench, const Arguments& arguments, const Job& job);

/// Hands the design back, if there is a program to take it.
void handBack(const Design& design, const Arguments& arguments);
/// The same, and writes it to --output as a config if that is given. Returns whether it went anywhere.
bool deliver(const Design& design, const Arguments& arguments);

} // namespace lutra::cli
