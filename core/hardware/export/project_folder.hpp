#pragma once

#include "core/hardware/export/firmware_project.hpp"

#include <filesystem>

namespace lutra {

/// Writes all files of a project, or none. It replaces only what an earlier export wrote and nobody has changed since,
/// and throws an Error that lists the other files that are in the way. All else in the folder is left alone.
/// If the program is killed meanwhile, files are missing but never of two designs, and the next export repairs that.
void writeProject(const FirmwareProject& project, const std::filesystem::path& folder);

/// Throws the Error that writeProject would throw for any project with these files, so that no work is done in vain.
void checkExportFolder(const std::filesystem::path& folder, const std::vector<std::string>& paths);

/// Where to export when the user points at a folder: there if it is new, empty or an earlier export, and else in a
/// folder inside it with this name, so that the project is not strewn among other files.
std::filesystem::path exportFolderIn(const std::filesystem::path& chosen, const std::string& name);

/// The exported project that holds a report.
struct EnclosingExport {
    std::filesystem::path folder;
    /// Model::hash, unless the project does not say.
    std::optional<Hash> model;
    /// Empty if the project does not say.
    std::string top;
    /// The report was there before the present firmware was, and so is of another design.
    bool isOutdated = false;
};
/// Looks at any depth.
std::optional<EnclosingExport> exportAround(const std::filesystem::path& report);

/// A new folder among the system's temporary files, removed with all that it holds at the end of the scope.
class TemporaryFolder {
public:
    TemporaryFolder();
    ~TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

} // namespace lutra
