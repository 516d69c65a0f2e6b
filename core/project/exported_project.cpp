#include "core/project/exported_project.hpp"

#include "core/compile/lower/lower.hpp"
#include "core/project/config/config_file.hpp"

namespace lutra {

HlsProject generateProject(const Model& model, const Design& design, const Plan& plan, std::string hls4mlConfig,
                           const ReadmeNotes& notes, const TestInputs& inputs, const Job& job) {
    HlsProject project = generateHls(model, design, plan, inputs, notes, job);
    project.files.push_back({hls4mlConfigPath, std::move(hls4mlConfig)});
    project.files.push_back({designFilePath, toConfigText(design)});
    return project;
}

HlsProject generateProject(const Model& model, const Design& design, const TestInputs& inputs, const Job& job) {
    const Hls4mlConfig config = toHls4mlConfig(model, design);
    const Plan plan = compile(model, design);
    const ReadmeNotes notes{.hls4ml = config.warnings, .warnings = exportWarnings(model, plan, design)};
    return generateProject(model, design, plan, config.text, notes, inputs, job);
}

} // namespace lutra
