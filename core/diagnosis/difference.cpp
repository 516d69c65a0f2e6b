#include "core/diagnosis/difference.hpp"

#include "core/program/program.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

/// One sum a sample, so that the compiler may work on several at once without reordering any.
struct LaneSums {
    using Lanes = std::array<double, blockSamples>;
    Lanes beyond{};
    Lanes largest{};
    Lanes squares{};
    Lanes referenceSquares{};

    void add(const double* __restrict values, const double* __restrict reference, double threshold) {
        for (int lane = 0; lane < blockSamples; ++lane) {
            const double gap = std::abs(values[lane] - reference[lane]);
            const double over = gap > threshold ? 1.0 : 0.0;
            const double before = largest[lane];
            beyond[lane] += over;
            largest[lane] = gap > before ? gap : before;
            squares[lane] += gap * gap;
            referenceSquares[lane] += reference[lane] * reference[lane];
        }
    }
};

} // namespace

double Difference::rms() const {
    return count > 0 ? std::sqrt(squares / static_cast<double>(count)) : 0;
}

double Difference::relative() const {
    if (referenceSquares == 0) {
        return squares > 0 ? 1 : 0;
    }
    return std::sqrt(squares / referenceSquares);
}

double Difference::beyondShare() const {
    return count > 0 ? static_cast<double>(beyond) / static_cast<double>(count) : 0;
}

Difference& Difference::operator+=(const Difference& other) {
    count += other.count;
    beyond += other.beyond;
    largest = std::max(largest, other.largest);
    squares += other.squares;
    referenceSquares += other.referenceSquares;
    return *this;
}

const double* PortValues::row(int element) const {
    return block.data + static_cast<std::size_t>(port != nullptr ? port->positionOf(element) : element) * blockSamples;
}

Difference differenceOf(const PortValues& values, const PortValues& reference, double threshold) {
    LaneSums sums;
    for (int element = 0; element < values.block.rows; ++element) {
        sums.add(values.row(element), reference.row(element), threshold);
    }
    Difference difference;
    for (int lane = 0; lane < values.block.samples; ++lane) {
        if (std::isfinite(sums.squares[lane] + sums.referenceSquares[lane])) {
            difference += {static_cast<std::uint64_t>(values.block.rows), static_cast<std::uint64_t>(sums.beyond[lane]),
                           sums.largest[lane], sums.squares[lane], sums.referenceSquares[lane]};
        }
    }
    return difference;
}

} // namespace lutra
