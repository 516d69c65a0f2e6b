#pragma once

#include <filesystem>
#include <vector>

namespace lutra {

/// The models and projects that the user opened last, the newest first.
std::vector<std::filesystem::path> recentFiles();
void rememberRecent(const std::filesystem::path& file);
void forgetRecent(const std::filesystem::path& file);

} // namespace lutra
