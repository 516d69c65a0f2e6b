#include "core/read/containers/hdf5.hpp"

#include "core/read/containers/hdf5_library.hpp"
#include "core/read/containers/side_process.hpp"

#include <algorithm>

namespace lutra {

auto fieldsToCarry(Hdf5DataSet& set) {
    return std::tie(set.path, set.kind, set.shape, set.fields);
}

auto fieldsToCarry(Hdf5Selection& selection) {
    return std::tie(selection.rows, selection.field);
}

bool looksLikeHdf5(std::string_view bytes) {
    for (std::size_t at = 0; at < bytes.size(); at = std::max<std::size_t>(512, 2 * at)) {
        if (bytes.substr(at).starts_with("\x89HDF\r\n\x1a\n")) {
            return true;
        }
    }
    return false;
}

Hdf5File::Hdf5File(const std::string& path, std::string_view image) {
    constexpr const char* damaged = "the HDF5 file is truncated or damaged";
    process_ = std::make_shared<SideProcess>(hdf5::stepSeconds, damaged);
    if (!process_->call<hdf5::open>(path, image)) {
        throw Error(damaged);
    }
}

Hdf5File Hdf5File::open(const std::filesystem::path& path) {
    if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
        fail("{}", error ? error.message() : "it is not a file");
    }
    return {path.string(), {}};
}

Hdf5File Hdf5File::fromBytes(std::string_view bytes) {
    if (!looksLikeHdf5(bytes)) {
        fail("it is not an HDF5 file");
    }
    // The library refuses an image under the name of a file that exists.
    return {"/dev/null/image", bytes};
}

bool Hdf5File::hasGroup(const std::string& path) const {
    return process_->call<hdf5::hasGroup>(path);
}

bool Hdf5File::hasDataSet(const std::string& path) const {
    return process_->call<hdf5::hasDataSet>(path);
}

std::vector<std::string> Hdf5File::members(const std::string& group) const {
    return process_->call<hdf5::members>(group);
}

std::vector<Hdf5DataSet> Hdf5File::dataSets(const std::string& group) const {
    return process_->call<hdf5::dataSets>(group);
}

Hdf5DataSet Hdf5File::describe(const std::string& path) const {
    return process_->call<hdf5::describe>(path);
}

std::vector<double> Hdf5File::readNumbers(const std::string& path, const Hdf5Selection& selection) const {
    return process_->call<hdf5::readNumbers>(path, selection);
}

std::optional<Hdf5Extent> Hdf5File::plainReals(const std::string& path) const {
    return process_->call<hdf5::plainReals>(path);
}

std::vector<std::string> Hdf5File::readStrings(const std::string& path) const {
    return process_->call<hdf5::readStrings>(path);
}

std::optional<std::vector<std::string>> Hdf5File::textAttribute(const std::string& path,
                                                                const std::string& name) const {
    return process_->call<hdf5::textAttribute>(path, name);
}

} // namespace lutra
