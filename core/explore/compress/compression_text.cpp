// What a compression says of its goal and its results.

#include "core/base/text.hpp"
#include "core/explore/compress/compression.hpp"
#include "core/explore/search/loss_gauge.hpp"

namespace lutra {

std::string CompressionGoal::title() const {
    std::vector<std::string> parts;
    if (wholeFront) {
        parts.emplace_back("front");
    }
    if (const std::string losses = describe(limits); !losses.empty()) {
        parts.push_back(losses);
    }
    if (budget != Budget()) {
        parts.push_back(toString(budget));
    }
    return join(parts, ", ");
}

std::string describe(const CompressedDesign& design) {
    std::string text = fmt::format("The design has retrained weights, and takes {} LUTs", design.luts);
    if (design.logitLuts != design.luts) {
        text += fmt::format(", {} of them up to the logits", design.logitLuts);
    }
    text += fmt::format(" ({}).", describe(design.lutBasis));
    if (design.isCountedUnderAnotherBackEnd()) {
        text += fmt::format(" Built with HLS, it takes an estimated {}.", design.outcome.figures.lut);
    }
    for (const CheckedLoss& loss : design.losses) {
        text += fmt::format(" On new rows expect it to lose {:.3g} of {}, and hardly more than {:.3g}.",
                            loss.heldOut.value, loss.limit.metric, worstCaseOf(loss.heldOut));
        if (loss.onHeldOutLabels) {
            text += fmt::format(" On the labels of the held-out rows it loses {:.2g} ± {:.2g}, and on those of all "
                                "rows {:.2g}.",
                                loss.onHeldOutLabels->value, loss.onHeldOutLabels->margin.value_or(0),
                                loss.onAllLabels->value);
        }
    }
    return text;
}

std::string describe(const CompressionReport& report, const CompressionGoal& goal) {
    if (!report.best) {
        return fmt::format("No design meets the goal: {}.", report.obstacle);
    }
    std::string text = fmt::format("{} {} design{} on {} rows, and tested them on {} that took no part.",
                                   report.stopped ? "Stopped after training" : "Trained", report.designs,
                                   report.designs == 1 ? "" : "s", report.fittedRows, report.heldOutRows);
    if (goal.wholeFront) {
        text += fmt::format(" The front has {} of them.", report.front.size());
    }
    if (report.lacksLabels) {
        text += metricOf(report.best->losses.front().limit.metric).needs == Metric::Needs::AnomalyLabels
                    ? " Without labels, the loss is measured against the float model's own ranking."
                    : " Without labels, the loss is that expected under the float model's probabilities.";
    }
    return text;
}

std::string durationText(double seconds) {
    constexpr double minute = 60;
    constexpr double hour = 60 * minute;
    return seconds < 2 * minute ? fmt::format("{:.0f} seconds", std::max(seconds, 2.0))
           : seconds < 2 * hour ? fmt::format("{:.0f} minutes", seconds / minute)
                                : fmt::format("{:.0f} hours", seconds / hour);
}

} // namespace lutra
