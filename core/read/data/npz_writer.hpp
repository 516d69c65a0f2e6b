#pragma once

#include "core/read/containers/zip.hpp"
#include "core/read/data/array.hpp"

#include <fstream>

namespace lutra {

/// Writes NumPy's .npz from Float64 arrays whose samples come a few at a time, and holds none of them in memory.
/// An archive has one array after the other, so they gather in a scratch file beside it first.
class NpzWriter {
public:
    struct Entry {
        /// It may hold slashes.
        std::string name;
        Shape sampleShape;
    };

    /// Throws an Error that names the file if the disk has no room for it.
    NpzWriter(const std::filesystem::path& path, const std::vector<Entry>& entries, std::size_t samples);
    NpzWriter(const NpzWriter&) = delete;
    NpzWriter& operator=(const NpzWriter&) = delete;
    ~NpzWriter();

    /// Adds the next samples of one entry.
    void append(std::size_t entry, const Array& samples);
    /// Once all have come. Until then, a file of that name stays as it was.
    void finish();

private:
    void write(std::size_t entry, std::string_view bytes);

    std::filesystem::path path_;
    std::filesystem::path scratchPath_;
    std::ofstream scratch_;
    /// Each has the size that it has reached so far.
    std::vector<ZipFilePart> parts_;
};

} // namespace lutra
