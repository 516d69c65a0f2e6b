#include "core/explore/diagnosis/difference.hpp"

#include "core/compile/program/program.hpp"
#include "core/explore/diagnosis/tally_kernels.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {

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
    return block.data + static_cast<std::size_t>(port != nullptr ? port->positionOf(element) : element) * block.width;
}

Difference differenceOf(const PortValues& values, const PortValues& reference, double threshold) {
    const auto rowsOf = [](const PortValues& some) {
        const bool isOrdered = some.port == nullptr || some.port->order.empty();
        return tally::Rows{some.block.data, isOrdered ? nullptr : some.port->order.data(), some.block.width};
    };
    const tally::GapSums sums = tally::sumGaps(rowsOf(values), rowsOf(reference), values.block.rows, threshold);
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
