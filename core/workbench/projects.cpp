#include "core/workbench/projects.hpp"

#include "core/project/store/state_folder.hpp"

#include <algorithm>

namespace lutra {

bool needsNewName(const Workbench& bench) {
    return bench.project()->isDraft() || bench.project()->isReadOnly();
}

Notices saveProject(const Workbench& bench, Project::Overwrite overwrite) {
    return bench.project()->save(bench.state(), overwrite);
}

Notices saveProjectAs(const Workbench& bench, const std::filesystem::path& path) {
    return bench.project()->saveAs(path, bench.state());
}

void packProject(const Workbench& bench, const std::filesystem::path& path) {
    ProjectState state = bench.state();
    if (bench.project()) {
        bench.project()->writeWholeCopy(path, state);
        return;
    }
    state.embedData = bench.data().has_value();
    state.dataHash = bench.data() ? bench.data()->hash() : 0;
    Project::create(path, bench.modelSource(), bench.evaluator()->sharedModel(), state);
}

void withDataFiles(const Workbench& bench, const DataSource& source,
                   const std::function<void(const DataSource&)>& use) {
    const ProjectState saved = bench.project() ? bench.project()->savedState() : ProjectState();
    const std::vector<std::filesystem::path> wanted = filesOf(source);
    if (!saved.embedData ||
        std::ranges::find_first_of(wanted, filesOf(saved.data.value_or(DataSource()))) == wanted.end()) {
        use(source);
        return;
    }
    const PrivateFolder folder;
    use(bench.project()->unpackData({.data = source}, folder.path()));
}

} // namespace lutra
