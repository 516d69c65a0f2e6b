#include "core/workbench/firmware.hpp"

#include "core/hardware/export/names.hpp"
#include "core/hardware/export/project_folder.hpp"
#include "core/hardware/hls/vendor_tools.hpp"
#include "core/project/exported_project.hpp"
#include "core/workbench/types.hpp"

#include <algorithm>
#include <cctype>

namespace lutra {
namespace fs = std::filesystem;
namespace {

std::string describeSamples(const Workbench& bench) {
    const DataSet& data = bench.requireData();
    const bool isRandom = bench.state().data && bench.state().data->inputs.empty();
    return fmt::format("{} {}samples", data.samples(), isRandom ? "seeded random " : data.labels ? "labelled " : "");
}

std::vector<ExportWarning> wrapWarnings(const Workbench& bench, const Job& job) {
    std::vector<ExportWarning> warnings;
    for (std::string& notice : wrapNotices(bench, job)) {
        notice.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(notice.front())));
        warnings.push_back({.message = std::move(notice)});
    }
    return warnings;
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

std::size_t samplesThatDiffer(const std::vector<Array>& some, const std::vector<Array>& others) {
    std::vector<bool> differs(some.front().samples());
    for (std::size_t output = 0; output < some.size(); ++output) {
        const std::span<const double> values = some[output].doubles();
        const std::span<const double> otherValues = others[output].doubles();
        for (std::size_t index = 0; index < values.size(); ++index) {
            if (values[index] != otherValues[index]) {
                differs[index / some[output].sampleSize()] = true;
            }
        }
    }
    return std::count(differs.begin(), differs.end(), true);
}

std::string costInHls4ml(const Workbench& bench, const Design& asRead, const Job& job) {
    const Evaluator& evaluator = *bench.evaluator();
    const std::vector<Array> own = evaluator.fixedOutputs(bench.design(), job.part(0, 0.5));
    const std::vector<Array> theirs = evaluator.fixedOutputs(asRead, job.part(0.5, 1));
    const std::size_t differing = samplesThatDiffer(own, theirs);
    if (differing == 0) {
        return fmt::format("As emulated, hls4ml gives Lutra's bits all the same on the {}", describeSamples(bench));
    }
    const Metric& metric = *bench.headlineMetric();
    const auto scoreOf = [&](const Design& design) {
        return evaluator.scoreOnly(design, job.quiet(), {.metrics = {metric.id}}).fixedScores.at(metric.id).value;
    };
    return fmt::format(
        "As emulated, hls4ml's outputs differ on {} of the {}. {}: {:#.4g} in hls4ml, against {:#.4g} in Lutra",
        differing, describeSamples(bench), metric.label, scoreOf(asRead), scoreOf(bench.design()));
}

enum class Scoring { OnData, None };

Exported writeExport(const Workbench& bench, const fs::path& folder, const FirmwareOrder& order, Scoring scoring,
                     const Job& job) {
    checkExportFolder(bench, folder);
    const Model& model = bench.model();
    const std::shared_ptr<const Plan> plan = bench.evaluator()->plan(bench.design());
    Exported exported{.top = topFunctionOf(model), .warnings = exportWarnings(model, *plan, bench.design())};
    bench.settings(exported.notices);
    const bool scores = scoring == Scoring::OnData && bench.data();
    ReadmeNotes notes = scores ? scoreForExport(bench, exported, job.part(0, 0.7)) : ReadmeNotes();
    Hls4mlConfig hls4ml =
        scores ? hls4mlConfigOf(bench, ConfigSyntax::Json, job.part(0.7, 0.9)) : toHls4mlConfig(model, bench.design());
    notes.warnings = exported.warnings;
    notes.hls4ml = exported.hls4ml = hls4ml.warnings;

    const TestInputs inputs{bench.data() ? bench.data()->inputs : std::vector<Array>(), order.samples};
    const FirmwareProject project =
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

Hls4mlConfig hls4mlConfigOf(const Workbench& bench, ConfigSyntax syntax, const Job& job) {
    Hls4mlConfig config = toHls4mlConfig(bench.model(), bench.design(), syntax);
    if (bench.data() && config.isEmulable && !config.warnings.empty()) {
        config.warnings.push_back(costInHls4ml(bench, parseConfig(config.text, bench.model()).design, job));
    }
    return config;
}

void checkExportFolder(const Workbench&, const fs::path& folder) {
    checkExportFolder(folder, constantProjectPaths());
}

fs::path exportFolderIn(const Workbench& bench, const fs::path& chosen) {
    return exportFolderIn(chosen, toIdentifier(bench.model().name) + "_hls");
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
