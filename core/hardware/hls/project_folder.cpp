#include "core/hardware/hls/project_folder.hpp"

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/hardware/hls/code/names.hpp"

#include <algorithm>
#include <map>
#include <random>
#include <ranges>

namespace lutra {
namespace fs = std::filesystem;
namespace {

/// Lists what an export wrote, so that the next one can tell those files from the user's.
constexpr const char* manifestPath = ".lutra-export";
constexpr std::string_view manifestHead = "# The files that Lutra wrote here, and their hashes.";
constexpr std::size_t mostFilesNamed = 5;

using Manifest = std::map<std::string, std::string>;

std::string hashOf(std::string_view content) {
    return toHex(Hasher().add(content).value());
}

bool isExport(const fs::path& folder) {
    std::error_code ignored;
    return fs::is_regular_file(folder / manifestPath, ignored);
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

Manifest readManifest(const fs::path& folder) {
    const std::string text = plainContent(folder, manifestPath).value_or("");
    if (!text.starts_with(manifestHead)) {
        return {};
    }
    Manifest manifest{{manifestPath, hashOf(text)}};
    for (const std::string_view line : split(text, '\n')) {
        const std::vector<std::string_view> words = split(line, ' ');
        if (words.size() == 2 && staysInside(words[1])) {
            manifest.emplace(words[1], words[0]);
        }
    }
    return manifest;
}

std::string manifestOf(const HlsProject& project) {
    std::string text = std::string(manifestHead) + '\n';
    for (const ProjectFile& file : project.files) {
        text += fmt::format("{} {}\n", hashOf(file.content), file.path);
    }
    return text;
}

/// The files of the last export that are as it wrote them.
std::vector<std::string> untouchedFiles(const fs::path& folder) {
    std::vector<std::string> paths;
    for (const auto& [path, hash] : readManifest(folder)) {
        if (const auto content = plainContent(folder, path); content && hashOf(*content) == hash) {
            paths.push_back(path);
        }
    }
    return paths;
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

[[noreturn]] void refuse(const fs::path& folder, std::vector<std::string> obstacles) {
    if (const std::size_t count = obstacles.size(); count > mostFilesNamed) {
        obstacles.resize(mostFilesNamed);
        obstacles.push_back(fmt::format("and {} more", count - mostFilesNamed));
    }
    fail("{}: nothing was exported, because it would replace files that Lutra did not write or that have been changed "
         "since: {}. Move them away, or choose another folder",
         folder.string(), join(obstacles, ", "));
}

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

    void commit() { steps_.clear(); }

private:
    /// A folder was made if `from` is empty.
    struct Step {
        fs::path from;
        fs::path to;
    };
    std::vector<Step> steps_;
};

void replaceFiles(const fs::path& folder, const std::vector<std::string>& old,
                  const std::vector<const ProjectFile*>& files) {
    Transaction making;
    making.createFolders(folder);
    {
        const TemporaryFolder staging(folder);
        for (std::size_t index = 0; index < files.size(); ++index) {
            writeFileAtomically(staging.path() / fmt::format("new{}", index), files[index]->content);
        }
        Transaction moving;
        for (std::size_t index = 0; index < old.size(); ++index) {
            moving.move(folder / old[index], staging.path() / fmt::format("old{}", index));
        }
        for (std::size_t index = 0; index < files.size(); ++index) {
            moving.move(staging.path() / fmt::format("new{}", index), folder / files[index]->path);
        }
        moving.commit();
    }
    making.commit();
}

void writeChecked(const HlsProject& project, const fs::path& folder) {
    if (fs::exists(folder) && !fs::is_directory(folder)) {
        fail("{}: this is a file, and an HLS project needs a folder", folder.string());
    }
    const ProjectFile manifest{manifestPath, manifestOf(project)};
    std::vector<const ProjectFile*> wanted{&manifest};
    for (const ProjectFile& file : project.files) {
        wanted.push_back(&file);
    }
    std::vector<std::string> old = untouchedFiles(folder);
    std::vector<const ProjectFile*> changed;
    std::vector<std::string> obstacles;
    for (const ProjectFile* file : wanted) {
        if (plainContent(folder, file->path) == file->content) {
            std::erase(old, file->path);
            continue;
        }
        changed.push_back(file);
        const std::optional<std::string> obstacle = obstacleTo(folder, file->path);
        if (obstacle && std::count(old.begin(), old.end(), *obstacle) == 0 &&
            std::count(obstacles.begin(), obstacles.end(), *obstacle) == 0) {
            obstacles.push_back(*obstacle);
        }
    }
    if (!obstacles.empty()) {
        refuse(folder, obstacles);
    }
    replaceFiles(folder, old, changed);
}

} // namespace

void writeProject(const HlsProject& project, const fs::path& folder) {
    if (folder.empty()) {
        fail("name the folder to export to");
    }
    try {
        writeChecked(project, folder);
    } catch (const fs::filesystem_error& error) {
        fail("{}: cannot be written: {}; nothing was exported", folder.string(), error.code().message());
    }
}

fs::path exportFolderIn(const fs::path& chosen, const Model& model) {
    std::error_code error;
    const bool isFree = !fs::is_directory(chosen, error) || fs::is_empty(chosen, error);
    return isFree || isExport(chosen) ? chosen : chosen / (hls::toIdentifier(model.name) + "_hls");
}

std::optional<fs::path> exportAround(const fs::path& file) {
    std::error_code ignored;
    for (fs::path folder = fs::weakly_canonical(file, ignored); folder.has_relative_path();) {
        folder = folder.parent_path();
        if (isExport(folder)) {
            return folder;
        }
    }
    return std::nullopt;
}

TemporaryFolder::TemporaryFolder() : TemporaryFolder(fs::temp_directory_path()) {}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
    std::random_device random;
    std::error_code error;
    do {
        path_ = parent / fmt::format("lutra-{:08x}.tmp", random());
    } while (!fs::create_directory(path_, error) && !error);
    if (error) {
        fail("{}: cannot be written: {}", parent.string(), error.message());
    }
    fs::permissions(path_, fs::perms::owner_all, error);
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

} // namespace lutra
