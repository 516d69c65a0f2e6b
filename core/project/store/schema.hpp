#pragma once

#include "core/project/store/database.hpp"
#include "core/project/store/records.hpp"

namespace lutra {

/// "LUTR".
inline constexpr std::uint32_t projectApplicationId = 0x4c555452;
inline constexpr std::uint32_t projectFormatVersion = 2;

/// Makes those tables of docs/project-format.md that the database lacks, and marks it with the present format.
void createTables(Database& database);
/// Throws an Error unless the file is a project that this version can read. The file is not touched.
void requireReadableProject(const std::filesystem::path& path);
/// Throws an Error if `version`, which is the file's, is a later one than this program's.
void requireKnownFormat(std::int64_t version, const std::filesystem::path& path);

/// Reads what toHex wrote.
Hash parseHash(std::string_view text);
/// "lut, ff, ...", each name after `prefix` and before `suffix`.
std::string figureColumns(std::string_view prefix = {}, std::string_view suffix = {});
/// The names of a table's columns, each ready to stand in a statement.
std::vector<std::string> quotedColumns(Database& database, const std::string& table);
/// Stored beside a text, to show damage to it.
std::string checksumOf(std::string_view text);

void insertDesign(Database& database, const std::string& key, const Design& design, ModelNumber model);
/// Stores a design unless it is there, and returns its key. `model` is one that it is for.
std::string storeDesign(Database& database, const Design& design, ModelNumber model);

} // namespace lutra
