#include "app/python/binding/call.hpp"

#include "app/cli/commands.hpp"
#include "app/cli/run.hpp"
#include "app/python/binding/own_commands.hpp"

#include <algorithm>
#include <utility>

namespace lutra::python {

const std::vector<cli::Command>& commands() {
    static const std::vector<cli::Command> all = [] {
        std::vector<cli::Command> list = cli::allCommands();
        list.insert(list.end(), {saveCommand(), rescoreCommand()});
        return cli::withSharedOptions(std::move(list));
    }();
    return all;
}

Call::Call(std::unique_ptr<std::ostringstream> output, std::stop_source stop)
    : Console(*output, *output, false, stop.get_token()), output_(std::move(output)), stop_(std::move(stop)) {}

Call::Call(const std::string& command, const std::map<std::string, std::vector<std::string>>& options,
           cli::Handover& handover)
    : Call(std::make_unique<std::ostringstream>(), {}) {
    const auto found = std::ranges::find(commands(), command, &cli::Command::name);
    if (found == commands().end()) {
        throw cli::UsageError(fmt::format("there is no command '{}'", command));
    }
    command_ = &*found;
    arguments_ = cli::Arguments(&handover);
    for (const auto& [option, values] : options) {
        for (const std::string& value : values) {
            arguments_.add(option, value);
        }
    }
}

void Call::run() {
    cli::runCommand(*command_, arguments_, *this);
}

std::pair<std::string, double> Call::progress() {
    const std::lock_guard lock(watchMutex_);
    return progress_;
}

std::vector<Call::Message> Call::takeMessages() {
    const std::lock_guard lock(watchMutex_);
    return std::exchange(messages_, {});
}

void Call::showNotice(const std::string& text) {
    const std::lock_guard lock(watchMutex_);
    messages_.push_back({true, text});
}

void Call::showLog(std::string_view line) {
    const std::lock_guard lock(watchMutex_);
    messages_.push_back({false, std::string(line)});
}

void Call::showProgress(const std::string& activity, double share) {
    const std::lock_guard lock(watchMutex_);
    progress_ = {activity, share};
}

} // namespace lutra::python
