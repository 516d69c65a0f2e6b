#include "core/hardware/estimate/estimate_json.hpp"

#include <nlohmann/json.hpp>

namespace lutra {
namespace {

using Object = nlohmann::ordered_json;

void addFigures(const Figures& figures, Object& object) {
    for (const Figure figure : allFigures) {
        object[std::string(nameOf(figure))] = figures[figure];
    }
}

Object toJson(const StageEstimate& stage, double clockNs) {
    Object object;
    addFigures(stage.total, object);
    object["latency_ns"] = static_cast<double>(stage.total.latency) * clockNs;
    object["reported"] = Object::array();
    for (const Figure figure : allFigures) {
        object["range"][std::string(nameOf(figure))] = {stage.low[figure], stage.high[figure]};
        if (stage.isReported[figure]) {
            object["reported"].push_back(nameOf(figure));
        }
    }
    object["corrected_by_reports"] = stage.reports;
    return object;
}

} // namespace

Object toJson(const Estimate& estimate, const std::vector<std::string>& layerNames) {
    Object object = toJson(estimate.hls, estimate.target.clockNs);
    object["basis"] = nameOf(estimate.basis());
    object["adders"] = estimate.adders;
    object["delay_ns"] = estimate.delayNs ? Object(*estimate.delayNs) : Object();
    object["report_latency"] = estimate.reportLatency.value_or(estimate.hls.total.latency);
    object["synthesis"] = toJson(estimate.synthesis, estimate.target.clockNs);
    object["limiting_layer"] =
        estimate.limitingLayer == noLayer ? Object() : Object(layerNames[estimate.limitingLayer]);
    object["layers"] = Object::array();
    for (const LayerEstimate& layer : estimate.layers) {
        Object entry{{"name", layerNames[layer.layer]}};
        addFigures(layer.figures, entry);
        entry["adders"] = layer.adders;
        object["layers"].push_back(std::move(entry));
    }
    object["notes"] = estimate.notes;
    return object;
}

} // namespace lutra
