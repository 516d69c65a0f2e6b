#pragma once

#include "core/project/store/database.hpp"
#include "core/project/store/records.hpp"
#include "core/project/store/state_table.hpp"

namespace lutra {

struct Model;

/// A file of format 1 is read as it is, and upgraded together with the first change to it.
bool isFormat1(Database& database);
/// What to select for the column `engine`, which format 1 lacks.
std::string engineColumn(Database& database);
/// The same for the column `model`.
std::string modelColumn(Database& database);

/// The design that a config of format 1 stood for.
Design format1Design(std::string_view config, const Model& model);
/// A sweep's definition, with its base design read in that way.
std::string format1Definition(const std::string& definition, const Model& model);

/// Brings the file to the present format, within the caller's transaction. `project` is where the file belongs.
void upgradeIfOld(Database& database, const ModelLookup& models, const std::filesystem::path& project);

} // namespace lutra
