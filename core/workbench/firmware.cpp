#include "core/workbench/firmware.hpp"

#include "core/hardware/hls/project_folder.hpp"
#include "core/hardware/hls/vendor_tools.hpp"
#include "core/project/config/config_file.hpp"
#include "core/project/exported_project.hpp"

namespace lutra {
namespace fs = std::filesystem;
namespace {

std::string describeSamples(const Workbench& bench) {
    const DataSet& data = bench.requireData();
    const bool isRandom = bench.state().data && bench.state().data->inputs.empty();
    return fmt::format("{} {}samples", data.samples(), isRandom ? "seeded random " : data.labels ? "labelled " : "");
}

std::vector<ExportWarning> wrapWarnings(const Workbench&, const Job&) {
    return {};
}

/// Fills in all that needs the data, and gives it in the README's terms.
ReadmeNotes scoreForExport(const Workbench& bench, Exported& exported, const Job& job) {
    exported.evaluation = bench.score({}, job.part(0, 0.6));
    const Scores& inFloat = exported.evaluation.floatScores;
    const Scores& inFixed = exported.evaluation.fixedScores;
    ReadmeNotes notes{.scoredOn = describeSamples(bench)};
    for (const Metric* metric : metricsFor(*bench.data())) {
        notes.scores.push_back({metric->label, inFloat.at(metric->id).value, inFixed.at(metric->id).value});
    }
    const Metric& headline = *bench.headlineMetric();
    exported.score = fmt::format("{} on {}: {:#.4g}, against {:#.4g} in float", headline.label, notes.scoredOn,
                                 inFixed.at(headline.id).value, inFloat.at(headline.id).value);
    for (const ExportWarning& warning : wrapWarnings(bench, job.part(0.6, 1))) {
        exported.warnings.push_back(warning);
        notes.wraps.push_back(warning.message);
    }
    return notes;
}

enum class Scoring { OnData, None };

Exported writeExport(const Workbench& bench, const fs::path& folder, const FirmwareOrder& order, Scoring scoring,
                     const Job& job) {
    checkExportFolder(folder);
    const Model& model = bench.model();
    const std::shared_ptr<const Plan> plan = bench.evaluator()->plan(bench.design());
    Exported exported{.topFunction = topFunctionOf(model), .warnings = exportWarnings(model, *plan, bench.design())};
    bench.settings(exported.notices);
    const bool scores = scoring == Scoring::OnData && bench.data();
    ReadmeNotes notes = scores ? scoreForExport(bench, exported, job.part(0, 0.7)) : ReadmeNotes();
    Hls4mlConfig hls4ml = toHls4mlConfig(model, bench.design());
    notes.hls4ml = exported.hls4ml = hls4ml.warnings;

    const TestInputs inputs{bench.data() ? bench.data()->inputs : std::vector<Array>(), order.samples};
    const HlsProject project =
        generateProject(model, bench.design(), *plan, std::move(hls4ml.text), notes, inputs, job.part(0.9, 1));
    job.throwIfStopped();
    writeProject(project, folder);
    for (const ProjectFile& file : project.files) {
        exported.files.push_back(file.path);
    }
    if (order.onExported) {
        order.onExported(exported);
    }
    return exported;
}

} // namespace

std::vector<ExportWarning> exportWarnings(const Workbench& bench, const Job& job) {
    std::vector<ExportWarning> warnings =
        exportWarnings(bench.model(), *bench.evaluator()->plan(bench.design()), bench.design());
    std::ranges::move(wrapWarnings(bench, job), std::back_inserter(warnings));
    return warnings;
}

Exported exportProject(const Workbench& bench, const FirmwareOrder& order, const Job& job) {
    return writeExport(bench, order.folder, order, Scoring::OnData, job);
}

void verifyDesign(const Workbench& bench, const FirmwareOrder& order, const fs::path& apTypes, const Job& job) {
    std::optional<TemporaryFolder> scratch;
    const fs::path folder = order.folder.empty() ? scratch.emplace().path() : order.folder;
    writeExport(bench, folder, order, scratch ? Scoring::None : Scoring::OnData, job.quiet());
    verifyProject(folder, apTypes, order.log, job);
}

ImportedReport synthesiseDesign(const Workbench& bench, const FirmwareOrder& order, const fs::path& tool,
                                const Job& job) {
    exportProject(bench, order, job.quiet());
    return takeOwnReport(bench, synthesiseProject(order.folder, tool, order.log, job));
}

} // namespace lutra
