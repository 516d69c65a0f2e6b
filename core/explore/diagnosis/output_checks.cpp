#include "core/explore/diagnosis/output_checks.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

/// A longer output is hardly a list of class scores.
constexpr int mostClasses = 1000;
/// Float's winner is clear if it leads by this share of its size.
constexpr double clearLead = 0.02;

bool varies(const BlockValues& block) {
    for (int element = 0; element < block.rows; ++element) {
        for (int sample = 1; sample < block.samples; ++sample) {
            if (block.at(element, sample) != block.at(element, 0)) {
                return true;
            }
        }
    }
    return false;
}

/// The largest and the second largest value of a sample.
std::pair<double, double> topTwo(const BlockValues& block, int sample) {
    double first = -std::numeric_limits<double>::infinity();
    double second = first;
    for (int element = 0; element < block.rows; ++element) {
        const double value = block.at(element, sample);
        second = std::max(second, std::min(first, value));
        first = std::max(first, value);
    }
    return {first, second};
}

std::uint64_t countTies(const BlockValues& fixed, const BlockValues& reference) {
    std::uint64_t ties = 0;
    for (int sample = 0; sample < fixed.samples; ++sample) {
        if (const auto [first, second] = topTwo(fixed, sample); first == second) {
            const auto [winner, runnerUp] = topTwo(reference, sample);
            ties += winner - runnerUp > clearLead * std::abs(winner) ? 1 : 0;
        }
    }
    return ties;
}

} // namespace

std::vector<int> softmaxRows(const Shape& shape, const std::vector<int>& axes) {
    Shape collapsed = shape;
    for (const int axis : axes.empty() && !shape.empty() ? std::vector{sizeOf(shape) - 1} : axes) {
        collapsed[axis] = 1;
    }
    return broadcastSources(collapsed, shape);
}

RowSums rowSumsOf(const PortValues& values, const std::vector<int>& rows) {
    const int samples = values.block.samples;
    std::vector<double> sums(static_cast<std::size_t>(rows.back() + 1) * samples);
    for (int element = 0; element < sizeOf(rows); ++element) {
        const double* row = values.row(element);
        for (int sample = 0; sample < samples; ++sample) {
            sums[static_cast<std::size_t>(rows[element]) * samples + sample] += row[sample];
        }
    }
    RowSums all;
    for (const double sum : sums) {
        all += {1, sum, sum, std::abs(sum - 1)};
    }
    return all;
}

RowSums& operator+=(RowSums& sums, const RowSums& other) {
    if (other.rows > 0) {
        sums.lowest = sums.rows > 0 ? std::min(sums.lowest, other.lowest) : other.lowest;
        sums.highest = sums.rows > 0 ? std::max(sums.highest, other.highest) : other.highest;
        sums.rows += other.rows;
        sums.deviations += other.deviations;
    }
    return sums;
}

OutputTrace checkOutput(const PortValues& fixed, const PortValues& reference, double threshold) {
    const bool scoresClasses = fixed.port->shape.size() == 1 && fixed.block.rows > 1 && fixed.block.rows <= mostClasses;
    return {.difference = differenceOf(fixed, reference, threshold),
            .floatVaries = varies(reference.block),
            .fixedVaries = varies(fixed.block),
            .ties = scoresClasses ? countTies(fixed.block, reference.block) : 0};
}

OutputTrace& operator+=(OutputTrace& output, const OutputTrace& other) {
    output.difference += other.difference;
    output.floatVaries = output.floatVaries || other.floatVaries;
    output.fixedVaries = output.fixedVaries || other.fixedVaries;
    output.ties += other.ties;
    return output;
}

} // namespace lutra
