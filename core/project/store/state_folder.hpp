#pragma once

#include <filesystem>
#include <string>

namespace lutra {

/// lutra/ under XDG_STATE_HOME, or else under ~/.local/state. It need not exist.
std::filesystem::path stateFolder();
/// Where projects live until they are saved for the first time.
std::filesystem::path draftFolder();

/// Makes a folder and its parents. Throws an Error that names it.
void makeFolder(const std::filesystem::path& folder);
/// Sixteen hexadecimal digits that no other program will choose.
std::string randomName();

/// A temporary folder that only this user can read. It goes with this object.
class PrivateFolder {
public:
    PrivateFolder();
    ~PrivateFolder();
    PrivateFolder(const PrivateFolder&) = delete;
    PrivateFolder& operator=(const PrivateFolder&) = delete;

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

} // namespace lutra
