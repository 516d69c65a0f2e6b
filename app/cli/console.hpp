#pragma once

#include "core/base/error.hpp"
#include "core/base/job.hpp"

#include <nlohmann/json_fwd.hpp>

#include <chrono>
#include <iosfwd>
#include <mutex>
#include <set>

namespace lutra::cli {

/// Where a command speaks: results on one stream, notices and progress on the other.
class Console {
public:
    /// On a terminal, progress is one line that is redrawn; elsewhere it is a line now and then.
    Console(std::ostream& results, std::ostream& messages, bool isTerminal = false, std::stop_token stop = {});
    virtual ~Console() = default;

    void setThreads(int threads) { threads_ = threads; }
    /// A job that Ctrl-C stops, and whose progress is shown under `activity` if it takes a while.
    Job job(std::string activity);

    /// One line of the result.
    template <typename... Args>
    void print(fmt::format_string<Args...> format, Args&&... args) {
        write(fmt::format(format, std::forward<Args>(args)...) + '\n');
    }
    /// Control characters become question marks, here and in all that follows. In JSON they are escaped.
    void write(std::string_view text);
    void printJson(const nlohmann::ordered_json& value);
    /// `alignment` has an 'l' or an 'r' for each column. Rows may be short.
    void printTable(std::string_view alignment, const std::vector<std::vector<std::string>>& rows);

    /// Each sentence is said once.
    void notice(const std::string& text);
    void notices(const Notices& texts);
    /// A line that another program printed.
    void log(std::string_view line);
    void error(std::string_view text);
    /// Removes the progress line. Returns whether all results were written.
    bool finish();

private:
    using Clock = std::chrono::steady_clock;

    /// A program that shows these three in its own way overrides them. Only one runs at a time.
    virtual void showNotice(const std::string& text);
    virtual void showLog(std::string_view line);
    virtual void showProgress(const std::string& activity, double share);
    void clearProgress();

    std::ostream& results_;
    std::ostream& messages_;
    bool isTerminal_;
    std::stop_token stop_;
    int threads_ = 0;

    std::mutex mutex_;
    std::set<std::string> said_;
    Clock::time_point lastProgress_ = Clock::now();
    std::size_t progressWidth_ = 0;
};

} // namespace lutra::cli
