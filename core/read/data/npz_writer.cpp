#include "core/read/data/npz_writer.hpp"

#include "core/base/error.hpp"
#include "core/read/data/npy/npy.hpp"

#include <cerrno>
#include <random>

namespace lutra {

NpzWriter::NpzWriter(const std::filesystem::path& path, const std::vector<Entry>& entries, std::size_t samples) {
    std::error_code error;
    if (std::filesystem::is_other(path, error)) {
        fail("{}: an archive can only be written to an ordinary file", path.string());
    }
    path_ = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
    std::vector<std::string> headers;
    std::uintmax_t bytes = 0;
    for (const Entry& entry : entries) {
        headers.push_back(npyHeader(Array(entry.sampleShape, samples, Array::Element::Float64, nullptr)));
        parts_.push_back({entry.name + ".npy", bytes});
        bytes += headers.back().size() + samples * elementCount(entry.sampleShape) * sizeof(double);
    }
    if (const std::uintmax_t room = std::filesystem::space(path_.parent_path(), error).available; 2 * bytes > room) {
        fail("{}: writing {} samples needs {} MB on the disk, which has {} MB free; write fewer", path.string(),
             samples, (2 * bytes) >> 20, room >> 20);
    }
    scratchPath_ = path_.parent_path() / fmt::format(".lutra-{:08x}.part", std::random_device()());
    scratch_.open(scratchPath_, std::ios::binary);
    for (std::size_t entry = 0; entry < headers.size(); ++entry) {
        write(entry, headers[entry]);
    }
}

NpzWriter::~NpzWriter() {
    std::error_code ignored;
    std::filesystem::remove(scratchPath_, ignored);
}

void NpzWriter::write(std::size_t entry, std::string_view bytes) {
    ZipFilePart& part = parts_[entry];
    scratch_.seekp(static_cast<std::streamoff>(part.offset + part.size)) << bytes;
    part.size += bytes.size();
}

void NpzWriter::append(std::size_t entry, const Array& samples) {
    write(entry, {static_cast<const char*>(samples.data()), samples.doubles().size_bytes()});
    if (!scratch_.flush()) {
        fail("{}: cannot be written: {}", path_.string(), std::error_code(errno, std::generic_category()).message());
    }
}

void NpzWriter::finish() {
    scratch_.close();
    writeZipFile(path_, scratchPath_, parts_);
}

} // namespace lutra
