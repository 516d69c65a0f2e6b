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
    return generateProject(model, design, compile(model, design), config.text, {.hls4ml = config.warnings}, inputs,
                           job);
}

} // namespace lutra
