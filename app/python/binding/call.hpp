#pragma once

#include "app/cli/command.hpp"
#include "app/cli/handover.hpp"

#include <sstream>

namespace lutra::python {

/// Those of lutra-cli, and two that only the package has.
const std::vector<cli::Command>& commands();

/// One run of a command. One thread runs it while another watches, and may stop it.
class Call final : private cli::Console {
public:
    struct Message {
        /// Else it is a line that another program printed.
        bool isNotice = false;
        std::string text;
    };

    /// `options` has the values by the option's name. `handover` must outlive it.
    Call(const std::string& command, const std::map<std::string, std::vector<std::string>>& options,
         cli::Handover& handover);

    /// Throws a UsageError or an Error.
    void run();
    void stop() { stop_.request_stop(); }
    /// What it is doing, and the share of that which is done.
    std::pair<std::string, double> progress();
    /// Those since the last call.
    std::vector<Message> takeMessages();
    /// What lutra-cli would print, once it has run.
    std::string output() const { return output_->str(); }

private:
    Call(std::unique_ptr<std::ostringstream> output, std::stop_source stop);

    void showNotice(const std::string& text) override;
    void showLog(std::string_view line) override;
    void showProgress(const std::string& activity, double share) override;

    std::unique_ptr<std::ostringstream> output_;
    std::stop_source stop_;
    const cli::Command* command_ = nullptr;
    cli::Arguments arguments_;

    std::mutex watchMutex_;
    std::pair<std::string, double> progress_;
    std::vector<Message> messages_;
};

} // namespace lutra::python
