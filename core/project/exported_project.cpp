#include "core/project/exported_project.hpp"

#include "core/base/text.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/hardware/machine/machine.hpp"
#include "core/hardware/verilog/project.hpp"
#include "core/model/anomaly_score.hpp"
#include "core/project/config/config_file.hpp"
#include "core/project/store/format_1.hpp"
#include "core/project/store/records.hpp"

#include <algorithm>

namespace lutra {
namespace {

bool leavesTypesOpen(const Design& design, const Plan& plan) {
    return !design.isSettled() && std::ranges::any_of(plan.settings, &EffectiveSetting::open);
}

/// The firmware has its types for good, so data that comes later must not settle them.
Design asBuilt(Design design, const Plan& plan) {
    if (leavesTypesOpen(design, plan)) {
        design.settle(Scope::model(), knobs::result, knobOf(knobs::result).fallback);
    }
    return design;
}

/// Says so below the README's title, and takes out what would build the original model in hls4ml.
void markAsRetrained(FirmwareProject& project) {
    constexpr std::string_view script = "run_hls4ml.py";
    std::erase_if(project.files,
                  [&](const ProjectFile& file) { return file.path == hls4mlConfigPath || file.path == script; });
    std::string& readme = std::ranges::find(project.files, "README.md", &ProjectFile::path)->content;
    std::vector<std::string> lines;
    for (const std::string_view line : split(readme, '\n')) {
        if (!line.starts_with(fmt::format("| `python {}", script))) {
            lines.emplace_back(line);
        }
    }
    lines.insert(lines.begin() + 1,
                 fmt::format("\n**The weights of this design were retrained.** They are not those of "
                             "the model file, and `{}` holds them. Float is the original model.",
                             designFilePath));
    readme = join(lines, "\n");
}

FirmwareProject unscoredHls(const Model& model, const Design& design, const Plan& plan, const TestInputs& inputs,
                            const Job& job) {
    const Hls4mlConfig config = toHls4mlConfig(model, design);
    const ProjectOrder order{.inputs = inputs,
                             .notes = {.hls4ml = config.warnings, .warnings = hlsWarnings(model, plan, design)}};
    FirmwareProject project =
        generateHls(model, plan, schedule(model, plan, design, GraphEffort::Full, job.quiet()), order, job);
    project.files.push_back({hls4mlConfigPath, config.text});
    return project;
}

FirmwareProject unscoredVerilog(const Model& model, const Design& design, const Plan& plan, const TestInputs& inputs,
                                const Job& job) {
    const Schedule outline = outlineSchedule(model, plan, design);
    const Machine machine = buildMachine(model, plan, outline, GraphEffort::Full, job.quiet());
    const Estimate counted = countedEstimate(machine, outline.target, GraphEffort::Full);
    return generateVerilog(model, plan, machine, counted,
                           {.inputs = inputs, .notes = {.warnings = verilogWarnings(counted)}}, job);
}

} // namespace

Design readExportedDesign(const std::filesystem::path& folder, const Model& model, const Design& current) {
    const Design written = readConfig(folder / designFilePath, model).design;
    // Only an export of 0.1.0 leaves types open, and those wrap.
    const Design built = leavesTypesOpen(written, compile(withScore(model, addedScoreOf(written)), written))
                             ? withFormat1Defaults(written)
                             : written;
    const Hash key = hashOf(asBuilt(current, compile(model, current)));
    const bool isCurrent = key == hashOf(built) || (!built.isSettled() && key == hashOf(withFormat1Defaults(built)));
    return isCurrent ? current : built;
}

void addDesignFile(FirmwareProject& project, const Design& design, const Plan& plan) {
    project.files.push_back({designFilePath, toConfigText(asBuilt(design, plan))});
    if (design.isRetrained()) {
        markAsRetrained(project);
    }
}

FirmwareProject generateProject(const Model& model, const Design& design, const TestInputs& inputs, const Job& job) {
    const Plan plan = compile(model, design);
    FirmwareProject project = targetOf(design).isVerilog() ? unscoredVerilog(model, design, plan, inputs, job)
                                                           : unscoredHls(model, design, plan, inputs, job);
    addDesignFile(project, design, plan);
    return project;
}

} // namespace lutra
