#pragma once

#include <cstdint>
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
    /// Copies a file, or at most `count` bytes of it, into memory: a mapped file would change with a script that
    /// rewrites it. Throws an Error that names the file.
    static FileBytes open(const std::filesystem::path& path, std::uintmax_t offset = 0,
                          std::uintmax_t count = UINTMAX_MAX);
};

} // namespace lutra
