#pragma once

#include "core/base/files.hpp"

#include <memory>
#include <vector>

struct zip;

namespace lutra {

inline constexpr int maxZipEntries = 100000;

/// Whether the bytes start as a zip archive does.
bool looksLikeZip(std::string_view bytes);

/// A zip archive in memory, such as a .keras or .npz file. Errors give the cause; the caller adds the file's name.
class ZipReader {
public:
    /// The bytes must outlive the reader.
    explicit ZipReader(std::string_view bytes);

    /// In the archive's order.
    const std::vector<std::string>& names() const { return names_; }
    bool contains(std::string_view name) const;
    /// Unpacks an entry and checks its checksum. Refuses one that is larger than `limit`, or that is both large and
    /// packed more tightly than real data is.
    std::string read(std::string_view name, std::uintmax_t limit = maxFileBytes) const;
    /// Up to `count` bytes from the start of an entry, unchecked; none if it cannot be unpacked.
    std::string readStart(const std::string& name, std::size_t count) const;

private:
    std::unique_ptr<zip, void (*)(zip*)> archive_;
    std::size_t archiveBytes_;
    std::vector<std::string> names_;
};

struct ZipEntry {
    std::string name;
    std::string bytes;
};

/// The bytes of an archive of at least one entry. The same entries always give the same bytes.
std::string writeZip(const std::vector<ZipEntry>& entries, bool compress = false);

/// An entry whose bytes lie in a file. It is not empty.
struct ZipFilePart {
    std::string name;
    std::uintmax_t offset = 0;
    std::uintmax_t size = 0;
};

/// Replaces an ordinary file, in one step, by an archive of parts of `source`. Errors name the file.
void writeZipFile(const std::filesystem::path& path, const std::filesystem::path& source,
                  const std::vector<ZipFilePart>& parts);

} // namespace lutra
