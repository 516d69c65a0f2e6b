#include "core/read/containers/zip.hpp"

#include "core/base/error.hpp"

#include <zip.h>

#include <algorithm>
#include <ctime>

namespace lutra {
namespace {

/// An entry may always unpack to this size, and beyond it to `maxEntryInflation` times the size of the archive.
constexpr std::uintmax_t harmlessEntryBytes = std::uintmax_t{64} << 20;
constexpr std::uintmax_t maxEntryInflation = 200;

using Source = std::unique_ptr<zip_source_t, void (*)(zip_source_t*)>;
using EntryFile = std::unique_ptr<zip_file_t, int (*)(zip_file_t*)>;
using Archive = std::unique_ptr<zip_t, void (*)(zip_t*)>;

Source sourceOf(std::string_view bytes) {
    Source source(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr), zip_source_free);
    if (!source) {
        throw std::bad_alloc();
    }
    return source;
}

Archive openArchive(const Source& source, int flags) {
    zip_error_t error;
    zip_error_init(&error);
    Archive archive(zip_open_from_source(source.get(), flags, &error), zip_discard);
    const std::string cause = zip_error_strerror(&error);
    zip_error_fini(&error);
    if (!archive) {
        fail("the zip archive is truncated or damaged ({})", cause);
    }
    // The archive has taken over one reference, and `source` still gives one up.
    zip_source_keep(source.get());
    return archive;
}

std::time_t fixedTimestamp() {
    // Archives hold local time.
    std::tm date{};
    date.tm_year = 100;
    date.tm_mday = 1;
    date.tm_isdst = -1;
    return std::mktime(&date);
}

void addEntry(zip_t* archive, const std::string& name, const Source& source, bool compress) {
    const zip_int64_t index = zip_file_add(archive, name.c_str(), source.get(), ZIP_FL_ENC_GUESS);
    if (index < 0) {
        fail("cannot add '{}' to the zip archive ({})", name, zip_strerror(archive));
    }
    zip_source_keep(source.get());
    zip_set_file_compression(archive, index, compress ? ZIP_CM_DEFLATE : ZIP_CM_STORE, 0);
    zip_file_set_mtime(archive, index, fixedTimestamp(), 0);
}

void closeArchive(Archive& archive) {
    // A successful close frees the archive.
    zip_t* const closing = archive.release();
    if (zip_close(closing) < 0) {
        archive.reset(closing);
        fail("cannot write the zip archive ({})", zip_strerror(closing));
    }
}

Source sourceOf(const std::filesystem::path& file, std::uintmax_t offset, zip_int64_t size) {
    Source source(zip_source_file_create(file.c_str(), offset, size, nullptr), zip_source_free);
    if (!source) {
        fail("cannot write the zip archive");
    }
    return source;
}

std::string contentOf(const Source& source) {
    zip_stat_t status;
    if (zip_source_stat(source.get(), &status) < 0 || zip_source_open(source.get()) < 0) {
        fail("cannot write the zip archive");
    }
    std::string bytes(status.size, '\0');
    const zip_int64_t count = zip_source_read(source.get(), bytes.data(), bytes.size());
    zip_source_close(source.get());
    if (count != std::ssize(bytes)) {
        fail("cannot write the zip archive");
    }
    return bytes;
}

} // namespace

bool looksLikeZip(std::string_view bytes) {
    return bytes.starts_with("PK\x03\x04") || bytes.starts_with("PK\x05\x06");
}

ZipReader::ZipReader(std::string_view bytes)
    : archive_(openArchive(sourceOf(bytes), ZIP_RDONLY)), archiveBytes_(bytes.size()) {
    const zip_int64_t count = zip_get_num_entries(archive_.get(), 0);
    if (count > maxZipEntries) {
        fail("the zip archive has {} entries, and the limit is {}", count, maxZipEntries);
    }
    for (zip_int64_t index = 0; index < count; ++index) {
        const char* name = zip_get_name(archive_.get(), index, ZIP_FL_ENC_GUESS);
        names_.emplace_back(name != nullptr ? name : "");
    }
}

bool ZipReader::contains(std::string_view name) const {
    return std::ranges::find(names_, name) != names_.end();
}

std::string ZipReader::read(std::string_view name, std::uintmax_t limit) const {
    const auto index = std::ranges::find(names_, name) - names_.begin();
    zip_stat_t status;
    if (index == std::ssize(names_) || zip_stat_index(archive_.get(), index, 0, &status) < 0) {
        fail("the zip archive has no entry '{}'", name);
    }
    limit = std::min(limit, std::max(harmlessEntryBytes, maxEntryInflation * archiveBytes_));
    if (status.size > limit) {
        fail("the zip entry '{}' unpacks to {} bytes, and the limit for this archive is {}", name, status.size, limit);
    }
    const EntryFile file(zip_fopen_index(archive_.get(), index, 0), zip_fclose);
    if (!file) {
        fail("cannot unpack the zip entry '{}' ({})", name, zip_strerror(archive_.get()));
    }
    std::string bytes(status.size, '\0');
    // The checksum is only compared once a read reaches the end.
    char beyond = 0;
    if (zip_fread(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes) ||
        zip_fread(file.get(), &beyond, 1) != 0) {
        fail("the zip entry '{}' is damaged: its content does not match its size or checksum", name);
    }
    return bytes;
}

std::string ZipReader::readStart(const std::string& name, std::size_t count) const {
    const EntryFile file(zip_fopen(archive_.get(), name.c_str(), 0), zip_fclose);
    std::string bytes(count, '\0');
    bytes.resize(file ? std::max<zip_int64_t>(zip_fread(file.get(), bytes.data(), count), 0) : 0);
    return bytes;
}

std::string writeZip(const std::vector<ZipEntry>& entries, bool compress) {
    const Source target = sourceOf({});
    Archive archive = openArchive(target, ZIP_TRUNCATE);
    for (const ZipEntry& entry : entries) {
        addEntry(archive.get(), entry.name, sourceOf(entry.bytes), compress);
    }
    closeArchive(archive);
    return contentOf(target);
}

void writeZipFile(const std::filesystem::path& path, const std::filesystem::path& source,
                  const std::vector<ZipFilePart>& parts) {
    try {
        Archive archive = openArchive(sourceOf(path, 0, -1), ZIP_CREATE | ZIP_TRUNCATE);
        for (const ZipFilePart& part : parts) {
            addEntry(archive.get(), part.name, sourceOf(source, part.offset, static_cast<zip_int64_t>(part.size)),
                     false);
        }
        closeArchive(archive);
    } catch (const Error& error) {
        fail("{}: {}", path.string(), error.what());
    }
}

} // namespace lutra
