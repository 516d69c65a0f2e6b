#include "app/cli/table_forms.hpp"

namespace lutra::cli {

bool asksForTalk(const Arguments& arguments) {
    return arguments.has("--markdown") || arguments.has("--latex");
}

void printTextTable(const TextTable& table, const Arguments& arguments, Console& console) {
    if (asksForTalk(arguments)) {
        console.write(arguments.has("--latex") ? toLatex(table) : toMarkdown(table));
    } else {
        console.printTable(table.alignment, table.texts());
        console.print("\n{}", table.note);
    }
}

void allowOneOf(const std::vector<std::string>& options, const Arguments& arguments) {
    std::vector<std::string> given = options;
    std::erase_if(given, [&](const std::string& option) { return !arguments.has(option); });
    if (given.size() > 1) {
        throw UsageError(fmt::format("give either {} or {}", given[0], given[1]));
    }
}

} // namespace lutra::cli
