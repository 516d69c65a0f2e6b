#include "app/cli/parser.hpp"

#include "core/base/text.hpp"

// CLI11 is slow to compile, so no other file includes it.
#include <CLI/CLI.hpp>

namespace lutra::cli {
namespace {

bool isPositional(const Option& option) {
    return !option.name.starts_with('-');
}

void declare(CLI::App& parser, const Option& option) {
    CLI::Option* declared = nullptr;
    if (isPositional(option)) {
        declared = parser.add_option(option.name)->expected(1, option.repeats ? -1 : 1);
        declared->allow_extra_args(option.repeats);
    } else if (option.value.empty()) {
        declared = parser.add_flag(option.name)->disable_flag_override();
    } else {
        declared = parser.add_option(option.name)->type_name(option.value);
    }
    declared->description(option.help)->required(option.required);
    declared->take_all();
    if (!option.group.empty()) {
        declared->group(option.group);
    }
}

template <typename Named>
std::vector<std::string> namesOf(const std::vector<Named>& items) {
    std::vector<std::string> names;
    for (const Named& item : items) {
        names.push_back(item.name);
    }
    return names;
}

/// Comes before the check for required options, as a misspelling is what makes one go missing.
void refuseLeftovers(const CLI::App& parser, const Command& command) {
    for (const std::string& word : parser.remaining()) {
        if (word == "--") {
            continue;
        }
        if (!word.starts_with('-')) {
            throw UsageError(fmt::format("{} did not expect '{}'", command.name, word));
        }
        const std::string name = word.substr(0, word.find('='));
        throw UsageError(
            fmt::format("{} has no option {}{}", command.name, name, didYouMean(name, namesOf(command.options))));
    }
}

ParsedLine parseCommand(const Command& command, const std::vector<std::string>& words) {
    CLI::App parser(command.summary, "lutra-cli " + command.name);
    parser.allow_extras()->footer(command.example.empty() ? "" : "Example:\n  " + command.example + '\n');
    for (const Option& option : command.options) {
        declare(parser, option);
    }
    try {
        parser.parse(std::vector<std::string>(words.rbegin(), words.rend() - 1));
    } catch (const CLI::CallForHelp&) {
        return {.text = parser.help()};
    } catch (const CLI::ParseError& error) {
        refuseLeftovers(parser, command);
        throw UsageError(fmt::format("{}; see lutra-cli {} --help", error.what(), command.name));
    }
    refuseLeftovers(parser, command);

    ParsedLine line{.command = &command};
    for (const Option& option : command.options) {
        const std::vector<std::string>& values = parser.get_option(option.name)->results();
        if (values.size() > 1 && !option.repeats) {
            throw UsageError(fmt::format("{} may be given only once", option.name));
        }
        for (const std::string& value : values) {
            line.arguments.add(option.name, value);
        }
    }
    return line;
}

std::string overview(const std::vector<Command>& commands) {
    std::string text = "Explore the precision, latency and resources of a neural network on an FPGA.\n"
                       "Usage: lutra-cli COMMAND [OPTIONS]\n\nCommands:\n";
    for (const Command& command : commands) {
        text += fmt::format("  {:<15}{}\n", command.name, command.summary);
    }
    return text + "\nlutra-cli COMMAND --help lists a command's options, and --version gives the version.\n";
}

} // namespace

ParsedLine parseLine(const std::vector<Command>& commands, const std::vector<std::string>& words) {
    if (words.empty()) {
        throw UsageError("a command is needed\n\n" + overview(commands));
    }
    const std::string& verb = words.front();
    if (verb == "--version") {
        return {.text = "lutra-cli " LUTRA_VERSION "\n"};
    }
    if (verb == "help" || verb == "--help" || verb == "-h") {
        const bool aboutCommand = words.size() > 1 && !words[1].starts_with('-');
        return aboutCommand ? parseLine(commands, {words[1], "--help"}) : ParsedLine{.text = overview(commands)};
    }
    for (const Command& command : commands) {
        if (command.name == verb) {
            return parseCommand(command, words);
        }
    }
    const std::string suggestion = didYouMean(verb, namesOf(commands));
    throw UsageError(
        fmt::format("there is no command '{}'{}", verb, suggestion.empty() ? "; see lutra-cli --help" : suggestion));
}

} // namespace lutra::cli
