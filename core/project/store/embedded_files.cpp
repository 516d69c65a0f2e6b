#include "core/project/store/embedded_files.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <fstream>

namespace lutra {
namespace fs = std::filesystem;
namespace {

/// SQLite holds a value whole in memory, and none above 1 GB.
constexpr std::size_t pieceBytes = std::size_t{16} << 20;

void addPiece(Database& database, const std::string& role, std::int64_t position, std::int64_t piece,
              const std::string& name, std::string_view bytes) {
    database.run("INSERT INTO embedded VALUES (?, ?, ?, ?, ?)", {role, position, piece, name, Blob{bytes}});
}

void embedDataFile(Database& database, std::int64_t position, const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    std::string buffer(pieceBytes, '\0');
    for (std::int64_t piece = 0; file; ++piece) {
        file.read(buffer.data(), static_cast<std::streamsize>(buffer.size()));
        addPiece(database, "data", position, piece, path.filename().string(),
                 {buffer.data(), static_cast<std::size_t>(file.gcount())});
    }
    if (!file.eof()) {
        fail("{}: cannot be read, and so cannot be embedded in the project", path.string());
    }
}

} // namespace

void embedModel(Database& database, const ModelSource& source) {
    for (int position = 0; position < sizeOf(source.files); ++position) {
        const std::string_view bytes = source.files[position].bytes;
        for (std::size_t piece = 0; piece * pieceBytes <= bytes.size(); ++piece) {
            addPiece(database, "model", position, static_cast<std::int64_t>(piece), source.files[position].name,
                     bytes.substr(piece * pieceBytes, pieceBytes));
        }
    }
}

ModelSource embeddedModel(Database& database) {
    ModelSource source;
    database.query("SELECT piece, name, bytes FROM embedded WHERE role = 'model' ORDER BY position, piece", {},
                   [&](const SqlRow& row) {
                       if (row.integer(0) == 0 || source.files.empty()) {
                           source.files.push_back({row.text(1), {}});
                       }
                       source.files.back().bytes += row.bytes(2);
                   });
    return source;
}

void updateEmbeddedData(Database& database, const ProjectState& before, const ProjectState& after) {
    const bool sameData = before.data == after.data && before.dataHash == after.dataHash;
    if (sameData && before.embedData == after.embedData) {
        return;
    }
    database.run("DELETE FROM embedded WHERE role = 'data'");
    const std::vector<fs::path> files = filesOf(after.data.value_or(DataSource()));
    for (int position = 0; position < sizeOf(files); ++position) {
        std::error_code ignored;
        if (after.embedData) {
            embedDataFile(database, position, files[position]);
        } else if (sameData && !fs::exists(files[position], ignored)) {
            fail("{}: the project holds the only copy of this file; keep the data embedded, or choose other data",
                 files[position].string());
        }
    }
}

DataSource extractData(Database& database, DataSource source, const fs::path& folder) {
    const std::vector<fs::path> files = filesOf(source);
    for (ArraySource* array : arraysOf(source)) {
        const std::int64_t position = std::find(files.begin(), files.end(), array->path) - files.begin();
        array->path = folder / fmt::format("{}-{}", position, array->path.filename().string());
        if (fs::exists(array->path)) {
            continue;
        }
        std::ofstream file(array->path, std::ios::binary);
        database.query("SELECT bytes FROM embedded WHERE role = 'data' AND position = ? ORDER BY piece", {position},
                       [&](const SqlRow& row) { file << row.bytes(0); });
        if (!file.flush()) {
            fail("{}: the embedded data cannot be unpacked; free some space in this folder", folder.string());
        }
    }
    return source;
}

} // namespace lutra
