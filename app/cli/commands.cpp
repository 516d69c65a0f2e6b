#include "app/cli/commands.hpp"

namespace lutra::cli {

// Each is defined in the file of its name under commands/.
Command inspectCommand();
Command predictCommand();
Command evaluateCommand();
Command estimateCommand();
Command traceCommand();
Command fitCommand();

std::vector<Command> allCommands() {
    std::vector<Command> commands;
    commands.push_back(inspectCommand());
    commands.push_back(predictCommand());
    commands.push_back(evaluateCommand());
    commands.push_back(estimateCommand());
    commands.push_back(traceCommand());
    commands.push_back(fitCommand());
    return commands;
}

} // namespace lutra::cli
