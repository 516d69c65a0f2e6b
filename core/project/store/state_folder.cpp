#include "core/project/store/state_folder.hpp"

#include "core/base/error.hpp"
#include "core/base/hash.hpp"

#include <cstdlib>
#include <random>

namespace lutra {
namespace fs = std::filesystem;

fs::path stateFolder() {
    for (const auto& [variable, below] : {std::pair{"XDG_STATE_HOME", "lutra"}, std::pair{"LOCALAPPDATA", "lutra"},
                                          std::pair{"HOME", ".local/state/lutra"}}) {
        if (const char* root = std::getenv(variable); root != nullptr && fs::path(root).is_absolute()) {
            return fs::path(root) / below;
        }
    }
    std::error_code ignored;
    return fs::temp_directory_path(ignored) / "lutra-state";
}

fs::path draftFolder() {
    return stateFolder() / "drafts";
}

void makeFolder(const fs::path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) {
        fail("{}: the folder cannot be made: {}", folder.string(), error.message());
    }
}

std::string randomName() {
    std::random_device device;
    return toHex(Hash{device()} << 32 | device());
}

PrivateFolder::PrivateFolder() : path_(fs::temp_directory_path() / ("lutra-" + randomName())) {
    makeFolder(path_);
    fs::permissions(path_, fs::perms::owner_all);
}

PrivateFolder::~PrivateFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

} // namespace lutra
