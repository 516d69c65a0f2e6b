#pragma once

#include "core/explore/diagnosis/fit.hpp"
#include "core/explore/evaluation/evaluator.hpp"

#include <set>

namespace lutra {

/// A knob of one layer whose effective value differs between two designs.
struct Change {
    int layer = 0;
    std::string knob;
    /// Empty where the layer has no such knob under that design.
    std::optional<Setting> before;
    std::optional<Setting> after;
    /// The new value follows from other settings.
    bool automatic = false;
    /// The fit proposed it, and the design keeps the old value.
    bool declined = false;

    bool canBeDeclined() const { return before && after && !automatic; }
};

/// What going to a fitted design would do.
struct FitPreview {
    Design design;
    /// In the order of the layers.
    std::vector<Change> changes;
    /// How far the outputs are from float, as a share of their RMS, on the first samples.
    double errorBefore = 0;
    double errorAfter = 0;
    /// The top finding of the fitted design, if it is alarming.
    std::string warning;
};

/// A fit as it is offered to the user.
struct FitProposal {
    std::shared_ptr<const Ranges> ranges;
    FitPreview preview;
    /// A sentence on the locked settings that it leaves alone, if there are any.
    std::string locksLeft;
    /// These three are there only if it has been scored.
    const Metric* metric = nullptr;
    Evaluation before;
    Evaluation after;
};

/// The knobs in `declined` keep the values that they have in `before`.
FitPreview previewFit(const Model& model, const Design& before, Design fitted, std::vector<Array> inputs,
                      const Job& job = {}, const std::set<TypeKey>& declined = {});

} // namespace lutra
