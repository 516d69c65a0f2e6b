#include "core/workbench/reports.hpp"

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/hardware/export/project_folder.hpp"
#include "core/hardware/schedule/axi_beats.hpp"
#include "core/hardware/verilog/open_tools.hpp"
#include "core/hardware/verilog/rtl.hpp"
#include "core/model/anomaly_score.hpp"
#include "core/project/exported_project.hpp"
#include "core/project/store/project.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace fs = std::filesystem;
namespace {

bool hasFailed(const Report& report) {
    return report.stage == ReportStage::Cosimulation && report.status != "Pass";
}

/// Yosys maps otherwise than the vendor's tools, whose figures are the ones to foresee.
bool correctsEstimates(const Report& report) {
    return !hasFailed(report) && report.stage != ReportStage::Yosys;
}

/// Vivado's reports may be of a wrapper: one around the top function, or the one that Vitis makes inside an export.
bool isOfTop(const Report& report, const std::string& top, bool liesInExport) {
    const auto wraps = [&](const ReportedModule& inner) { return inner.module.find(top) != std::string::npos; };
    return report.top.empty() || report.top == top || report.top == top + axiTopSuffix ||
           (report.stage != ReportStage::Hls && (liesInExport || std::ranges::any_of(report.modules, wraps)));
}

/// Throws unless the report is of this model, and its design is known.
void requireOwnReport(const Workbench& bench, const fs::path& file, const Report& report,
                      const std::optional<EnclosingExport>& around, const ReportClaims& claims) {
    const Model& model = bench.model();
    if (around && around->model && *around->model != model.hash) {
        fail("{}: this report is of another model, or of other weights, for it lies in {}, which was exported from "
             "another file",
             file.string(), around->folder.string());
    }
    const std::string top =
        around && !around->top.empty() ? around->top : exportNamesOf(model, bench.state().exportOptions.name).top;
    if (report.top != claims.top && !isOfTop(report, top, around.has_value())) {
        throw DoubtfulReport(fmt::format("{}: this report is of the top function {}, and this model exports as {}",
                                         file.string(), report.top, top),
                             {.top = report.top, .isOfDesign = claims.isOfDesign});
    }
    if (around && around->isOutdated && !claims.isOfDesign) {
        throw DoubtfulReport(fmt::format("{}: this report is of an earlier design than the one that has since been "
                                         "exported to {}",
                                         file.string(), around->folder.string()),
                             {.top = claims.top, .isOfDesign = true});
    }
}

/// A report may be of a design with another anomaly score, and so of another model than the bench's.
std::shared_ptr<const Evaluator> estimatorOf(const Workbench& bench, const Design& design) {
    const std::shared_ptr<const Model> model = scoredModel(bench.evaluator()->sharedModel(), design);
    return model.get() == &bench.model() ? bench.evaluator() : std::make_shared<const Evaluator>(model);
}

Design exportedDesign(const Workbench& bench, const fs::path& folder, Notices& notices) {
    Design design = readExportedDesign(folder, bench.model(), bench.design());
    if (design != bench.design()) {
        notices.push_back(
            fmt::format("The report lies in an export, so it is taken to be of {}, and not of the current design",
                        (folder / designFilePath).string()));
    }
    return design;
}

/// Reports may leave out the "xc" before a chip's name, and the dash between it and the package.
bool namesSameChip(std::string_view a, std::string_view b) {
    const auto chipOf = [](std::string_view part) {
        const std::string chip = lowered(part.substr(0, part.find('-')));
        return chip.starts_with("xc") ? chip.substr(2) : chip;
    };
    return chipOf(a).starts_with(chipOf(b)) || chipOf(b).starts_with(chipOf(a));
}

/// The part and the clock are often changed in the scripts, after the export.
Design withReportedTarget(Design design, const Report& report, Notices& notices) {
    // Reports print the period with two decimals.
    constexpr double clockTolerance = 0.006;
    const Target target = targetOf(design);
    if (!report.part.empty() && !namesSameChip(report.part, target.part.name)) {
        notices.push_back(fmt::format("The report is for the part {}, and this design is for {}; it is taken to be of "
                                      "the same design on the report's part",
                                      report.part, target.part.name));
        design.set(Scope::model(), knobs::part, (lowered(report.part).starts_with('x') ? "" : "xc") + report.part);
    }
    if (report.clockNs && std::abs(*report.clockNs - target.clockNs) > clockTolerance) {
        notices.push_back(fmt::format("The report is for a clock of {} ns, and this design is for {} ns; it is taken "
                                      "to be of the same design at the report's clock",
                                      *report.clockNs, target.clockNs));
        design.set(Scope::model(), knobs::clock, *report.clockNs);
    }
    return design;
}

std::vector<ComparedLayer> layersBesideEstimate(const Model& model, const Report& report, const Evaluation& hardware) {
    if (report.modules.empty()) {
        return {};
    }
    if (!hardware.machine) {
        return compareLayers(model, generateFirmware(model, *hardware.plan, *hardware.schedule), *hardware.estimate,
                             report);
    }
    // The name that an export was given starts those of its modules.
    const ExportNames usual = exportNamesOf(model);
    const bool isUsual = std::ranges::any_of(
        report.modules, [&](const ReportedModule& inner) { return inner.module.starts_with(usual.stem + "_layer_"); });
    const ExportNames names = isUsual ? usual : ExportNames{report.top, report.top};
    return compareLayers(model, generateRtl(model, *hardware.plan, *hardware.machine, names), *hardware.estimate,
                         report);
}

ListedReport besideEstimate(const Model& model, std::string name, const Report& report, const Evaluation& hardware) {
    return {.design = hardware.design,
            .total = compare(std::move(name), *hardware.estimate, report),
            .layers = layersBesideEstimate(model, report, hardware),
            .status = report.status,
            .corrects = correctsEstimates(report)};
}

/// Every synthesis gives its report the same name, so the export's folder tells them apart.
std::string reportName(const fs::path& file, const std::optional<EnclosingExport>& around) {
    const bool isUsual = file.stem() == "csynth" || file.filename() == fs::path(yosysReportPath).filename();
    return (around && isUsual ? around->folder.filename() / file.filename() : file.filename()).string();
}

/// Keras names most models alike, and so their top functions. Their layers tell them apart.
void requireOwnLayers(const fs::path& file, const Report& report, const ListedReport& listed) {
    const auto isLayer = [](const ReportedModule& module) { return module.module.starts_with("layer_"); };
    if (const auto other = std::ranges::find_if(report.modules, isLayer);
        listed.layers.empty() && other != report.modules.end()) {
        fail("{}: this report is of another model, for this one has no {}", file.string(), other->module);
    }
}

void keepReport(const Workbench& bench, const Evaluation& hardware, ImportedReport& imported) {
    ListedReport& report = imported.report;
    report.id =
        bench.project()->addReport(report.total.label, readFile(imported.file), report.design, *hardware.estimate).id;
}

} // namespace

