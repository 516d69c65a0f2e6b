#include "app/cli/run.hpp"

#include "app/cli/commands.hpp"
#include "app/cli/output_options.hpp"
#include "app/cli/parser.hpp"

namespace lutra::cli {
namespace {

constexpr int maxThreads = 4096;

void dispatch(const std::vector<std::string>& words, Console& console) {
    const std::vector<Command> commands = withSharedOptions(allCommands());
    const ParsedLine line = parseLine(commands, words);
    line.command != nullptr ? runCommand(*line.command, line.arguments, console) : console.write(line.text);
}

} // namespace

std::vector<Command> withSharedOptions(std::vector<Command> commands) {
    for (Command& command : commands) {
        command.options.push_back({"--json", "", "Print the result as JSON"});
        command.options.push_back({"--threads", "N", "Use at most N threads (default: every core)"});
    }
    return commands;
}

void runCommand(const Command& command, const Arguments& arguments, Console& console) {
    try {
        checkOutputs(command, arguments);
        console.setThreads(arguments.integer("--threads", 0, maxThreads).value_or(0));
        command.run(arguments, console);
    } catch (const WouldReplace& error) {
        throw UsageError(fmt::format("--output {}", error.what()));
    }
}

ExitCode run(const std::vector<std::string>& words, Console& console) {
    try {
        dispatch(words, console);
        if (console.finish()) {
            return Success;
        }
        console.error("the result could not be written");
    } catch (const UsageError& error) {
        console.error(error.what());
        return WrongUsage;
    } catch (const std::bad_alloc&) {
        console.error("there is not enough memory");
    } catch (const std::exception& error) {
        console.error(error.what());
    }
    return Failure;
}

} // namespace lutra::cli
