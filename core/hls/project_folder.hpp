#pragma once

#include "core/hls/project.hpp"

#include <filesystem>

namespace lutra {

/// Writes all files of a project, or none. It replaces only what an earlier export wrote and nobody has changed since,
/// and throws an Error that lists the other files that are in the way. All else in the folder is left alone.
void writeProject(const HlsProject& project, const std::filesystem::path& folder);

/// A new folder among the system's temporary files, removed with all that it holds at the end of the scope.
class TemporaryFolder {
public:
    TemporaryFolder();
    /// The same inside another folder, so that files can be moved between the two.
    explicit TemporaryFolder(const std::filesystem::path& parent);
    ~TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

} // namespace lutra
