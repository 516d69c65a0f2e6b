#pragma once

#include "core/project/store/database.hpp"
#include "core/project/store/records.hpp"

namespace lutra {

/// "LUTR".
inline constexpr std::uint32_t projectApplicationId = 0x4c555452;
inline constexpr std::uint32_t projectFormatVersion = 1;

/// Makes the tables of docs/project-format.md in an empty database.
void createTables(Database& database);
/// Throws an Error unless the file is a project that this version can read. The file is not touched.
void requireReadableProject(const std::filesystem::path& path);
/// Throws an Error if `version`, which is the file's, is a later one than this program's.
void requireKnownFormat(std::int64_t version, const std::filesystem::path& path);

/// Reads what toHex wrote.
Hash parseHash(std::string_view text);
/// "lut, ff, ...", each name after `prefix` and before `suffix`.
std::string figureColumns(std::string_view prefix = {}, std::string_view suffix = {});

/// Stores a design unless it is there, and returns its key.
std::string storeDesign(Database& database, const Design& design);

} // namespace lutra
