#pragma once

// Include this before any Highway header. Each target is compiled separately, so those that add little are left out,
// as are those whose vectors have no fixed size.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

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
