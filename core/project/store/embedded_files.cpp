#include "core/project/store/embedded_files.hpp"

#include "core/base/files.hpp"
#include "core/base/utility.hpp"
#include "core/project/store/schema.hpp"
#include "core/project/store/state_folder.hpp"
#include "core/project/store/upgrade.hpp"

#include <algorithm>
#include <fstream>

namespace lutra {
namespace fs = std::filesystem;
namespace {

/// SQLite holds a value whole in memory, and none above 1 GB.
constexpr std::size_t pieceBytes = std::size_t{16} << 20;

struct EmbeddedFile {
    std::string role;
    std::int64_t position = 0;
    std::string name;
};

std::string roleOf(ModelNumber number) {
    return number == firstModel ? "model" : fmt::format("model {}", number);
}

std::vector<EmbeddedFile> embeddedFiles(Database& database, const std::string& role) {
    std::vector<EmbeddedFile> files;
    database.query("SELECT position, name FROM embedded WHERE role = ? AND piece = 0 ORDER BY position", {role},
                   [&](const SqlRow& row) { files.push_back({role, row.integer(0), row.text(1)}); });
    return files;
}

/// Hands over a stream's pieces, of which the last is shorter than the others. Nothing if it cannot be read.
std::optional<std::string> checksumOfStream(std::istream& stream, const ByteSink& take) {
    Hasher hasher;
    std::string buffer(stream ? pieceBytes : 0, '\0');
    while (stream) {
        stream.read(buffer.data(), static_cast<std::streamsize>(buffer.size()));
        const std::string_view piece(buffer.data(), static_cast<std::size_t>(stream.gcount()));
        hasher.add(piece);
        take(piece);
    }
    return stream.eof() ? std::optional(toHex(hasher.value())) : std::nullopt;
}

std::string checksumOfPieces(Database& database, const EmbeddedFile& file, const ByteSink& take) {
    Hasher hasher;
    database.query("SELECT bytes FROM embedded WHERE role = ? AND position = ? ORDER BY piece",
                   {file.role, file.position}, [&](const SqlRow& row) {
                       hasher.add(row.bytes(0));
                       take(row.bytes(0));
                   });
    return toHex(hasher.value());
}

std::optional<std::string> storedChecksum(Database& database, const EmbeddedFile& file) {
    return database.text("SELECT checksum FROM checksums WHERE role = ? AND position = ?", {file.role, file.position});
}

void storeChecksum(Database& database, const EmbeddedFile& file, const std::string& checksum) {
    database.run("INSERT INTO checksums VALUES (?, ?, ?)", {file.role, file.position, checksum});
}

void addPiece(Database& database, const EmbeddedFile& file, std::int64_t piece, std::string_view bytes) {
    database.run("INSERT INTO embedded VALUES (?, ?, ?, ?, ?)",
                 {file.role, file.position, piece, file.name, Blob{bytes}});
}

void readEmbedded(Database& database, const EmbeddedFile& file, const ByteSink& take) {
    const std::string checksum = checksumOfPieces(database, file, take);
    if (!isFormat1(database) && checksum != storedChecksum(database, file)) {
        database.failDamaged(fmt::format("its copy of the {} has changed", file.role));
    }
}

void embedDataFile(Database& database, std::int64_t position, const fs::path& path) {
    const EmbeddedFile file{"data", position, path.filename().string()};
    std::ifstream stream(path, std::ios::binary);
    std::int64_t piece = 0;
    const auto checksum =
        checksumOfStream(stream, [&](std::string_view bytes) { addPiece(database, file, piece++, bytes); });
    if (!checksum) {
        fail("{}: cannot be read, and so cannot be embedded in the project", path.string());
    }
    storeChecksum(database, file, *checksum);
}

void unpackDataFile(Database& database, std::int64_t position, const fs::path& path) {
    writeFileInPieces(path, [&](const ByteSink& write) { readEmbedded(database, {"data", position}, write); });
}

bool hasChecksum(const fs::path& path, const std::optional<std::string>& checksum) {
    std::ifstream stream(path, std::ios::binary);
    return checksum && checksumOfStream(stream, [](std::string_view) {}) == checksum;
}

bool isMissing(const fs::path& path) {
    std::error_code ignored;
    return !fs::exists(path, ignored);
}

std::vector<fs::path> dataFilesOf(const ProjectState& state) {
    return filesOf(state.data.value_or(DataSource()));
}

/// The files of `saved`, by position, if the project embeds them. Another program may have saved other data meanwhile.
std::vector<fs::path> embeddedPaths(Database& database, const ProjectState& saved) {
    const bool holds = saved.embedData && database.text("SELECT value FROM state WHERE key = 'embed_data'") == "1" &&
                       database.text("SELECT value FROM state WHERE key = 'data_hash'") == toHex(saved.dataHash);
    return holds ? dataFilesOf(saved) : std::vector<fs::path>();
}

/// The position of the copy that stands for a file. It does not if the file has been attached again with new content.
std::optional<std::int64_t> copyOf(const fs::path& file, const std::vector<fs::path>& embedded, bool sameHash) {
    const auto found = std::ranges::find(embedded, file);
    return found != embedded.end() && (sameHash || isMissing(file)) ? std::optional(found - embedded.begin())
                                                                    : std::nullopt;
}

/// Where a copy that leaves the project had to be unpacked, if it had to.
std::optional<fs::path> preserve(Database& database, const EmbeddedFile& file, const fs::path& original,
                                 std::vector<fs::path> others, const fs::path& project) {
    const bool stillUsed = std::ranges::find(others, original) != others.end();
    const Hash data = parseHash(database.text("SELECT value FROM state WHERE key = 'data_hash'").value_or(""));
    const fs::path folder = unpackingFolder(project, data);
    const fs::path name = (original.empty() ? fs::path(file.name) : original).filename();
    if (stillUsed && isMissing(original) && original != folder / name) {
        fail("{}: the project holds the only copy of this file; keep the data embedded, or choose other data",
             original.string());
    }
    others.insert(others.end(), {original, folder / name});
    const std::optional<std::string> checksum = storedChecksum(database, file);
    if (!(stillUsed && isMissing(original)) &&
        std::ranges::any_of(others, [&](const fs::path& other) { return hasChecksum(other, checksum); })) {
        return std::nullopt;
    }
    fs::path target = folder / name;
    for (int number = 2; !isMissing(target); ++number) {
        target = folder / fmt::format("{}-{}", number, name.string());
    }
    makeFolder(folder);
    // Unchecked, for a damaged copy must not keep the user from replacing it.
    writeFileInPieces(target, [&](const ByteSink& write) { checksumOfPieces(database, file, write); });
    return target;
}

} // namespace

void embedModel(Database& database, ModelNumber number, const ModelSource& source, const Model& model) {
    for (int position = 0; position < sizeOf(source.files); ++position) {
        const EmbeddedFile file{roleOf(number), position, source.files[position].name};
        const std::string_view bytes = source.files[position].bytes;
        Hasher hasher;
        for (std::size_t piece = 0; piece * pieceBytes <= bytes.size(); ++piece) {
            const std::string_view part = bytes.substr(piece * pieceBytes, pieceBytes);
            addPiece(database, file, static_cast<std::int64_t>(piece), part);
            hasher.add(part);
        }
        storeChecksum(database, file, toHex(hasher.value()));
    }
    listModel(database, number, model);
}

void listModel(Database& database, ModelNumber number, const Model& model) {
    database.run("INSERT INTO models (model, name, hash) VALUES (?, ?, ?)",
                 {std::int64_t{number}, embeddedFiles(database, roleOf(number)).at(0).name, toHex(model.hash)});
}

ModelSource embeddedModel(Database& database, ModelNumber number) {
    ModelSource source;
    for (const EmbeddedFile& file : embeddedFiles(database, roleOf(number))) {
        source.files.push_back({file.name, {}});
        readEmbedded(database, file, [&](std::string_view piece) { source.files.back().bytes += piece; });
    }
    if (source.files.empty()) {
        database.failDamaged("it holds no model");
    }
    return source;
}

void addChecksums(Database& database) {
    for (const char* role : {"model", "data"}) {
        for (const EmbeddedFile& file : embeddedFiles(database, role)) {
            storeChecksum(database, file, checksumOfPieces(database, file, [](std::string_view) {}));
        }
    }
}

fs::path unpackingFolder(const fs::path& project, Hash data) {
    return (fs::path(project) += ".data") / toHex(data).substr(0, 8);
}

Notices updateEmbeddedData(Database& database, const ProjectState& saved, const ProjectState& next,
                           const fs::path& project) {
    const std::vector<fs::path> embedded = embeddedPaths(database, saved);
    const std::vector<fs::path> files = dataFilesOf(next);
    // From the present position of each copy that stays to its new one.
    std::map<std::int64_t, std::int64_t> staying;
    std::vector<int> arriving;
    for (int position = 0; next.embedData && position < sizeOf(files); ++position) {
        if (const auto copy = copyOf(files[position], embedded, saved.dataHash == next.dataHash)) {
            staying[*copy] = position;
        } else {
            arriving.push_back(position);
        }
    }
    const auto forBothTables = [&](std::string_view sql, const SqlValues& values) {
        for (const char* table : {"embedded", "checksums"}) {
            database.run(fmt::format(fmt::runtime(sql), table), values);
        }
    };
    Notices notices;
    for (const EmbeddedFile& file : embeddedFiles(database, "data")) {
        if (!staying.contains(file.position)) {
            const bool known = file.position >= 0 && file.position < sizeOf(embedded);
            if (const auto kept = preserve(database, file, known ? embedded[file.position] : "", files, project)) {
                notices.push_back(fmt::format("the data file that was embedded is now {}", kept->string()));
            }
            forBothTables("DELETE FROM {} WHERE role = 'data' AND position = ?", {file.position});
        } else if (staying[file.position] != file.position) {
            // By way of a negative position, since the new one may still be taken.
            forBothTables("UPDATE {} SET position = ~? WHERE role = 'data' AND position = ?",
                          {staying[file.position], file.position});
        }
    }
    forBothTables("UPDATE {} SET position = ~position WHERE role = 'data' AND position < 0", {});
    for (const int position : arriving) {
        embedDataFile(database, position, files[position]);
    }
    return notices;
}

DataSource extractData(Database& database, const ProjectState& saved, const ProjectState& wanted,
                       const fs::path& folder) {
    const std::vector<fs::path> embedded = embeddedPaths(database, saved);
    DataSource source = wanted.data.value();
    DataSource gathered = gatheredIn(folder, source);
    const std::vector<ArraySource*> arrays = arraysOf(source);
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        if (const auto copy = copyOf(arrays[i]->path, embedded, saved.dataHash == wanted.dataHash)) {
            arrays[i]->path = arraysOf(gathered)[i]->path;
            if (isMissing(arrays[i]->path)) {
                unpackDataFile(database, *copy, arrays[i]->path);
            }
        }
    }
    return source;
}

} // namespace lutra
