#include "app/cli/output_options.hpp"

#include "core/project/store/project.hpp"

#include <algorithm>

namespace lutra::cli {
namespace {

bool takesFile(const Option& option) {
    return option.value.starts_with("FILE") || !option.name.starts_with("--");
}

std::vector<FileInUse> filesNamedBy(const Command& command, const Arguments& arguments) {
    std::vector<FileInUse> files;
    for (const Option& option : command.options) {
        if (option.name == "--output" || !takesFile(option)) {
            continue;
        }
        for (const std::string& text : arguments.all(option.name)) {
            const std::filesystem::path path =
                option.value == "FILE[:PART]" ? parseArraySource(text).path.string() : text;
            files.push_back({path, option.name == "--project" ? "a project" : "the file given as " + option.name});
        }
    }
    return files;
}

} // namespace

void checkOutputs(const Command& command, const Arguments& arguments) {
    const auto option = std::ranges::find(command.options, "--output", &Option::name);
    const std::vector<std::string>& outputs = arguments.all("--output");
    if (outputs.empty() || !takesFile(*option)) {
        return;
    }
    std::vector<FileInUse> inUse = filesNamedBy(command, arguments);
    for (const char* name : {"PROJECT", "--project"}) {
        if (isProjectFile(arguments.text(name))) {
            std::ranges::copy(filesInUse(*Project::open(arguments.text(name))), std::back_inserter(inUse));
        }
    }
    for (const std::string& output : outputs) {
        checkOutputFile(output, inUse);
        inUse.push_back({output, "another output, as it is given twice"});
    }
}

void checkOutputs(const Workbench& bench, const Arguments& arguments) {
    if (!arguments.has("--output")) {
        return;
    }
    const std::vector<FileInUse> inUse = filesInUse(bench);
    for (const std::string& output : arguments.all("--output")) {
        refuseReplacing(output, inUse);
    }
}

} // namespace lutra::cli
