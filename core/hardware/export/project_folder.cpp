#include "core/hardware/export/project_folder.hpp"

#include "core/base/files.hpp"
#include "core/base/text.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <ranges>
#include <set>

namespace lutra {
namespace fs = std::filesystem;
namespace {

constexpr const char* manifestPath = ".lutra-export";
/// Holds the new files and the old while they change places.
constexpr const char* stagingPath = ".lutra-export.tmp";
constexpr std::string_view manifestHead = "# The files that Lutra wrote here, and their hashes.";
constexpr std::string_view modelMark = " is the model";
constexpr std::string_view topMark = " is the top";
constexpr std::string_view earlierReportMark = " is a report of an earlier design";
constexpr std::size_t mostFilesNamed = 5;

/// Lists what an export wrote, so that the next one can tell those files from the user's.
struct Manifest {
    /// Paths with the hashes of their contents. While an export is under way, a path has its old and its new one.
    std::set<std::pair<std::string, std::string>> files;
    std::optional<Hash> model;
    std::string top;
    /// By stampOf.
    std::set<std::string> earlierReports;
};

std::string hashOf(std::string_view content) {
    return toHex(Hasher().add(content).value());
}

bool isExport(const fs::path& folder) {
    std::error_code ignored;
    return fs::is_regular_file(folder / manifestPath, ignored) || fs::is_directory(folder / stagingPath, ignored);
}

bool isFirmware(const fs::path& path) {
    return *path.begin() == fs::path(networkSourcePath).parent_path() || *path.begin() == rtlFolderPath;
}

bool staysInside(const fs::path& path) {
    return !path.empty() && path.is_relative() && std::find(path.begin(), path.end(), "..") == path.end();
}

/// The content of a plain file that is reached through no link.
std::optional<std::string> plainContent(const fs::path& folder, const fs::path& path) {
    fs::path reached = folder;
    for (const fs::path& part : path) {
        reached /= part;
        if (fs::is_symlink(reached)) {
            return std::nullopt;
        }
    }
    return fs::is_regular_file(reached) ? std::optional(readFile(reached)) : std::nullopt;
}

Manifest parseManifest(std::string_view text) {
    Manifest manifest;
    for (const std::string_view line : split(text.starts_with(manifestHead) ? text : "", '\n')) {
        const std::vector<std::string_view> words = split(line, ' ');
        if (line.ends_with(modelMark)) {
            std::from_chars(line.data(), line.data() + line.size(), manifest.model.emplace(), 16);
        } else if (line.ends_with(topMark)) {
            manifest.top = words[0];
        } else if (line.ends_with(earlierReportMark)) {
            manifest.earlierReports.emplace(words[0]);
        } else if (words.size() == 2 && staysInside(words[1])) {
            manifest.files.emplace(words[1], words[0]);
        }
    }
    return manifest;
}

Manifest readManifest(const fs::path& folder) {
    return parseManifest(plainContent(folder, manifestPath).value_or(""));
}

std::string manifestText(const Manifest& manifest) {
    std::string text = std::string(manifestHead) + '\n';
    for (const auto& [path, hash] : manifest.files) {
        text += fmt::format("{} {}\n", hash, path);
    }
    if (manifest.model) {
        text += fmt::format("{:016x}{}\n", *manifest.model, modelMark);
    }
    if (!manifest.top.empty()) {
        text += fmt::format("{}{}\n", manifest.top, topMark);
    }
    for (const std::string& stamp : manifest.earlierReports) {
        text += fmt::format("{}{}\n", stamp, earlierReportMark);
    }
    return text;
}

/// The files of earlier exports that are as those wrote them.
std::set<std::string> untouchedFiles(const fs::path& folder, const Manifest& manifest) {
    std::set<std::string> paths;
    for (const auto& [path, hash] : manifest.files) {
        if (const auto content = plainContent(folder, path); content && hashOf(*content) == hash) {
            paths.insert(path);
        }
    }
    return paths;
}

/// Changes when the tools write the file again, even with the same content.
std::string stampOf(const fs::path& report) {
    std::error_code ignored;
    return hashOf(fmt::format("{} {} {}", report.filename().string(), fs::file_size(report, ignored),
                              fs::last_write_time(report, ignored).time_since_epoch().count()));
}

/// Of the reports in the folders that the project's commands build in.
std::set<std::string> reportStamps(const fs::path& folder) {
    std::set<std::string> stamps;
    for (const char* built : {"vitis", "component", "vivado", "yosys"}) {
        std::error_code ignored;
        for (const fs::path& file :
             fs::recursive_directory_iterator(folder / built, fs::directory_options::skip_permission_denied, ignored)) {
            if (file.extension() == ".rpt" || file.filename().string().ends_with("csynth.xml")) {
                stamps.insert(stampOf(file));
            }
        }
    }
    return stamps;
}

/// What takes the place of a file, or of one of its folders.
std::optional<std::string> obstacleTo(const fs::path& folder, const fs::path& path) {
    fs::path reached;
    for (const fs::path& part : path) {
        const fs::file_status status = fs::symlink_status(folder / (reached /= part));
        if (fs::exists(status) && (reached == path || !fs::is_directory(status))) {
            return reached.generic_string();
        }
    }
    return std::nullopt;
}

/// Throws an Error unless each path is free or holds a file that may be replaced.
void requireRoom(const fs::path& folder, const std::vector<std::string>& paths,
                 const std::set<std::string>& replaceable) {
    std::set<std::string> found;
    for (const std::string& path : paths) {
        if (const auto obstacle = obstacleTo(folder, path); obstacle && !replaceable.contains(*obstacle)) {
            found.insert(*obstacle);
        }
    }
    if (obstacleTo(folder, manifestPath) &&
        !plainContent(folder, manifestPath).value_or("").starts_with(manifestHead)) {
        found.insert(manifestPath);
    }
    if (found.empty()) {
        return;
    }
    fail("{}: nothing was exported, because it would replace files that Lutra did not write or that have been changed "
         "since: {}. Move them away, or choose another folder",
         folder.string(), firstFewOf({found.begin(), found.end()}, mostFilesNamed));
}

void requireWritableFolder(const fs::path& folder) {
    if (folder.empty()) {
        fail("name the folder to export to");
    }
    fs::path nearest = fs::absolute(folder);
    while (!fs::exists(nearest)) {
        nearest = nearest.parent_path();
    }
    if (!fs::is_directory(nearest)) {
        fail("{}: this is a file, and a project needs a folder", nearest.string());
    }
    if (access(nearest.c_str(), W_OK | X_OK) != 0) {
        throw fs::filesystem_error("access", std::error_code(errno, std::generic_category()));
    }
}

template <typename Work>
void explainingFailure(const fs::path& folder, Work work) {
    try {
        work();
    } catch (const fs::filesystem_error& error) {
        fail("{}: cannot be written: {}; nothing was exported", folder.string(), error.code().message());
    }
}

/// Keeps two exports to one folder apart, where the file system has locks.
class ExportLock {
public:
    explicit ExportLock(const fs::path& folder) : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
        flock(descriptor_, LOCK_EX);
    }
    ~ExportLock() { close(descriptor_); }
    ExportLock(const ExportLock&) = delete;
    ExportLock& operator=(const ExportLock&) = delete;

private:
    int descriptor_;
};

/// An empty folder for the scope, in place of whatever a killed export has left.
class Staging {
public:
    explicit Staging(const fs::path& folder) : path_(folder / stagingPath) {
        fs::remove_all(path_);
        fs::create_directory(path_);
    }
    ~Staging() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;

