#pragma once

#include "core/project/store/database.hpp"
#include "core/project/store/project_state.hpp"

namespace lutra {

using StateFields = std::map<std::string, std::string>;
/// Gives a project's model, without which its designs cannot be read.
using ModelLookup = std::function<const Model&(ModelNumber)>;

/// A data source as text by key, with its paths both relative to `folder` and absolute.
StateFields fieldsOf(const DataSource& data, const std::filesystem::path& folder);
DataSource dataSourceFrom(StateFields fields, const std::filesystem::path& folder);

/// Replaces the rows of the table `state`. Linked data files are stored relative to `project`, and embedded ones by
/// their names alone: reading puts those into unpackingFolder().
void writeState(Database& database, const ProjectState& state, const std::filesystem::path& project);
ProjectState readState(Database& database, const ModelLookup& models, const std::filesystem::path& project);

} // namespace lutra
