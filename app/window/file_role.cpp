#include "app/window/file_role.hpp"

#include "core/project/store/project.hpp"
#include "core/read/containers/hdf5.hpp"
#include "core/read/containers/json.hpp"

#include <algorithm>
#include <fstream>

namespace lutra {
namespace {

std::string startOf(const std::filesystem::path& file) {
    std::string start(std::size_t{1} << 16, '\0');
    std::ifstream stream(file, std::ios::binary);
    stream.read(start.data(), static_cast<std::streamsize>(start.size()));
    start.resize(static_cast<std::size_t>(stream.gcount()));
    return start;
}

FileRole roleOfHdf5(const std::filesystem::path& path) {
    try {
        const Hdf5File file = Hdf5File::open(path);
        if (file.textAttribute("", "model_config")) {
            return FileRole::Model;
        }
        const bool holdsWeights = file.textAttribute("", "layer_names") || file.hasGroup("vars");
        return holdsWeights ? FileRole::Weights : FileRole::Data;
    } catch (const Error&) {
        return FileRole::Model;
    }
}

} // namespace

FileRole roleOf(const std::filesystem::path& file) {
    std::string suffix = file.extension().string();
    std::ranges::transform(suffix, suffix.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
    const auto endsIn = [&](std::initializer_list<std::string_view> suffixes) {
        return std::ranges::find(suffixes, suffix) != suffixes.end();
    };
    if (suffix == projectSuffix || isProjectFile(file)) {
        return FileRole::Project;
    }
    if (endsIn({".npy", ".npz", ".root", ".parquet", ".pq", ".csv", ".tsv", ".dat", ".txt"})) {
        return FileRole::Data;
    }
    if (endsIn({".xml", ".rpt"})) {
        return FileRole::Report;
    }
    if (endsIn({".yml", ".yaml", ".json"})) {
        return isKerasJson(file) ? FileRole::Model : FileRole::Config;
    }
    return looksLikeHdf5(startOf(file)) ? roleOfHdf5(file) : FileRole::Model;
}

bool isKerasJson(const std::filesystem::path& file) {
    const std::string start = startOf(file);
    return looksLikeJson(start) && start.find("\"class_name\"") != std::string::npos;
}

} // namespace lutra
