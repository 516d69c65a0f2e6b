#include "core/base/files.hpp"

#include "core/base/error.hpp"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <unistd.h>

namespace lutra {
namespace fs = std::filesystem;
namespace {

struct FileCloser {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

std::error_code lastError() {
    return {errno, std::generic_category()};
}

void requireWritten(const fs::path& path, std::error_code error) {
    if (error) {
        fail("{}: cannot be written: {}", path.string(), error.message());
    }
}

void writeWhole(const fs::path& path, const fs::path& shownAs, const std::function<void(const ByteSink&)>& produce) {
    const auto require = [&](bool succeeded) { requireWritten(shownAs, succeeded ? std::error_code() : lastError()); };
    const File file(std::fopen(path.c_str(), "wbe"));
    require(file != nullptr);
    produce([&](std::string_view bytes) {
        require(bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file.get()) == 1);
    });
    // Pipes and devices cannot be synchronised, and need not be.
    require(std::fflush(file.get()) == 0 && (fsync(fileno(file.get())) == 0 || errno == EINVAL));
}

} // namespace

std::string readFile(const fs::path& path, std::uintmax_t limit) {
    std::error_code error;
    const fs::file_time_type written = fs::last_write_time(path, error);
    const std::uintmax_t size = fs::file_size(path, error);
    if (error) {
        fail("{}: cannot be read: {}", path.string(), error.message());
    }
    if (size > limit) {
        fail("{}: the file has {} bytes, and the limit is {}", path.string(), size, limit);
    }
    const File file(std::fopen(path.c_str(), "rbe"));
    std::string content(size, '\0');
    const std::size_t count = file ? std::fread(content.data(), 1, size, file.get()) : 0;
    if (!file || std::ferror(file.get()) != 0) {
        fail("{}: cannot be read: {}", path.string(), lastError().message());
    }
    if (count != size || fs::last_write_time(path, error) != written) {
        fail("{}: the file changed while it was read; try again when it is complete", path.string());
    }
    return content;
}

void writeFileAtomically(const fs::path& path, std::string_view content) {
    writeFileInPieces(path, [&](const ByteSink& write) { write(content); });
}

void writeFileInPieces(const fs::path& path, const std::function<void(const ByteSink&)>& produce) {
    std::error_code error;
    // A rename would replace a device or a pipe in place of writing to it.
    if (fs::is_other(path, error)) {
        writeWhole(path, path, produce);
        return;
    }
    const fs::path target = fs::is_symlink(path, error) ? fs::weakly_canonical(path, error) : path;
    const fs::path draft = target.parent_path() / fmt::format(".lutra-{:08x}.part", std::random_device()());
    try {
        writeWhole(draft, path, produce);
        if (const fs::file_status old = fs::status(target, error); fs::exists(old)) {
            fs::permissions(draft, old.permissions(), error);
        }
        fs::rename(draft, target, error);
        requireWritten(path, error);
    } catch (...) {
        fs::remove(draft, error);
        throw;
    }
}

} // namespace lutra
