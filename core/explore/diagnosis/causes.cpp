#include "core/explore/diagnosis/causes.hpp"

#include "core/explore/diagnosis/fixes.hpp"
#include "core/model/model.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

using Kind = Finding::Kind;
using Severity = Finding::Severity;

/// Rounding is everywhere; below this harm it is not worth a note.
constexpr double notableHarm = 0.005;
/// From this share of weights that become zero, that is the thing to say.
constexpr double notableFlushed = 0.2;

/// The share of a table's error that its lookups of one kind make, against the size of its results.
double tableError(const TableTrace& table, const Difference& part) {
    const double signal = table.within.referenceSquares + table.outside.referenceSquares;
    return signal > 0 ? std::sqrt(part.squares / signal) : 0;
}

std::string_view verbOf(Overflow overflow) {
    return overflow == Overflow::Wrap ? "wrap" : overflow == Overflow::SatZero ? "overflow to zero" : "saturate";
}

class LayerCauses {
public:
    LayerCauses(const Model& model, const Trace& trace, int layer) : model_(model), trace_(trace), layer_(layer) {
        double squares = 0;
        for (const TypeTrace& type : trace.typesOf(layer)) {
            const EffectiveSetting* setting = settingOf(type);
            if (setting != nullptr && setting->origin != Origin::Trained && !holdsEntries(type)) {
                types_.push_back(&type);
                squares += std::pow(type.error.rounding, 2) + std::pow(type.error.overflow, 2) +
                           std::pow(type.pruningError, 2);
            }
        }
        for (const TableTrace& table : trace.tablesOf(layer)) {
            squares += std::pow(tableError(table, table.within), 2) + std::pow(tableError(table, table.outside), 2);
        }
        // What a layer does to values that are wrong already is likely a symptom, and so counts for less.
        const LayerTrace& traced = trace.layers[layer];
        const double harm = traced.harm > 0 ? traced.harm * traced.harm / (traced.harm + traced.inheritedHarm) : 0;
        harmPerError_ = squares > 0 ? std::min(harm, 1.0) / std::sqrt(squares) : 0;
    }

    std::vector<Finding> findings() {
        for (const TypeTrace* type : types_) {
            if (type->listed.elements.empty()) {
                checkRange(*type);
                checkResolution(*type);
            } else if (!trace_.isLearnt(*type)) {
                checkListedRanges(*type);
                checkListedResolution(*type);
            }
        }
        for (const TableTrace& table : trace_.tablesOf(layer_)) {
            checkTable(table);
        }
        return std::move(findings_);
    }

private:
    const EffectiveSetting* settingOf(const TypeTrace& type) const {
        return trace_.plan->findSetting(type.key.layer, type.key.knob);
    }
    bool holdsWeights(const TypeTrace& type) const { return knobOf(type.key.knob).holds == Knob::Holds::Weights; }
    /// A table is judged by its lookups, since many of its entries are never read.
    bool holdsEntries(const TypeTrace& type) const {
        return trace_.plan->program.isConstant(type.value) && !holdsWeights(type);
    }
    bool isInput(const TypeTrace& type) const {
        return std::ranges::count(trace_.plan->program.inputs, type.value, &Port::value) > 0;
    }
    std::string subjectOf(const TypeTrace& type) const { return isInput(type) ? "Input" : knobLabel(type.key.knob); }

    Finding& add(Kind kind, const std::string& knob, double harm, std::string message, std::optional<Fix> fix) {
        return findings_.emplace_back(
            Finding{kind, severityOf(harm), layer_, knob, std::move(message), harm, std::move(fix)});
    }

    void checkRange(const TypeTrace& type) {
        const double harm = harmPerError_ * type.error.overflow;
        const bool harmless = harm < warningHarm && type.type.overflow != Overflow::Wrap;
        // An automatic type saturates only on purpose, and a 1 that becomes 0.9999 is merely rounded.
        const double excess =
            std::max(type.counts.highest - type.type.highest(), type.type.lowest() - type.counts.lowest);
        if (type.counts.overflowed == 0 ||
            (harmless && (settingOf(type)->automatic || excess <= 2 * type.type.step()))) {
            return;
        }
        Kind kind = harmless ? Kind::Saturation : Kind::Overflow;
        kind = holdsWeights(type) ? Kind::WeightsClipped : isInput(type) && !harmless ? Kind::InputRange : kind;
        std::string message = fmt::format(
            "{}: {} of the values {}. They span {:.4g} to {:.4g}, and {} holds {:.4g} to {:.4g}.", subjectOf(type),
            percentText(type.overflowShare()), verbOf(type.type.overflow), type.counts.lowest, type.counts.highest,
            toShortString(type.type), type.type.lowest(), type.type.highest());
        if (kind == Kind::InputRange) {
            message += " Check that the data is scaled as it was in training.";
        }
        Finding& finding = add(kind, type.key.knob, harm, std::move(message), rangeFix(model_, trace_, type));
        // However rare, a wrap turns a value into an unrelated one.
        finding.severity = std::max(finding.severity, harmless ? Severity::Note : Severity::Warning);
    }

