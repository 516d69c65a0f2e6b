#include "core/explore/results/result_set.hpp"

#include "core/project/store/project.hpp"

namespace lutra {
namespace {

std::optional<FloatScore> referenceOf(const ResultSet& results) {
    const std::optional<double> value = findValue(results.floatMetrics, results.metric);
    return value ? std::optional(FloatScore{results.metric, *value}) : std::nullopt;
}

} // namespace

std::optional<double> ResultSet::floatValue(std::string_view column) const {
    return column == "loss" ? 0 : findValue(floatMetrics, column);
}

ResultTable ResultSet::tableOf(const Outcome& outcome) const {
    return {shareRows({{.outcome = outcome}}), {}, 0, referenceOf(*this)};
}

ResultSet resultSetOf(const Project& project, ResultTable::Rows rows, Hash data, const std::string& metric) {
    ResultSet results{.sweeps = project.sweeps(), .floatMetrics = project.floatMetrics(data), .metric = metric};
    results.table = ResultTable(std::move(rows), results.sweeps, data, referenceOf(results));
    return results;
}

ResultTable::Rows applyMarking(Project& project, ResultTable::Rows rows, const Marking& marking) {
    std::map<Hash, MarkedDesign> stored;
    for (MarkedDesign& mark : project.markedDesigns()) {
        const Hash hash = hashOf(mark.design);
        stored[hash] = std::move(mark);
    }
    std::map<Hash, MarkedDesign> changed;
    for (const Hash hash : marking.designs) {
        const MarkedDesign& old = stored[hash];
        changed[hash] = {project.design(hash), marking.name.value_or(old.name), marking.pinned.value_or(old.pinned)};
        project.mark(changed[hash]);
    }
    for (auto& row : rows) {
        if (const auto mark = changed.find(row->design); mark != changed.end()) {
            Result marked = *row;
            marked.name = mark->second.name;
            marked.pinned = mark->second.pinned;
            row = std::make_shared<const Result>(std::move(marked));
        }
    }
    return rows;
}

} // namespace lutra
