#include "core/explore/trigger/trigger_tables.hpp"

#include <cmath>

namespace lutra {
namespace {

std::string efficiencyText(double share) {
    return std::isnan(share) ? "" : fmt::format("{:.4f}", share);
}

std::string intervalText(const MeasuredShare& share) {
    return std::isnan(share.value) ? "" : efficiencyText(share.low) + " to " + efficiencyText(share.high);
}

/// A design's threshold has every digit, so that it can be given as a cut.
std::string thresholdText(const TriggerCut& cut) {
    const double threshold = cut.passing.threshold;
    return std::isinf(threshold) ? "all pass"
           : cut.code            ? fmt::format("{}", threshold)
                                 : fmt::format("{:.7g}", threshold);
}

} // namespace

TextTable tableOf(const TriggerReport& report) {
    const WorkingPoint& point = report.workingPoint;
    TextTable table{
        .headings = {"Signal", "Cut", "Threshold", "Code", "Rate", "95% interval", "Efficiency", "95% interval"},
        .alignment = "llrrrrrr",
        .note = fmt::format("At {} of the background, on {} samples. The design is emulated. An event passes if its "
                            "score{} is above the threshold.",
                            point.eventRateHz ? point.rateText(point.share) : toString(point), report.samples,
                            report.scoreType ? fmt::format(", an {},", toString(*report.scoreType))
                                             : ", the mean squared error,")};
    for (const SignalReport& each : report.signalReports) {
        for (const TriggerCut& cut : each.cuts) {
            const MeasuredShare& rate = cut.passing.background;
            const bool isDesign = cut.kind == TriggerCut::Kind::Design;
            table.rows.push_back({{cut.kind == TriggerCut::Kind::Float ? each.name : ""},
                                  {std::string(labelOf(cut.kind)), isDesign},
                                  {thresholdText(cut), isDesign},
                                  {cut.code ? fmt::format("{}", *cut.code) : ""},
                                  {point.rateText(rate.value), isDesign},
                                  {point.rateText(rate.low) + " to " + point.rateText(rate.high)},
                                  {efficiencyText(cut.passing.signal.value), isDesign},
                                  {intervalText(cut.passing.signal)}});
        }
    }
    return table;
}

TextTable tableOf(const TurnOn& turnOn) {
    TextTable table{.headings = {"Signal", turnOn.column, "Samples", "Float", "95% interval", "Design", "95% interval"},
                    .alignment = "lrrrrrr",
                    .note = "The share that passes in each bin. Float and the design each cut at their own threshold."};
    for (const TurnOn::Curve& curve : turnOn.curves) {
        for (std::size_t index = 0; index < curve.bins.size(); ++index) {
            if (const TurnOn::Bin& bin = curve.bins[index]; bin.samples > 0) {
                table.rows.push_back({{curve.name},
                                      {fmt::format("{} to {}", turnOn.edges[index], turnOn.edges[index + 1])},
                                      {std::to_string(bin.samples)},
                                      {efficiencyText(bin.inFloat.value)},
                                      {intervalText(bin.inFloat)},
                                      {efficiencyText(bin.inDesign.value)},
                                      {intervalText(bin.inDesign)}});
            }
        }
    }
    return table;
}

std::string ratesCsv(const TriggerReport& report) {
    const std::optional<double>& hertz = report.workingPoint.eventRateHz;
    std::string csv = fmt::format("signal,arithmetic,threshold,background{},efficiency\n", hertz ? ",rate_hz" : "");
    for (const SignalReport& each : report.signalReports) {
        for (const auto& [name, curve] : {std::pair("float", &each.floatCurve), std::pair("fixed", &each.fixedCurve)}) {
            for (const RocCurve::Point& point : *curve) {
                csv += fmt::format("{},{},{},{}{},{}\n", csvText(each.name), name, point.threshold, point.background,
                                   hertz ? fmt::format(",{}", point.background * *hertz) : "", point.signal);
            }
        }
    }
    return csv;
}

} // namespace lutra
