#include "app/cli/commands.hpp"

namespace lutra::cli {

// Each is defined in the file of its name under commands/.
Command inspectCommand();
Command predictCommand();
Command evaluateCommand();
Command triggerCommand();
Command estimateCommand();
Command traceCommand();
Command fitCommand();
Command exportCommand();
Command verifyCommand();
Command synthesiseCommand();
Command importReportCommand();
Command reportsCommand();
Command sweepCommand();
Command searchCommand();
Command compressCommand();
Command qonnxCommand();
Command resultsCommand();
Command packCommand();
Command replaceModelCommand();
Command modelsCommand();
Command submitCommand();
Command jobsCommand();
Command taskCommand();

std::vector<Command> allCommands() {
    std::vector<Command> commands;
    commands.push_back(inspectCommand());
    commands.push_back(predictCommand());
    commands.push_back(evaluateCommand());
    commands.push_back(triggerCommand());
    commands.push_back(estimateCommand());
    commands.push_back(traceCommand());
    commands.push_back(fitCommand());
    commands.push_back(exportCommand());
    commands.push_back(qonnxCommand());
    commands.push_back(verifyCommand());
    commands.push_back(synthesiseCommand());
    commands.push_back(importReportCommand());
    commands.push_back(reportsCommand());
    commands.push_back(sweepCommand());
    commands.push_back(searchCommand());
    commands.push_back(compressCommand());
    commands.push_back(resultsCommand());
    commands.push_back(packCommand());
    commands.push_back(replaceModelCommand());
    commands.push_back(modelsCommand());
    commands.push_back(submitCommand());
    commands.push_back(jobsCommand());
    commands.push_back(taskCommand());
    return commands;
}

} // namespace lutra::cli