    void checkResolution(const TypeTrace& type) {
        const double harm = harmPerError_ * type.error.rounding;
        if (harm < notableHarm || (settingOf(type)->automatic && !holdsWeights(type))) {
            return;
        }
        const bool flushed = holdsWeights(type) && type.vanishedShare() >= notableFlushed;
        std::string message =
            fmt::format("{}: the step of {} is {:.3g}, too coarse for values of typical size {:.3g}.", subjectOf(type),
                        toShortString(type.type), type.type.step(), type.values.rms());
        if (type.vanishedShare() >= 0.01) {
            message += fmt::format(" {} of them become zero.", percentText(type.vanishedShare()));
        }
        add(flushed ? Kind::WeightsFlushed : Kind::CoarseType, type.key.knob, harm, std::move(message),
            resolutionFix(model_, type, harm));
    }

    void checkListedRanges(const TypeTrace& type) {
        const std::vector<ElementTrace>& elements = type.listed.elements;
        const auto wraps = [](const ElementTrace& element) {
            return element.overflowed > 0 && element.type.overflow == Overflow::Wrap;
        };
        const auto worst = std::ranges::max_element(
            elements, {}, [&](const ElementTrace& element) { return std::pair(wraps(element), element.overflow); });
        const double harm = harmPerError_ * type.error.overflow;
        const bool harmless = harm < warningHarm && !wraps(*worst);
        const double excess = std::max(worst->high - worst->type.highest(), worst->type.lowest() - worst->low);
        if (type.counts.overflowed == 0 || (harmless && excess <= 2 * worst->type.step())) {
            return;
        }
        const Kind kind = holdsWeights(type) ? Kind::WeightsClipped : harmless ? Kind::Saturation : Kind::Overflow;
        Finding& finding = add(
            kind, type.key.knob, harm,
            fmt::format("{}: {} of the values overflow their own types. Those of element {} {}: they span {:.4g} to "
                        "{:.4g}, and {} holds {:.4g} to {:.4g}.",
                        subjectOf(type), percentText(type.overflowShare()), worst - elements.begin(),
                        verbOf(worst->type.overflow), worst->low, worst->high, toShortString(worst->type),
                        worst->type.lowest(), worst->type.highest()),
            listRangeFix(model_, trace_, type));
        finding.severity = std::max(finding.severity, harmless ? Severity::Note : Severity::Warning);
    }

    void checkListedResolution(const TypeTrace& type) {
        const double harm = harmPerError_ * type.error.rounding;
        if (harm < notableHarm) {
            return;
        }
        const auto worst = std::ranges::max_element(type.listed.elements, {}, &ElementTrace::rounding);
        add(Kind::CoarseType, type.key.knob, harm,
            fmt::format(
                "{}: the steps are too coarse, above all at element {}, where {} has a step of {:.3g} for values "
                "from {:.4g} to {:.4g}.",
                subjectOf(type), worst - type.listed.elements.begin(), toShortString(worst->type), worst->type.step(),
                worst->low, worst->high),
            listResolutionFix(model_, trace_, type, harm));
    }

    void checkTable(const TableTrace& table) {
        if (const double harm = harmPerError_ * tableError(table, table.outside); harm >= notableHarm) {
            add(Kind::TableShort, table.knob, harm,
                fmt::format("The {} table is too short: {} of its inputs, which span {:.4g} to {:.4g}, lie beyond it "
                            "and are off by up to {:.3g}.",
                            nameOf(table.function), percentText(table.beyondShare()), table.inputs.low(),
                            table.inputs.high(), table.outside.largest),
                tableFix(model_, trace_, table, false, harm));
        }
        if (const double harm = harmPerError_ * tableError(table, table.within); harm >= notableHarm) {
            add(Kind::TableCoarse, table.knob, harm,
                fmt::format("The {} table is too coarse: its {} entries are off by up to {:.3g} for inputs from {:.4g} "
                            "to {:.4g}.",
                            nameOf(table.function), table.size, table.within.largest, table.inputs.low(),
                            table.inputs.high()),
                tableFix(model_, trace_, table, true, harm));
        }
    }

    const Model& model_;
    const Trace& trace_;
    int layer_;
    std::vector<const TypeTrace*> types_;
    double harmPerError_ = 0;
    std::vector<Finding> findings_;
};

} // namespace

std::vector<Finding> causesIn(const Model& model, const Trace& trace, int layer) {
    return LayerCauses(model, trace, layer).findings();
}

Severity severityOf(double harm) {
    return harm >= criticalHarm ? Severity::Critical : harm >= warningHarm ? Severity::Warning : Severity::Note;
}

} // namespace lutra
