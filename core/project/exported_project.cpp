#include "core/project/exported_project.hpp"

#include "core/compile/lower/lower.hpp"
#include "core/project/config/config_file.hpp"

namespace lutra {

HlsProject generateProject(const Model& model, const Design& design, const Plan& plan, const TestInputs& inputs,
                           const Job& job) {
    HlsProject project = generateHls(model, design, plan, inputs, job);
    Hls4mlConfig config = toHls4mlConfig(model, design);
    project.hls4mlWarnings = std::move(config.warnings);
    project.files.push_back({"hls4ml_config.json", std::move(config.text)});
    project.files.push_back({designFilePath, toConfigText(design)});
    return project;
}

HlsProject generateProject(const Model& model, const Design& design, const TestInputs& inputs, const Job& job) {
    return generateProject(model, design, compile(model, design), inputs, job);
}

} // namespace lutra
