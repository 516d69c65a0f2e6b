#include "core/read/data/file_bytes.hpp"

#include "core/base/files.hpp"

#include <optional>

#ifndef _WIN32
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace lutra {
namespace {

std::optional<FileBytes> mapFile([[maybe_unused]] const std::filesystem::path& path,
                                 [[maybe_unused]] std::size_t size) {
#ifndef _WIN32
    if (const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC); file >= 0) {
        void* address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
        close(file);
        if (address != MAP_FAILED) {
            return FileBytes{{static_cast<const char*>(address), size},
                             std::shared_ptr<void>(address, [size](void* mapped) { munmap(mapped, size); })};
        }
    }
#endif
    return std::nullopt;
}

} // namespace

FileBytes FileBytes::of(std::string bytes) {
    const auto owned = std::make_shared<const std::string>(std::move(bytes));
    return {*owned, owned};
}

FileBytes FileBytes::open(const std::filesystem::path& path, std::uintmax_t mapFrom) {
    std::error_code error;
    if (const std::uintmax_t size = std::filesystem::file_size(path, error); !error && size >= mapFrom) {
        if (auto mapped = mapFile(path, size)) {
            return *mapped;
        }
    }
    return of(readFile(path));
}

} // namespace lutra
