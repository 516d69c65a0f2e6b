#include "core/explore/results/result_set.hpp"

#include "core/explore/results/outcome.hpp"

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

ResultSet resultSetOf(const Project& project, ResultTable::Rows rows, Hash data, const std::string& metric,
                      const std::vector<Comparison>& reports) {
    ResultSet results{.sweeps = project.sweeps(), .floatMetrics = project.floatMetrics(data), .metric = metric};
    const std::vector<Comparison> noReports;
    std::map<std::string, Part> parts;
    const auto presentCosts = [&](const Result& row) {
        const auto [part, isNew] = parts.try_emplace(row.outcome.part);
        if (isNew) {
            part->second = findPart(row.outcome.part).value_or(Part());
        }
        return priced({.figures = row.outcome.figures, .clockNs = row.outcome.clockNs, .basis = row.outcome.basis},
                      part->second,
                      // A report corrects this engine's estimate, and says nothing of another's.
                      row.engine == engineVersion ? reports : noReports);
    };
    std::optional<FloatScore> reference = referenceOf(results);
    for (const SweepRecord& sweep : results.sweeps) {
        if (sweep.engine != engineVersion && sweep.data == data) {
            if (const auto value = findValue(project.floatMetrics(data, sweep.engine), metric)) {
                reference = reference.value_or(FloatScore{metric, *value});
                reference->byOtherEngines[sweep.engine] = *value;
            }
        }
    }
    results.table = ResultTable(std::move(rows), results.sweeps, data, reference, presentCosts);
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
