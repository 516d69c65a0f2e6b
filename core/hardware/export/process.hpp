#pragma once

#include "core/base/job.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lutra {

/// Gets each line of a program's output, without its end, on the calling thread.
using LineSink = std::function<void(std::string_view)>;

/// Passes a log on, and keeps its first line that holds one of some words.
class WatchedLog {
public:
    WatchedLog(const LineSink& log, std::vector<std::string_view> words) : log_(log), words_(std::move(words)) {}

    void operator()(std::string_view line);
    /// That line, or else the exit status.
    std::string cause(int status) const;

private:
    const LineSink& log_;
    std::vector<std::string_view> words_;
    std::string found_;
};

/// The executable file of this name on the PATH, or at this path if the name has a slash.
std::optional<std::filesystem::path> findProgram(const std::string& name);

/// Runs a program in a folder, without a shell and without input, and gives its exit status, or 128 plus the signal
/// that ended it. Stopping the job ends the program and all that it started, and throws Cancelled.
int runProcess(const std::vector<std::string>& command, const std::filesystem::path& folder, const LineSink& log,
               const Job& job = {});

} // namespace lutra
