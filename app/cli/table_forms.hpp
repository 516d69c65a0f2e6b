#pragma once

#include "app/cli/command.hpp"
#include "core/base/text_table.hpp"

namespace lutra::cli {

/// Whether --markdown or --latex is given.
bool asksForTalk(const Arguments& arguments);
/// In that form, or else in columns with its note below.
void printTextTable(const TextTable& table, const Arguments& arguments, Console& console);
/// Throws a UsageError if two of these options are given.
void allowOneOf(const std::vector<std::string>& options, const Arguments& arguments);

} // namespace lutra::cli
