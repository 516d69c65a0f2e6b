#include "core/project/store/project_state.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace lutra {
namespace fs = std::filesystem;

std::vector<ArraySource*> arraysOf(DataSource& source) {
    std::vector<ArraySource*> arrays;
    for (ArraySource& input : source.inputs) {
        arrays.push_back(&input);
    }
    for (std::optional<ArraySource>* array : {&source.labels, &source.targets, &source.eventWeights}) {
        if (*array) {
            arrays.push_back(&**array);
        }
    }
    for (DataSource& part : source.more) {
        std::ranges::copy(arraysOf(part), std::back_inserter(arrays));
    }
    return arrays;
}

std::vector<fs::path> filesOf(DataSource source) {
    std::vector<fs::path> files;
    for (const ArraySource* array : arraysOf(source)) {
        if (!array->held && std::find(files.begin(), files.end(), array->path) == files.end()) {
            files.push_back(array->path);
        }
    }
    return files;
}

DataSource gatheredIn(const fs::path& folder, DataSource source) {
    std::map<fs::path, fs::path> places;
    std::set<fs::path> taken;
    for (const fs::path& file : filesOf(source)) {
        fs::path name = file.filename();
        for (int number = 2; !taken.insert(name).second; ++number) {
            name = fmt::format("{}-{}", number, file.filename().string());
        }
        places[file] = folder / name;
    }
    for (ArraySource* array : arraysOf(source)) {
        array->path = places.at(array->path);
    }
    return source;
}

DataSource relocated(DataSource source, const fs::path& missing, const fs::path& found) {
    std::error_code ignored;
    for (ArraySource* array : arraysOf(source)) {
        const fs::path beside =
            (found.parent_path() / array->path.lexically_relative(missing.parent_path())).lexically_normal();
        if (array->path == missing) {
            array->path = found;
        } else if (!fs::exists(array->path, ignored) && fs::is_regular_file(beside, ignored)) {
            array->path = beside;
        }
    }
    return source;
}

} // namespace lutra
