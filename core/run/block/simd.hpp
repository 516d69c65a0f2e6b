#pragma once

// Include this before any Highway header. Each target is compiled separately, so those that add little are left out,
// as are those whose vectors have no fixed size.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

// The scalar target runs the blocks that have a single lane, so every build has it.
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_BROKEN_EMU128 1

/// An exported function of the target that runs blocks of this many lanes.
#define LUTRA_FOR_LANES(lanes, function) ((lanes) == 1 ? N_SCALAR::function : HWY_DYNAMIC_DISPATCH(function))

#include <string>
#include <vector>

namespace lutra {

/// The instruction sets for which there are kernels and which this processor offers, best first. The best is used.
std::vector<std::string> simdTargets();

/// For tests and benchmarks: work that is prepared during its life uses one of simdTargets(). Not thread-safe.
class ScopedSimdTarget {
public:
    explicit ScopedSimdTarget(const std::string& name);
    ScopedSimdTarget(const ScopedSimdTarget&) = delete;
    ScopedSimdTarget& operator=(const ScopedSimdTarget&) = delete;
    ~ScopedSimdTarget();
};

} // namespace lutra
