#include "widgets/diagnose/graph_marks.hpp"

#include "core/base/utility.hpp"
#include "core/explore/diagnosis/diagnosis.hpp"
#include "core/explore/diagnosis/sensitivity.hpp"
#include "core/model/model.hpp"
#include "widgets/plot/ticks.hpp"
#include "widgets/theme/labels.hpp"

#include <QObject>

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

/// The scale is logarithmic and the same for every design, from a hundredth of a per cent to all.
Colouring::Entry entryOf(double share) {
    constexpr double decades = 4;
    return {share > 0 ? std::clamp(1 + std::log10(share) / decades, 0.05, 1.0) : 0, toQString(percentText(share))};
}

/// A symptom has no harm apart from that of its cause.
QString badgeTextOf(const Finding& finding) {
    switch (finding.kind) {
    case Finding::Kind::SoftmaxSum:
        return QObject::tr("sum ≠ 1");
    case Finding::Kind::ConstantOutput:
        return QObject::tr("constant");
    case Finding::Kind::TiedOutput:
        return QObject::tr("ties");
    case Finding::Kind::Overflow:
    case Finding::Kind::Saturation:
    case Finding::Kind::InputRange:
    case Finding::Kind::CoarseType:
    case Finding::Kind::WeightsClipped:
    case Finding::Kind::WeightsFlushed:
    case Finding::Kind::TableCoarse:
    case Finding::Kind::TableShort:
    case Finding::Kind::UnusedBits:
    case Finding::Kind::RoundedTerms:
        break;
    }
    return toQString(percentText(finding.harm));
}

Colouring withoutData() {
    return {.caption = QObject::tr("This needs data and a design that can be built.")};
}

} // namespace

Colouring errorColouring(const Diagnosis* diagnosis) {
    if (diagnosis == nullptr) {
        return withoutData();
    }
    Colouring colouring{.caption = QObject::tr("The RMS difference from float, as a share of float's RMS")};
    for (const LayerTrace& layer : diagnosis->trace.layers) {
        colouring.layers.push_back(layer.total.count > 0 ? std::optional(entryOf(layer.total.relative()))
                                                         : std::nullopt);
    }
    return colouring;
}

Colouring overflowColouring(const Diagnosis* diagnosis) {
    if (diagnosis == nullptr) {
        return withoutData();
    }
    Colouring colouring{.caption = QObject::tr("The share of values that wrap or saturate in the layer's worst type")};
    for (int layer = 0; layer < sizeOf(diagnosis->trace.layers); ++layer) {
        colouring.layers.emplace_back(entryOf(diagnosis->trace.overflowShare(layer)));
    }
    return colouring;
}

Colouring sensitivityColouring(const Model& model, const Sensitivity& sensitivity) {
    Colouring colouring{.layers = std::vector<std::optional<Colouring::Entry>>(model.layers.size()),
                        .caption = QObject::tr("%1 lost by one bit less in the layer's most sensitive type")
                                       .arg(toQString(metricOf(sensitivity.metric).label))};
    double largest = 0;
    for (const auto& [layer, cost] : sensitivity.layerCosts) {
        largest = std::max(largest, cost);
    }
    for (const auto& [layer, cost] : sensitivity.layerCosts) {
        colouring.layers[layer] = {largest > 0 ? std::sqrt(cost / largest) : 0, shortNumber(cost, 2)};
    }
    return colouring;
}

std::vector<Badge> badgesOf(const Diagnosis& diagnosis) {
    std::vector<Badge> badges;
    for (const Finding& finding : diagnosis.findings) {
        if (finding.severity == Finding::Severity::Note) {
            continue;
        }
        if (const auto badge = std::ranges::find(badges, finding.layer, &Badge::layer); badge != badges.end()) {
            badge->toolTip += '\n' + toQString(finding.message);
        } else {
            badges.push_back({finding.layer, badgeTextOf(finding), toQString(finding.message),
                              finding.severity == Finding::Severity::Critical});
        }
    }
    return badges;
}

} // namespace lutra
