#include "core/workbench/outputs.hpp"

#include "core/project/store/project.hpp"

#include <cerrno>
#include <unistd.h>

namespace lutra {
namespace fs = std::filesystem;
namespace {

void addDataFiles(const ProjectState& state, const char* role, std::vector<FileInUse>& files) {
    for (const fs::path& file : filesOf(state.data.value_or(DataSource()))) {
        files.push_back({file, role});
    }
}

fs::path resolvedPath(const fs::path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

/// Why writeFileAtomically would fail, as far as that can be told without writing.
std::string obstacleToWriting(const fs::path& output) {
    std::error_code ignored;
    if (fs::is_directory(output, ignored)) {
        return "it is a folder";
    }
    if (fs::exists(output, ignored) && access(output.c_str(), W_OK) != 0) {
        return "it is write-protected";
    }
    if (fs::is_other(output, ignored)) {
        return {};
    }
    const fs::path folder = resolvedPath(output).parent_path();
    if (!fs::is_directory(folder, ignored) || !output.has_filename()) {
        return fmt::format("there is no folder {}", output.parent_path().string());
    }
    return access(folder.c_str(), W_OK | X_OK) == 0 ? "" : std::generic_category().message(errno);
}

} // namespace

std::vector<FileInUse> filesInUse(const Project& project) {
    std::vector<FileInUse> files;
    addDataFiles(project.savedState(), "the project's data", files);
    return files;
}

std::vector<FileInUse> filesInUse(const Workbench& bench) {
    std::vector<FileInUse> files = bench.project() ? filesInUse(*bench.project()) : std::vector<FileInUse>();
    addDataFiles(bench.state(), "the data in use", files);
    for (const std::string& path : bench.model().sourcePaths) {
        files.push_back({path, "a file of the model"});
    }
    return files;
}

void refuseReplacing(const fs::path& output, const std::vector<FileInUse>& inUse) {
    std::error_code ignored;
    // A device or a pipe is written to, and never replaced.
    if (fs::is_other(output, ignored)) {
        return;
    }
    if (isProjectFile(output)) {
        throw WouldReplace(fmt::format("{} would replace a project", output.string()));
    }
    for (const FileInUse& file : inUse) {
        if (fs::equivalent(output, file.path, ignored) || resolvedPath(output) == resolvedPath(file.path)) {
            throw WouldReplace(fmt::format("{} would replace {}", output.string(), file.role));
        }
    }
}

void checkOutputFile(const fs::path& output, const std::vector<FileInUse>& inUse) {
    refuseReplacing(output, inUse);
    checkWritable(output);
}

void checkWritable(const fs::path& output) {
    if (const std::string obstacle = obstacleToWriting(output); !obstacle.empty()) {
        fail("{}: cannot be written: {}", output.string(), obstacle);
    }
}

} // namespace lutra
