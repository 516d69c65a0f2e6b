#include "core/workbench/firmware.hpp"

#include "core/hardware/export/project_folder.hpp"
#include "core/hardware/hls/vendor_tools.hpp"
#include "core/hardware/verilog/project.hpp"
#include "core/project/exported_project.hpp"
#include "core/workbench/trigger.hpp"
#include "core/workbench/types.hpp"

#include <algorithm>
#include <cctype>

namespace lutra {
namespace fs = std::filesystem;
namespace {

std::string describeSamples(const Workbench& bench) {
    const DataSet& data = bench.requireData();
    const bool isRandom = bench.state().data && bench.state().data->inputs.empty();
    const char* kind = isRandom ? "seeded random " : data.labels ? "labelled " : "";
    return fmt::format("{} {}samples{}", data.samples(), kind, data.eventWeights ? " with weights" : "");
}

std::vector<ExportWarning> asWarnings(Notices notices) {
    std::vector<ExportWarning> warnings;
    for (std::string& notice : notices) {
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
        const std::string rate = isEfficiency(*metric) ? " at " + toString(bench.state().workingPoint) : "";
        notes.scores.push_back({metric->label + rate, inFloat.at(metric->id).value, inFixed.at(metric->id).value});
    }
    const Metric& headline = *bench.headlineMetric();
    exported.score = fmt::format("{} on {}: {:#.4g}, against {:#.4g} in float", headline.label, notes.scoredOn,
                                 inFixed.at(headline.id).value, inFloat.at(headline.id).value);
    for (const ExportWarning& warning : asWarnings(wrapNotices(bench, job.part(0.6, 1)))) {
        exported.warnings.push_back(warning);
        notes.wraps.push_back(warning.message);
    }
    std::ranges::move(asWarnings(cutNotices(bench, job.quiet())), std::back_inserter(exported.warnings));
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

/// Nothing if hls4ml gives the same bits.
std::optional<std::string> costInHls4ml(const Workbench& bench, const Design& asRead, const Job& job) {
    const Evaluator& evaluator = *bench.evaluator();
    const std::vector<Array> own = evaluator.fixedOutputs(bench.design(), job.part(0, 0.5));
    const std::vector<Array> theirs = evaluator.fixedOutputs(asRead, job.part(0.5, 1));
    const std::size_t differing = samplesThatDiffer(own, theirs);
    if (differing == 0) {
        return std::nullopt;
    }
    const Metric& metric = *bench.headlineMetric();
    const auto scoreOf = [&](const Design& design) {
        return evaluator.scoreOnly(design, job.quiet(), {.metrics = {metric.id}}).fixedScores.at(metric.id).value;
    };
    return fmt::format(
        "As emulated, hls4ml's outputs differ on {} of the {}. {}: {:#.4g} in hls4ml, against {:#.4g} in Lutra",
        differing, describeSamples(bench), metric.label, scoreOf(asRead), scoreOf(bench.design()));
}

std::vector<ExportWarning> hardwareWarnings(const Workbench& bench, const Evaluation& hardware) {
    return targetOf(bench.design()).isVerilog() ? verilogWarnings(*hardware.estimate)
                                                : hlsWarnings(bench.model(), *hardware.plan, bench.design());
}

FirmwareProject hlsProjectOf(const Workbench& bench, const Evaluation& hardware, ProjectOrder& order, const Job& job) {
    Hls4mlConfig hls4ml = order.notes.scoredOn.empty() ? toHls4mlConfig(bench.model(), bench.design())
                                                       : hls4mlConfigOf(bench, ConfigSyntax::Json, job.part(0, 0.7));
    order.notes.hls4ml = hls4ml.warnings;
    FirmwareProject project = generateHls(bench.model(), *hardware.plan, *hardware.schedule, order, job.part(0.7, 1));
    project.files.push_back({hls4mlConfigPath, std::move(hls4ml.text)});
    return project;
}

enum class Scoring { OnData, None };

Exported writeExport(const Workbench& bench, const fs::path& folder, const FirmwareOrder& order, Scoring scoring,
                     const Job& job) {
    checkExportFolder(bench, folder);
    const Model& model = bench.model();
    Exported exported{.backend = targetOf(bench.design()).backend, .top = exportNamesOf(bench).top};
    const Evaluation hardware = bench.evaluator()->estimateOnly(bench.design(), job.part(0, 0.3));
    exported.warnings = hardwareWarnings(bench, hardware);
    exported.notices = hardware.notices;

    ProjectOrder contents{bench.state().exportOptions,
                          {bench.data() ? bench.data()->inputs : std::vector<Array>(), order.samples}};
    if (scoring == Scoring::OnData && bench.data()) {
        contents.notes = scoreForExport(bench, exported, job.part(0.3, 0.8));
    }
    contents.notes.warnings = exported.warnings;
    FirmwareProject project =
        targetOf(bench.design()).isVerilog()
            ? generateVerilog(model, *hardware.plan, *hardware.machine, *hardware.estimate, contents, job.part(0.8, 1))
            : hlsProjectOf(bench, hardware, contents, job.part(0.8, 1));
    exported.hls4ml = contents.notes.hls4ml;
    addDesignFile(project, bench.design(), *hardware.plan);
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
        hardwareWarnings(bench, bench.evaluator()->estimateOnly(bench.design(), job.quiet(), GraphEffort::Quick));
    std::ranges::move(asWarnings(wrapNotices(bench, job)), std::back_inserter(warnings));
    std::ranges::move(asWarnings(cutNotices(bench, job.quiet())), std::back_inserter(warnings));
    return warnings;
}

Hls4mlConfig hls4mlConfigOf(const Workbench& bench, ConfigSyntax syntax, const Job& job) {
    Hls4mlConfig config = toHls4mlConfig(bench.model(), bench.design(), syntax);
    if (bench.data() && config.isEmulable && !config.warnings.empty()) {
        if (const auto cost = costInHls4ml(bench, parseConfig(config.text, bench.model()).design, job)) {
            config.warnings.push_back(*cost);
        } else {
            config.warnings.clear();
        }
    }
    return config;
}

ExportNames exportNamesOf(const Workbench& bench) {
    return exportNamesOf(bench.model(), bench.state().exportOptions.name);
}

FirmwareListing listDesign(const Workbench& bench, GraphEffort effort, const Job& job) {
    const Model& model = bench.model();
    // A quick Schedule has no adder graphs to print.
    const Evaluation hardware = bench.evaluator()->estimateOnly(
        bench.design(), job, targetOf(bench.design()).isVerilog() ? effort : GraphEffort::Full);
    job.throwIfStopped();
    FirmwareListing listing =
        targetOf(bench.design()).isVerilog()
            ? listProject(model, generateRtl(model, *hardware.plan, *hardware.machine, exportNamesOf(bench)))
            : listFirmware(model, *hardware.plan, *hardware.schedule, bench.state().exportOptions.name);
    listing.isQuick = hardware.estimate->isQuick;
    return listing;
}

void checkExportFolder(const Workbench& bench, const fs::path& folder) {
    checkExportFolder(folder, targetOf(bench.design()).isVerilog() ? constantVerilogPaths() : constantProjectPaths());
}

fs::path exportFolderIn(const Workbench& bench, const fs::path& chosen) {
    return exportFolderIn(chosen,
                          exportNamesOf(bench).stem + (targetOf(bench.design()).isVerilog() ? "_verilog" : "_hls"));
}

Exported exportProject(const Workbench& bench, const FirmwareOrder& order, const Job& job) {
    return writeExport(bench, order.folder, order, Scoring::OnData, job);
}

fs::path findVerifier(const Workbench& bench, const fs::path& chosenApTypes, const Job& job) {
    return targetOf(bench.design()).isVerilog() ? findVerilator() : findApTypes(chosenApTypes, job);
}

fs::path findSynthesiser(const Workbench& bench, const fs::path& chosenVitis) {
    return targetOf(bench.design()).isVerilog() ? findYosys() : findSynthesisTool(chosenVitis);
}

std::optional<SimulatedTiming> verifyDesign(const Workbench& bench, const FirmwareOrder& order,
                                            const fs::path& verifier, const Job& job) {
    std::optional<TemporaryFolder> scratch;
    const fs::path folder = order.folder.empty() ? scratch.emplace().path() : order.folder;
    writeExport(bench, folder, order, scratch ? Scoring::None : Scoring::OnData, job.quiet());
    if (targetOf(bench.design()).isVerilog()) {
        return simulateVerilog(folder, order.log, job);
    }
    verifyProject(folder, verifier, order.log, job);
    return std::nullopt;
}

ImportedReport synthesiseDesign(const Workbench& bench, const FirmwareOrder& order, const fs::path& synthesiser,
                                const Job& job) {
    exportProject(bench, order, job.quiet());
    return takeOwnReport(bench, targetOf(bench.design()).isVerilog()
                                    ? synthesiseVerilog(order.folder, order.log, job)
                                    : synthesiseProject(order.folder, synthesiser, order.log, job));
}

} // namespace lutra
