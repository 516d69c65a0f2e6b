#pragma once

namespace lutra {

/// A framework's 16-bit arithmetic depends on its kernels and device, so there is no one answer to match.
inline constexpr const char* halfPrecisionNotice =
    "The model computes in 16-bit floats. Lutra takes its weights as they are stored and computes in 32 bits, so its "
    "float answers may differ from the framework's in the third digit.";

} // namespace lutra
