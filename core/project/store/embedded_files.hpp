#pragma once

#include "core/project/store/database.hpp"
#include "core/project/store/project_state.hpp"
#include "core/read/model_source.hpp"

namespace lutra {

/// `model` is importModel(source).
void embedModel(Database& database, ModelNumber number, const ModelSource& source, const Model& model);
/// Enters a model that is embedded into the table `models`.
void listModel(Database& database, ModelNumber number, const Model& model);
/// Like all that reads an embedded file, it throws DamagedFile if the bytes are not those that were stored.
ModelSource embeddedModel(Database& database, ModelNumber number);
/// For the embedded files of format 1, which has none.
void addChecksums(Database& database);

/// Where embedded data files go when they leave the project. It exists only from then on.
std::filesystem::path unpackingFolder(const std::filesystem::path& project, Hash data);

/// Makes the embedded data files follow a change of the saved state. A copy that leaves the project, and whose bytes
/// are in no file that either state names, is unpacked beside `project`; the notices say so.
Notices updateEmbeddedData(Database& database, const ProjectState& saved, const ProjectState& next,
                           const std::filesystem::path& project);

/// `wanted.data`, with those files that `saved` embeds written to `folder`.
DataSource extractData(Database& database, const ProjectState& saved, const ProjectState& wanted,
                       const std::filesystem::path& folder);

} // namespace lutra
