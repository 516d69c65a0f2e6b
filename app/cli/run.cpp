#include "app/cli/run.hpp"

#include "app/cli/commands.hpp"
#include "app/cli/parser.hpp"
#include "core/project/store/project.hpp"
#include "core/read/data/data_source.hpp"

namespace lutra::cli {
namespace {

constexpr int maxThreads = 4096;

/// Neither need exist.
bool isSamePlace(const std::filesystem::path& first, const std::filesystem::path& second) {
    const auto resolved = [](const std::filesystem::path& path) {
        std::error_code ignored;
        return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
    };
    return resolved(first) == resolved(second);
}

/// A slip of the hand must not replace the model, the data or a project, nor one output by another.
void refuseOverwriting(const Arguments& arguments) {
    std::error_code ignored;
    std::set<std::filesystem::path> written;
    for (const std::string& output : arguments.all("--output")) {
        if (!written.insert(std::filesystem::path(output).lexically_normal()).second &&
            !std::filesystem::is_other(output, ignored)) {
            throw UsageError(fmt::format("--output {} is given twice", output));
        }
        if (isProjectFile(output) || (arguments.has("--project") && isSamePlace(output, arguments.text("--project")))) {
            throw UsageError(fmt::format("--output {} would replace a project", output));
        }
        for (const char* option : {"SOURCE", "--weights", "--input", "--labels", "--targets", "--reference"}) {
            for (const std::string& input : arguments.all(option)) {
                if (std::filesystem::equivalent(output, parseArraySource(input).path, ignored)) {
                    throw UsageError(fmt::format("--output {} would replace the file given as {}", output, option));
                }
            }
        }
    }
}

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
    refuseOverwriting(line.arguments);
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
    } catch (const std::bad_alloc&) {
        console.error("there is not enough memory");
    } catch (const std::exception& error) {
        console.error(error.what());
    }
    return Failure;
}

} // namespace lutra::cli