    fs::path freePath() { return path_ / std::to_string(count_++); }
    fs::path write(std::string_view content) {
        fs::path file = freePath();
        writeFileAtomically(file, content);
        return file;
    }

private:
    fs::path path_;
    int count_ = 0;
};

/// Changes to the file system that are taken back unless they are committed.
class Transaction {
public:
    Transaction() = default;
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;

    ~Transaction() {
        std::error_code ignored;
        for (const Step& step : std::views::reverse(steps_)) {
            if (step.from.empty()) {
                fs::remove(step.to, ignored);
            } else {
                fs::rename(step.to, step.from, ignored);
            }
        }
    }

    void createFolders(const fs::path& folder) {
        if (!folder.empty() && !fs::exists(folder)) {
            createFolders(folder.parent_path());
            fs::create_directory(folder);
            steps_.push_back({{}, folder});
        }
    }

    void move(const fs::path& from, const fs::path& to) {
        createFolders(to.parent_path());
        fs::rename(from, to);
        steps_.push_back({from, to});
    }

    /// `file` is never missing meanwhile. `copy` holds what it is now.
    void replace(const fs::path& file, const fs::path& replacement, const fs::path& copy) {
        fs::rename(replacement, file);
        steps_.push_back({file, copy});
    }

    void commit() { steps_.clear(); }

private:
    /// Taken back by moving `to` to `from`; a folder was made if `from` is empty.
    struct Step {
        fs::path from;
        fs::path to;
    };
    std::vector<Step> steps_;
};

/// The manifest lists the old files and the new from before the first is moved until after the last, so a later export
/// knows them all wherever this one is killed.
void replaceFiles(const fs::path& folder, const std::set<std::string>& old,
                  const std::vector<const ProjectFile*>& files, const Manifest& before, const Manifest& after) {
    Staging staging(folder);
    std::vector<fs::path> staged;
    for (const ProjectFile* file : files) {
        staged.push_back(staging.write(file->content));
    }
    Manifest both = after;
    both.files.insert(before.files.begin(), before.files.end());
    const fs::path last = staging.write(manifestText(after));

    Transaction moving;
    if (const std::optional<std::string> present = plainContent(folder, manifestPath)) {
        moving.replace(folder / manifestPath, staging.write(manifestText(both)), staging.write(*present));
    } else {
        moving.move(staging.write(manifestText(both)), folder / manifestPath);
    }
    for (const std::string& path : old) {
        moving.move(folder / path, staging.freePath());
    }
    for (std::size_t index = 0; index < files.size(); ++index) {
        moving.move(staged[index], folder / files[index]->path);
    }
    fs::rename(last, folder / manifestPath);
    moving.commit();
}

void writeIntoFolder(const FirmwareProject& project, const fs::path& folder) {
    const ExportLock lock(folder);
    const Manifest before = readManifest(folder);
    Manifest after{.model = project.model, .top = project.top, .earlierReports = before.earlierReports};
    std::set<std::string> old = untouchedFiles(folder, before);
    std::vector<const ProjectFile*> changed;
    std::vector<std::string> changedPaths;
    for (const ProjectFile& file : project.files) {
        after.files.emplace(file.path, hashOf(file.content));
        if (plainContent(folder, file.path) == file.content) {
            old.erase(file.path);
        } else {
            changed.push_back(&file);
            changedPaths.push_back(file.path);
        }
    }
    requireRoom(folder, changedPaths, old);
    if (std::ranges::any_of(changedPaths, isFirmware)) {
        after.earlierReports = reportStamps(folder);
    }
    replaceFiles(folder, old, changed, before, after);
    // The other back end's folders. One that still holds anything stays.
    for (const std::string& path : old) {
        std::error_code notEmpty;
        fs::path parent = fs::path(path).parent_path();
        while (!parent.empty() && fs::remove(folder / parent, notEmpty)) {
            parent = parent.parent_path();
        }
    }
}

} // namespace

