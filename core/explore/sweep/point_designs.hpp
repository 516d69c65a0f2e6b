#pragma once

#include "core/explore/diagnosis/fit.hpp"
#include "core/explore/evaluation/evaluator.hpp"
#include "core/explore/sweep/sweep_spec.hpp"

#include <mutex>

namespace lutra {

/// Makes the design of each point of a sweep. Any thread may call it.
class PointDesigns {
public:
    /// The evaluator must have data, and both must outlive this.
    PointDesigns(const Evaluator& evaluator, const SweepSpec& spec);

    /// Throws an Error if the design cannot be built.
    Design designAt(const SweepPoints::Choice& choice, const Job& job) const;
    /// Sentences about the axes that change nothing, because no layer in their scope has the knob.
    Notices idleAxes() const;

private:
    struct Step {
        int axis = 0;
        AxisKnob knob;
    };

    const Ranges& rangesOf(const Design& design, const Job& job) const;
    void applyKnob(Design& design, const SweepAxis& axis, const std::string& value) const;
    void applyFacet(Design& design, const Step& step, const std::string& value, const Job& job) const;
    bool isHeld(const Step& step, int layer, const std::string& knob) const;
    bool reaches(const Step& step, const EffectiveSetting& setting) const;

    const Evaluator& evaluator_;
    const SweepSpec& spec_;
    /// The sweep's base, with the locks that hold.
    Design base_;
    /// The axes in the order in which they apply: the general before the particular.
    std::vector<Step> steps_;

    mutable std::mutex mutex_;
    /// By the numeric hash of what changes the lowering.
    mutable std::map<Hash, Ranges> ranges_;
};

} // namespace lutra
