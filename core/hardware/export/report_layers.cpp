#include "core/hardware/export/report_layers.hpp"

namespace lutra {

std::vector<ComparedLayer> compareLayers(const Model& model, const FirmwareProject& firmware, const Estimate& estimated,
                                         const Report& report) {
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
