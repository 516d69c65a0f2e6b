#include "tests/support/files.hpp"

#include "core/base/files.hpp"

#include <cstdlib>
#include <random>

namespace lutra::testing {
namespace fs = std::filesystem;
namespace {

fs::path environmentPath(const char* variable, const fs::path& fallback) {
    const char* value = std::getenv(variable);
    return value != nullptr && *value != '\0' ? fs::path(value) : fallback;
}

} // namespace

fs::path sourceFolder() {
    return environmentPath("LUTRA_SOURCE_DIR", fs::current_path());
}

fs::path buildFolder() {
    return environmentPath("LUTRA_BUILD_DIR", sourceFolder() / "build");
}

fs::path fixture(std::string_view relative) {
    return sourceFolder() / "tests" / "fixtures" / relative;
}

fs::path apTypesFolder() {
    return environmentPath("AP_TYPES", sourceFolder() / ".tools" / "ap_types");
}

ScratchFolder::ScratchFolder() {
    std::random_device entropy;
    do {
        path_ = fs::temp_directory_path() / ("lutra-test-" + std::to_string(entropy()));
    } while (!fs::create_directory(path_));
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

fs::path ScratchFolder::write(std::string_view name, std::string_view content) const {
    fs::path file = path_ / name;
    fs::create_directories(file.parent_path());
    writeFileAtomically(file, content);
    return file;
}

} // namespace lutra::testing
