#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace lutra {

/// The largest file that is read whole into memory.
inline constexpr std::uintmax_t maxFileBytes = std::uintmax_t{2} << 30;

/// All bytes of a file. Throws an Error that names the file and the cause.
std::string readFile(const std::filesystem::path& path, std::uintmax_t limit = maxFileBytes);

/// Replaces a file in one step: after a failure or a crash it holds the old content or the new, never a part.
void writeFileAtomically(const std::filesystem::path& path, std::string_view content);

} // namespace lutra
