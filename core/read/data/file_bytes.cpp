#include "core/read/data/file_bytes.hpp"

#include "core/base/error.hpp"

#include <algorithm>
#include <fstream>
#include <unistd.h>

namespace lutra {

FileBytes FileBytes::of(std::string bytes) {
    const auto owned = std::make_shared<const std::string>(std::move(bytes));
    return {*owned, owned};
}

FileBytes FileBytes::open(const std::filesystem::path& path, std::uintmax_t offset, std::uintmax_t count) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    std::ifstream file;
    if (!error) {
        file.open(path, std::ios::binary);
    }
    if (!file.is_open()) {
        fail("{}: cannot be read: {}", path.string(), error ? error.message() : std::generic_category().message(errno));
    }
    offset = std::min(offset, size);
    count = std::min(count, size - offset);
    if (const auto memory = static_cast<std::uintmax_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
        count > memory) {
        fail("{}: its {} MiB do not fit in this machine's {} MiB of memory; save fewer samples", path.string(),
             count >> 20, memory >> 20);
    }
    const std::shared_ptr<char[]> bytes = std::make_unique_for_overwrite<char[]>(count);
    if (!file.seekg(static_cast<std::streamoff>(offset)).read(bytes.get(), static_cast<std::streamsize>(count))) {
        fail("{}: cannot be read to its end; it may have changed while it was read", path.string());
    }
    return {{bytes.get(), count}, bytes};
}

} // namespace lutra
