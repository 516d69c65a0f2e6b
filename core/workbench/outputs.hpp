#pragma once

#include "core/workbench/workbench.hpp"

namespace lutra {

/// An output would take the place of a file that must stay.
class WouldReplace : public Error {
public:
    using Error::Error;
};

/// A file that a job reads, or that holds the user's work.
struct FileInUse {
    std::filesystem::path path;
    /// As in "would replace the project's data".
    std::string role;
};

/// The data files that a project was saved with.
std::vector<FileInUse> filesInUse(const Project& project);
/// Those, and the files that the model and the loaded data were read from.
std::vector<FileInUse> filesInUse(const Workbench& bench);

/// Throws WouldReplace if the output is a project or a file in use, by whatever name or link it is reached.
void refuseReplacing(const std::filesystem::path& output, const std::vector<FileInUse>& inUse);
/// Throws an Error that gives the cause if the file cannot be written.
void checkWritable(const std::filesystem::path& output);
/// Both of the above. Call it before the work starts.
void checkOutputFile(const std::filesystem::path& output, const std::vector<FileInUse>& inUse);

} // namespace lutra
