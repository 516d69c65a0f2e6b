#pragma once

#include "core/project/store/database.hpp"
#include "core/project/store/project_state.hpp"
#include "core/read/model_source.hpp"

namespace lutra {

void embedModel(Database& database, const ModelSource& source);
ModelSource embeddedModel(Database& database);

/// Makes the embedded data files follow a change of the saved state.
/// Refuses to drop the copy of a file that exists nowhere else while the project still uses it.
void updateEmbeddedData(Database& database, const ProjectState& before, const ProjectState& after);

/// Writes the embedded data files to a folder, and returns the saved `source` pointing at them.
DataSource extractData(Database& database, DataSource source, const std::filesystem::path& folder);

} // namespace lutra
