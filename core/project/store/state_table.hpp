#pragma once

#include "core/project/store/database.hpp"
#include "core/project/store/project_state.hpp"

namespace lutra {

using Fields = std::map<std::string, std::string>;

/// A data source as text by key, with its paths both relative to `folder` and absolute.
Fields fieldsOf(const DataSource& data, const std::filesystem::path& folder);
DataSource dataSourceFrom(Fields fields, const std::filesystem::path& folder);

/// Replaces the rows of the table `state`. `folder` is the project's; data paths are stored relative to it.
void writeState(Database& database, const ProjectState& state, const std::filesystem::path& folder);
ProjectState readState(Database& database, const Model& model, const std::filesystem::path& folder);

} // namespace lutra
