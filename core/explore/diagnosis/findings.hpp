#pragma once

#include "core/model/design/design.hpp"

#include <optional>

namespace lutra {

struct Model;
struct Trace;

/// Settings of single layers that remove the cause of a finding.
struct Fix {
    struct Edit {
        std::string layer;
        std::string knob;
        Setting value;
    };
    /// Short enough for a button: "Use <13,6>".
    std::string label;
    std::vector<Edit> edits;

    Design appliedTo(Design design) const;
};

/// One cause of lost accuracy or of waste.
struct Finding {
    enum class Kind {
        Overflow,
        /// An overflow that is clamped and does no harm.
        Saturation,
        InputRange,
        CoarseType,
        WeightsClipped,
        WeightsFlushed,
        TableCoarse,
        TableShort,
        SoftmaxSum,
        ConstantOutput,
        TiedOutput,
        UnusedBits,
        /// An accumulator that keeps the sums of an adder graph from sharing adders.
        RoundedTerms,
    };
    /// A note harms nothing; a warning disturbs the outputs; a critical finding ruins them.
    enum class Severity { Note, Warning, Critical };

    Kind kind = Kind::Overflow;
    Severity severity = Severity::Note;
    /// An index into Model::layers.
    int layer = 0;
    /// Empty if no single knob is to blame.
    std::string knob;
    /// The cause and its numbers, without the layer's name.
    std::string message;
    /// The error that it causes, in the model's outputs, as a share of their RMS.
    double harm = 0;
    std::optional<Fix> fix;
};

/// "overflow", "input_range", ...
std::string_view nameOf(Finding::Kind kind);
/// "note", "warning" or "critical".
std::string_view nameOf(Finding::Severity severity);

/// A share as findings write it: "3.1%", "100%", "0.004%".
std::string percentText(double share);

/// The harm from which a finding is a warning, and critical.
inline constexpr double warningHarm = 0.02;
inline constexpr double criticalHarm = 0.1;

/// What a trace of the model shows, the most harmful first.
std::vector<Finding> diagnose(const Model& model, const Trace& trace);

} // namespace lutra
