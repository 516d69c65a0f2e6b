#include "core/base/files.hpp"

#include "core/base/error.hpp"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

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

bool flushToDisk(std::FILE* file) {
#ifdef _WIN32
    return std::fflush(file) == 0 && _commit(_fileno(file)) == 0;
#else
    // Pipes and devices cannot be synchronised, and need not be.
    return std::fflush(file) == 0 && (fsync(fileno(file)) == 0 || errno == EINVAL);
#endif
}

std::error_code writeWhole(const fs::path& path, std::string_view content) {
    const File file(std::fopen(path.string().c_str(), "wb"));
    const bool written = file && (content.empty() || std::fwrite(content.data(), content.size(), 1, file.get()) == 1) &&
                         flushToDisk(file.get());
    return written ? std::error_code() : lastError();
}

std::error_code replaceFile(const fs::path& path, std::string_view content) {
    std::error_code ignored;
    const fs::path target = fs::is_symlink(path, ignored) ? fs::weakly_canonical(path, ignored) : path;
    const fs::path draft = target.parent_path() / fmt::format(".lutra-{:08x}.part", std::random_device()());
    std::error_code error = writeWhole(draft, content);
    if (const fs::file_status old = fs::status(target, ignored); !error && fs::exists(old)) {
        fs::permissions(draft, old.permissions(), ignored);
    }
    if (!error) {
        fs::rename(draft, target, error);
    }
    if (error) {
        fs::remove(draft, ignored);
    }
    return error;
}

} // namespace

std::string readFile(const fs::path& path, std::uintmax_t limit) {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    if (error) {
        fail("{}: cannot be read: {}", path.string(), error.message());
    }
    if (size > limit) {
        fail("{}: the file has {} bytes, and the limit is {}", path.string(), size, limit);
    }
    const File file(std::fopen(path.string().c_str(), "rb"));
    std::string content(size, '\0');
    if (!file || std::fread(content.data(), 1, size, file.get()) != size) {
        fail("{}: cannot be read: {}", path.string(), lastError().message());
    }
    return content;
}

void writeFileAtomically(const fs::path& path, std::string_view content) {
    std::error_code error;
    // A rename would replace a device or a pipe in place of writing to it.
    const bool special = fs::is_other(path, error);
    error = special ? writeWhole(path, content) : replaceFile(path, content);
    if (error) {
        fail("{}: cannot be written: {}", path.string(), error.message());
    }
}

} // namespace lutra
