#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace lutra {

/// The largest file that is read whole into memory.
inline constexpr std::uintmax_t maxFileBytes = std::uintmax_t{2} << 30;

/// All bytes of a file. Throws an Error that names the file and the cause, also if it changes meanwhile.
std::string readFile(const std::filesystem::path& path, std::uintmax_t limit = maxFileBytes);

/// Replaces a file in one step: after a failure or a crash it holds the old content or the new, never a part.
void writeFileAtomically(const std::filesystem::path& path, std::string_view content);

using ByteSink = std::function<void(std::string_view)>;
/// The same for content that `produce` hands to the sink piece by piece. If it throws, the file stays as it was.
void writeFileInPieces(const std::filesystem::path& path, const std::function<void(const ByteSink&)>& produce);

} // namespace lutra