void writeProject(const FirmwareProject& project, const fs::path& folder) {
    explainingFailure(folder, [&] {
        requireWritableFolder(folder);
        Transaction making;
        making.createFolders(folder);
        writeIntoFolder(project, folder);
        making.commit();
    });
}

void checkExportFolder(const fs::path& folder, const std::vector<std::string>& paths) {
    explainingFailure(folder, [&] {
        requireWritableFolder(folder);
        // A copy of an export may lack the hidden manifest. Only the contents tell whether its files are in the way.
        if (isExport(folder) || !fs::exists(folder / designFilePath)) {
            requireRoom(folder, paths, untouchedFiles(folder, readManifest(folder)));
        }
    });
}

fs::path exportFolderIn(const fs::path& chosen, const std::string& name) {
    std::error_code error;
    const bool isFree = !fs::is_directory(chosen, error) || fs::is_empty(chosen, error);
    return isFree || isExport(chosen) ? chosen : chosen / name;
}

std::optional<EnclosingExport> exportAround(const fs::path& report) {
    std::error_code ignored;
    for (fs::path folder = fs::weakly_canonical(fs::absolute(report), ignored); folder.has_relative_path();) {
        folder = folder.parent_path();
        // The manifest is hidden, and so may not have been copied with the rest.
        if (fs::is_regular_file(folder / designFilePath, ignored) &&
            (fs::exists(folder / networkSourcePath, ignored) || fs::exists(folder / rtlFolderPath, ignored))) {
            const Manifest manifest = readManifest(folder);
            return EnclosingExport{folder, manifest.model, manifest.top,
                                   manifest.earlierReports.contains(stampOf(report))};
        }
    }
    return std::nullopt;
}

TemporaryFolder::TemporaryFolder() {
    std::string name = (fs::temp_directory_path() / "lutra-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) {
        fail("{}: cannot be written: {}", fs::temp_directory_path().string(), std::strerror(errno));
    }
    path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

} // namespace lutra
