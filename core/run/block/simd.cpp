#include "core/run/block/simd.hpp"

#include "core/base/error.hpp"

#include <hwy/targets.h>

namespace lutra {

std::vector<std::string> simdTargets() {
    std::vector<std::string> names;
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        names.emplace_back(hwy::TargetName(target));
    }
    return names;
}

ScopedSimdTarget::ScopedSimdTarget(const std::string& name) {
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        if (name == hwy::TargetName(target)) {
            hwy::SetSupportedTargetsForTest(target);
            return;
        }
    }
    fail("this processor does not offer the SIMD target {}", name);
}

ScopedSimdTarget::~ScopedSimdTarget() {
    hwy::SetSupportedTargetsForTest(0);
}

} // namespace lutra
