#include "widgets/diagnose/trace_views.hpp"

#include "core/base/utility.hpp"
#include "core/explore/diagnosis/diagnosis.hpp"
#include "core/model/model.hpp"
#include "widgets/plot/ticks.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <algorithm>

namespace lutra {
namespace {

using Cell = LayerRows::Cell;
using Style = PlotSeries::Style;

QString layerName(const Diagnosis& diagnosis, int layer) {
    return toQString(diagnosis.model->layers[layer].name);
}

QString describeLayer(const Diagnosis& diagnosis, int id) {
    const LayerTrace& layer = diagnosis.trace.layers[id];
    return toQString(
        fmt::format("{}\nError {} (RMS {:.3g}, largest {:.3g})\n{} of the values are off by more than {:g}\n"
                    "Its own error, {}, changes the outputs by {}",
                    diagnosis.model->layers[id].name, percentText(layer.total.relative()), layer.total.rms(),
                    layer.total.largest, percentText(layer.total.beyondShare()), diagnosis.trace.threshold,
                    percentText(layer.own.relative()), percentText(layer.harm)));
}

Cell numberCell(double value) {
    return {shortNumber(value), value};
}

Cell shareCell(double share, bool isAlarming = false) {
    return {toQString(percentText(share)), share, isAlarming ? theme::danger() : QColor()};
}

Cell countCell(std::uint64_t count, double share, bool isAlarming = false) {
    Cell cell = shareCell(share, isAlarming && count > 0);
    cell.text = count > 0 ? QStringLiteral("%1 (%2)").arg(count).arg(cell.text) : QStringLiteral("0");
    return cell;
}

} // namespace

PlotData errorPlot(const Diagnosis& diagnosis, const std::vector<int>& selected) {
    const Trace& trace = diagnosis.trace;
    QStringList names;
    QStringList descriptions;
    PlotSeries total{.name = QObject::tr("Error so far"),
                     .style = Style::Bars,
                     .color = theme::blend(theme::surface(), theme::accent(), 0.55)};
    PlotSeries own{.name = QObject::tr("Added by the layer"), .style = Style::Points, .color = theme::text()};
    PlotSeries rings{.style = Style::Rings, .color = theme::accent(), .interactive = false, .onScreenOnly = true};
    for (int i = 0; i < sizeOf(trace.layers); ++i) {
        names.append(layerName(diagnosis, i));
        descriptions.append(describeLayer(diagnosis, i));
        total.points.append(QPointF(i, 100 * trace.layers[i].total.relative()));
        own.points.append(QPointF(i, 100 * trace.layers[i].own.relative()));
        if (std::ranges::count(selected, i) > 0) {
            rings.points.append(own.points.last().y() > 0 ? own.points.last() : total.points.last());
        }
    }
    total.describe = own.describe = [descriptions](int layer) { return descriptions[layer]; };
    PlotData plot{.title = QObject::tr("Error along the network"),
                  .x = {.categories = names},
                  .y = {.title = QObject::tr("% of the RMS"), .low = 0},
                  .series = {total, own, rings}};
    const auto mark = [&](int layer, const QString& name, const QColor& colour) {
        plot.series.append({.name = name,
                            .style = Style::Bars,
                            .color = colour,
                            .points = {total.points[layer]},
                            .interactive = false});
    };
    if (const auto first = trace.firstDivergingLayer()) {
        const int worst = diagnosis.mostHarmfulLayer();
        if (*first != worst) {
            mark(*first, QObject::tr("First to diverge"), theme::blend(theme::surface(), theme::series(1), 0.7));
        }
        mark(worst, QObject::tr("Does most harm"), theme::danger());
    }
    return plot;
}

PlotData scatterPlot(const Diagnosis& diagnosis, int layer) {
    const LayerTrace& traced = diagnosis.trace.layers[layer];
    PlotSeries cloud{.style = Style::Density, .color = theme::fixedColour()};
    for (const LayerTrace::Pair& pair : traced.pairs) {
        cloud.points.append({pair.reference, pair.fixed});
    }
    const QString name = layerName(diagnosis, layer);
    return {
        .title = QObject::tr("%1: fixed point against %2")
                     .arg(name, traced.usesGivenReference ? QObject::tr("the reference") : QObject::tr("float")),
        .x = {.title = (traced.usesGivenReference ? QObject::tr("Your reference for %1") : QObject::tr("%1 in float"))
                           .arg(name)},
        .y = {.title = QObject::tr("Fixed point")},
        .series = {cloud},
        .diagonal = true,
        .placeholder = QObject::tr("The normalisation after this layer is folded into it, and shows their outputs.")};
}

QList<LayerRows::Column> errorColumns() {
    return {
        {QObject::tr("Layer")},
        {QObject::tr("Error"), QObject::tr("The RMS difference from float, as a share of float's RMS")},
        {QObject::tr("Own error"), QObject::tr("The same against this layer run in float on its fixed-point inputs")},
        {QObject::tr("Harm"), QObject::tr("What its own error changes in the model's outputs")},
        {QObject::tr("RMS difference")},
        {QObject::tr("Largest difference")},
        {QObject::tr("Beyond the threshold")}};
}

QList<LayerRows::Row> errorRows(const Diagnosis& diagnosis) {
    QList<LayerRows::Row> rows;
    for (int i = 0; i < sizeOf(diagnosis.trace.layers); ++i) {
        const LayerTrace& layer = diagnosis.trace.layers[i];
        const auto ifCompared = [&](const Cell& cell) { return layer.total.count > 0 ? cell : Cell(); };
        rows.append({i,
                     {{layerName(diagnosis, i)},
                      ifCompared(shareCell(layer.total.relative(), layer.total.relative() > divergenceLimit)),
                      shareCell(layer.own.relative()),
                      shareCell(layer.harm, layer.harm >= warningHarm),
                      ifCompared(numberCell(layer.total.rms())),
                      ifCompared(numberCell(layer.total.largest)),
                      ifCompared(countCell(layer.total.beyond, layer.total.beyondShare()))}});
    }
    return rows;
}

QList<LayerRows::Column> typeColumns() {
    const QString proven = QObject::tr("The worst case, proven for every possible input");
    return {{QObject::tr("Layer")},
            {QObject::tr("Of")},
            {QObject::tr("Type")},
            {QObject::tr("Smallest")},
            {QObject::tr("Largest")},
            {QObject::tr("Wrapped")},
            {QObject::tr("Saturated")},
            {QObject::tr("Vanished"), QObject::tr("Values that were not zero, and became zero")},
            {QObject::tr("Worst low"), proven},
            {QObject::tr("Worst high"), proven}};
}

QList<LayerRows::Row> typeRows(const Diagnosis& diagnosis) {
    QList<LayerRows::Row> rows;
    for (const TypeTrace& type : diagnosis.trace.types) {
        const bool wraps = type.type.overflow == Overflow::Wrap;
        const Cell overflows = countCell(type.counts.overflowed, type.overflowShare(), wraps);
        rows.append({type.key.layer,
                     {{layerName(diagnosis, type.key.layer)},
                      {toQString(knobLabel(type.key.knob))},
                      {toQString(toShortString(type.type))},
                      numberCell(type.values.low()),
                      numberCell(type.values.high()),
                      wraps ? overflows : Cell(),
                      wraps ? Cell() : overflows,
                      countCell(type.counts.vanished, type.vanishedShare()),
                      numberCell(type.provenLow),
                      numberCell(type.provenHigh)}});
    }
    for (const TableTrace& table : diagnosis.trace.tables) {
        rows.append({table.layer,
                     {{layerName(diagnosis, table.layer)},
                      {QObject::tr("Input of the %1 table").arg(toQString(nameOf(table.function)))},
                      {QObject::tr("%1 entries").arg(table.size)},
                      numberCell(table.inputs.low()),
                      numberCell(table.inputs.high()),
                      {},
                      countCell(table.beyond, table.beyondShare())}});
    }
    std::ranges::stable_sort(rows, {}, &LayerRows::Row::layer);
    return rows;
}

} // namespace lutra
