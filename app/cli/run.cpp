#include "app/cli/run.hpp"

#include "app/cli/commands.hpp"
#include "app/cli/output_options.hpp"
#include "app/cli/parser.hpp"

namespace lutra::cli {
namespace {

constexpr int maxThreads = 4096;

void dispatch(const std::vector<std::string>& words, Console& console) {
    std::vector<Command> commands = allCommands();
    for (Command& command : commands) {
        command.options.push_back({"--json", "", "Print the result as JSON"});
        command.options.push_back({"--threads", "N", "Use at most N threads (default: every core)"});
    }
    const ParsedLine line = parseLine(commands, words);
    if (!line.command) {
        console.write(line.text);
        return;
    }
    checkOutputs(*line.command, line.arguments);
    console.setThreads(line.arguments.integer("--threads", 0, maxThreads).value_or(0));
    line.command->run(line.arguments, console);
}

} // namespace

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
    } catch (const WouldReplace& error) {
        console.error(fmt::format("--output {}", error.what()));
        return WrongUsage;
    } catch (const std::bad_alloc&) {
        console.error("there is not enough memory");
    } catch (const std::exception& error) {
        console.error(error.what());
    }
    return Failure;
}

} // namespace lutra::cli
