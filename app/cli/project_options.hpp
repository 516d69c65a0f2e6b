#pragma once

#include "app/cli/source.hpp"
#include "core/explore/results/result_table.hpp"
#include "core/project/store/project.hpp"

namespace lutra::cli {

/// The project that is to get a command's results, with the state that names its data.
struct Destination {
    std::shared_ptr<Project> project;
    ProjectState state;
};

Option projectOption();
/// Whether --project is given or SOURCE is a project.
bool hasDestination(const Arguments& arguments, const Workbench& bench);
/// Opens --project or makes it, or else takes SOURCE. `data` becomes the project's data. Refuses another model's
/// project.
Destination openDestination(const Arguments& arguments, const Workbench& bench, const DataSet& data, Console& console);

/// PROJECT, as a command's first argument.
Option projectArgument();
/// All results of a project. Those of other data than its files hold now are stale.
ResultTable loadResults(const Project& project, Console& console);
/// A design by its name, or by the start of the key that `results` shows.
MarkedDesign findDesign(const Project& project, const std::string& name);

/// Prints results as a table, or with --json as a list of objects.
void printResults(const ResultTable& table, const std::vector<int>& rows, const Arguments& arguments, Console& console);

} // namespace lutra::cli
