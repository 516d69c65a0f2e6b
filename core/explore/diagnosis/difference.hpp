#pragma once

#include "core/run/block/block.hpp"

#include <cstdint>
#include <limits>

namespace lutra {

struct Port;

/// How far one stream of numbers lies from its reference.
struct Difference {
    std::uint64_t count = 0;
    /// The values that are off by more than the threshold.
    std::uint64_t beyond = 0;
    double largest = 0;
    double squares = 0;
    double referenceSquares = 0;

    double rms() const;
    /// The RMS difference as a share of the reference's RMS; 1 if only the reference is zero throughout.
    double relative() const;
    double beyondShare() const;
    Difference& operator+=(const Difference& other);
};

/// One block of a value, read in the model file's layout if there is a port.
struct PortValues {
    BlockValues block;
    const Port* port = nullptr;

    /// The samples of one element.
    const double* row(int element) const;
};

/// A sample in which the reference is not finite is left out.
Difference differenceOf(const PortValues& values, const PortValues& reference,
                        double threshold = std::numeric_limits<double>::infinity());

} // namespace lutra
