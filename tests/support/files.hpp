#pragma once

#include <filesystem>
#include <string_view>

namespace lutra::testing {

/// The checkout: LUTRA_SOURCE_DIR, which CTest sets, or else the working folder.
std::filesystem::path sourceFolder();
/// The build tree: LUTRA_BUILD_DIR, or else build/ in the checkout.
std::filesystem::path buildFolder();
/// A path under tests/fixtures.
std::filesystem::path fixture(std::string_view relative);
/// The folder of AMD's ap_fixed.h: AP_TYPES, or else where the set-up script puts it.
std::filesystem::path apTypesFolder();

/// An empty folder that is removed, with all that it holds, at the end of the scope.
class ScratchFolder {
public:
    ScratchFolder();
    ~ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(std::string_view name) const { return path_ / name; }
    /// Writes a file in the folder and returns its path.
    std::filesystem::path write(std::string_view name, std::string_view content) const;

private:
    std::filesystem::path path_;
};

} // namespace lutra::testing
