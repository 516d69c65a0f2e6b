#pragma once

#include <QString>

#include <filesystem>

namespace lutra {

class Shell;

/// Asks where a result is to be written. Gives an empty path if the user cancels, or, with a banner that says why, if
/// the file cannot be written or is a project or its data.
std::filesystem::path askForOutput(Shell& shell, const QString& title, const QString& filter,
                                   const QString& suggestedName);

} // namespace lutra