FailedCosimulation::FailedCosimulation(const fs::path& file, std::string status)
    : Error(fmt::format(
          "{}: this co-simulation did not pass: its status is {}. It is not stored, and corrects no estimate",
          file.string(), status)),
      status_(std::move(status)) {}

ImportedReport importReport(const Workbench& bench, const fs::path& file, const ReportClaims& claims) {
    const Report report = readReport(file);
    if (hasFailed(report)) {
        throw FailedCosimulation(file, report.status);
    }
    const std::optional<EnclosingExport> around = exportAround(file);
    requireOwnReport(bench, file, report, around, claims);

    ImportedReport imported{.file = file};
    const Design design =
        around && !around->isOutdated ? exportedDesign(bench, around->folder, imported.notices) : bench.design();
    if (report.stage == ReportStage::Yosys && !targetOf(design).isVerilog()) {
        fail("{}: Yosys counts Verilog, and this design is for HLS. Choose the Verilog back end, or import the report "
             "from its export",
             file.string());
    }
    const std::shared_ptr<const Evaluator> estimator = estimatorOf(bench, design);
    const Evaluation hardware = estimator->estimateOnly(withReportedTarget(design, report, imported.notices));
    imported.report = besideEstimate(estimator->model(), reportName(file, around), report, hardware);
    if (claims.top.empty()) {
        requireOwnLayers(file, report, imported.report);
    }
    if (bench.project()) {
        keepReport(bench, hardware, imported);
    }
    return imported;
}

ImportedReport takeOwnReport(const Workbench& bench, const fs::path& file) {
    const Evaluation hardware = bench.evaluator()->estimateOnly(bench.design());
    ImportedReport imported{
        .file = file,
        .report = besideEstimate(bench.model(), reportName(file, exportAround(file)), readReport(file), hardware)};
    if (bench.project() && bench.project()->isReadOnly()) {
        imported.notices.push_back(fmt::format("The project is read-only, so it has not stored {}", file.string()));
    } else if (bench.project()) {
        keepReport(bench, hardware, imported);
    }
    return imported;
}

std::vector<ListedReport> listReports(const Workbench& bench, const Job& job) {
    std::vector<ListedReport> listed;
    for (const StoredReport& stored : bench.project() ? bench.project()->reports() : std::vector<StoredReport>()) {
        job.throwIfStopped();
        try {
            const std::shared_ptr<const Evaluator> estimator = estimatorOf(bench, stored.design);
            listed.push_back(besideEstimate(estimator->model(), stored.comparison.label, parseReport(stored.text),
                                            estimator->estimateOnly(stored.design, job.quiet())));
        } catch (const Error&) {
            listed.push_back({.design = stored.design, .total = stored.comparison, .corrects = false});
        }
        listed.back().id = stored.id;
    }
    return listed;
}

std::vector<Comparison> reportComparisons(const Workbench& bench, const Job& job) {
    std::vector<Comparison> comparisons;
    for (const StoredReport& stored : bench.project() ? bench.project()->reports() : std::vector<StoredReport>()) {
        job.throwIfStopped();
        try {
            const Report report = parseReport(stored.text);
            if (!correctsEstimates(report)) {
                continue;
            }
            // An older estimator's errors are not the ones to correct.
            comparisons.push_back(
                stored.engine == engineVersion
                    ? stored.comparison
                    : compare(stored.comparison.label,
                              *estimatorOf(bench, stored.design)->estimateOnly(stored.design, job.quiet()).estimate,
                              report));
        } catch (const Error&) { // NOLINT(bugprone-empty-catch): listReports shows that this one corrects nothing.
        }
    }
    return comparisons;
}

void removeReports(const Workbench& bench, const std::vector<RowId>& reports) {
    const std::vector<StoredReport> stored = bench.project() ? bench.project()->reports() : std::vector<StoredReport>();
    for (const RowId report : reports) {
        if (std::ranges::find(stored, report, &StoredReport::id) == stored.end()) {
            fail("the project has no report {}", report);
        }
    }
    for (const RowId report : reports) {
        bench.project()->removeReport(report);
    }
}

} // namespace lutra
