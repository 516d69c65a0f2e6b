#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace lutra {

/// Bytes that arrays can view without a copy.
struct FileBytes {
    std::string_view view;
    /// Keeps `view` alive.
    std::shared_ptr<const void> owner;

    static FileBytes of(std::string bytes);
    /// Maps a file of at least `mapFrom` bytes. A smaller one is copied, and so is safe from a script that rewrites it.
    static FileBytes open(const std::filesystem::path& path, std::uintmax_t mapFrom = std::uintmax_t{64} << 20);
};

} // namespace lutra
