#pragma once

#include "core/project/store/project.hpp"
#include "core/workbench/workbench.hpp"

/// Saving and sending a project.
namespace lutra {

/// Whether the bench's project can only be saved under a new name.
bool needsNewName(const Workbench& bench);
/// Saves the bench's state in its project. Throws SavedElsewhere.
Notices saveProject(const Workbench& bench, Project::Overwrite overwrite = Project::Overwrite::No);
/// The same in another file, in which the project goes on.
Notices saveProjectAs(const Workbench& bench, const std::filesystem::path& path);

/// Writes the model, the design, the data and any results as one project that needs no other file and names no folder.
/// The bench's own project is not changed.
void packProject(const Workbench& bench, const std::filesystem::path& path);

/// Calls `use` with `source`, in which the files that only the bench's project holds are unpacked for that time.
void withDataFiles(const Workbench& bench, const DataSource& source, const std::function<void(const DataSource&)>& use);

} // namespace lutra
