#include "core/workbench/data.hpp"

#include "core/project/store/project.hpp"
#include "core/read/data/several_files.hpp"
#include "core/run/metrics/label_matching.hpp"

namespace lutra {

LoadedData tryData(const Model& model, const DataSource& source, const Job& job) {
    DataSet data = loadDataSet(source, model, job);
    const Hash hash = data.hash();
    return {source, std::move(data), hash};
}

DataSource withChoices(DataSource source, const LabelChoices& choices) {
    source.classNames = choices.classNames.empty() ? source.classNames : choices.classNames;
    source.output = choices.output ? choices.output : source.output;
    return choices.eventWeights.empty() ? source : withEventWeights(source, choices.eventWeights);
}

Notices loadSavedData(Workbench& bench, const LabelChoices& choices, const Job& job) {
    ProjectState state = bench.state();
    if (!bench.project() || !state.data ||
        (choices.classNames.empty() && !choices.output && choices.eventWeights.empty())) {
        return bench.loadSavedData(job);
    }
    state.data = withChoices(*state.data, choices);
    DataSet data = bench.project()->loadData(state, job);
    const Hash hash = data.hash();
    bench.setData(*state.data, std::move(data), hash);
    return bench.data()->notices;
}

} // namespace lutra
