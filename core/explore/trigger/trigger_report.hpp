#pragma once

#include "core/explore/evaluation/evaluator.hpp"

namespace lutra {

/// A threshold on one score, and what passes it.
struct TriggerCut {
    enum class Kind { Float, Design, AtFloatThreshold, BuiltIn };

    Kind kind = Kind::Float;
    /// Its threshold is minus infinity if all samples pass.
    ScoreCut passing;
    /// The threshold as the firmware holds it, if the score has a type.
    std::optional<Wide> code;
};

/// "float", "design at float's threshold", ...
std::string_view labelOf(TriggerCut::Kind kind);
/// "float", "fixed_at_float_threshold", ...
std::string_view keyOf(TriggerCut::Kind kind);

/// One class against the others, or one signal against the background.
struct SignalReport {
    /// An index into Labels::names.
    int signal = 0;
    std::string name;
    /// In the order of their kinds, so float's is first and the design's second.
    std::vector<TriggerCut> cuts;
    std::vector<RocCurve::Point> floatCurve;
    std::vector<RocCurve::Point> fixedCurve;
};

/// How a design and its float model select events at the data's working point.
struct TriggerReport {
    WorkingPoint workingPoint;
    std::size_t samples = 0;
    /// Nothing for an autoencoder whose score is not part of the design.
    std::optional<FixedType> scoreType;
    std::vector<SignalReport> signalReports;
    Notices notices;
};

/// Throws an Error unless the evaluator's data has labels of classes, or of a background and signals.
TriggerReport reportTrigger(const Evaluator& evaluator, const Design& design, const Job& job = {});
/// A sentence, if the design's built-in cut passes more background than the working point allows.
std::optional<std::string> excessOfCut(const TriggerReport& report);

} // namespace lutra
