#include "core/hardware/hls/report_layers.hpp"

#include "core/hardware/hls/project.hpp"

namespace lutra {

std::vector<ComparedLayer> compareLayers(const Model& model, const Plan& plan, const Schedule& schedule,
                                         const Estimate& estimated, const Report& report) {
    if (report.modules.empty()) {
        return {};
    }
    const FirmwareProject firmware = generateFirmware(model, plan, schedule);
    std::vector<ComparedLayer> layers;
    for (const ReportedModule& module : report.modules) {
        const LayerId layer = firmware.layerOfModule(module.module);
        if (const Figures* figures = layer == noLayer ? nullptr : estimated.findLayer(layer)) {
            layers.push_back({layer, model.layers[layer].name, *figures, module.measured.figures});
        }
    }
    return layers;
}

} // namespace lutra
