#include "core/diagnosis/distribution.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace lutra {
namespace {

/// A double's exponent and first two mantissa bits count quarter octaves.
constexpr int binShift = 50;
constexpr int firstBin = (1023 + Distribution::leastExponent) * Distribution::binsPerOctave;
constexpr int notFinite = 2047 * Distribution::binsPerOctave;
static_assert(Distribution::binsPerOctave == 1 << (52 - binShift));

double square(double value) {
    return value * value;
}

double overflowError(double magnitude, double limit, const FixedType& type) {
    if (magnitude <= limit + type.step()) {
        return std::max(magnitude - limit, 0.0);
    }
    if (type.overflow == Overflow::Wrap) {
        return std::max(magnitude - limit, std::ldexp(1.0, type.integer));
    }
    return type.overflow == Overflow::SatZero ? magnitude : magnitude - limit;
}

} // namespace

void Distribution::add(std::span<const double> values) {
    // Zeros are frequent and unpredictable after a ReLU, so they are counted without a branch.
    std::uint64_t zeros = 0;
    std::uint64_t skipped = 0;
    double low = low_;
    double high = high_;
    for (const double value : values) {
        const std::uint64_t magnitude = std::bit_cast<std::uint64_t>(value) << 1;
        const int bin = static_cast<int>(magnitude >> (binShift + 1));
        if (bin >= notFinite) {
            ++skipped;
            continue;
        }
        zeros += magnitude == 0 ? 1 : 0;
        ++bins_[std::min(std::max(bin - firstBin, 0), binCount - 1)];
        low = std::min(low, value);
        high = std::max(high, value);
    }
    bins_[0] -= zeros;
    zeros_ += zeros;
    count_ += values.size() - skipped;
    low_ = low;
    high_ = high;
}

void Distribution::add(const BlockValues& block) {
    if (block.samples == blockSamples) {
        add(block.lanes());
        return;
    }
    for (int row = 0; row < block.rows; ++row) {
        add(block.lanes().subspan(static_cast<std::size_t>(row) * blockSamples, block.samples));
    }
}

void Distribution::merge(const Distribution& other) {
    count_ += other.count_;
    zeros_ += other.zeros_;
    low_ = std::min(low_, other.low_);
    high_ = std::max(high_, other.high_);
    for (int bin = 0; bin < binCount; ++bin) {
        bins_[bin] += other.bins_[bin];
    }
}

double Distribution::largestMagnitude() const {
    return std::max(std::abs(low()), std::abs(high()));
}

double Distribution::rms() const {
    double squares = 0;
    for (int bin = 0; bin < binCount; ++bin) {
        squares += bins_[bin] > 0 ? static_cast<double>(bins_[bin]) * square(typicalOf(bin)) : 0;
    }
    return count_ > 0 ? std::sqrt(squares / static_cast<double>(count_)) : 0;
}

double Distribution::edgeOf(int bin) {
    return std::bit_cast<double>(static_cast<std::uint64_t>(bin + firstBin) << binShift);
}

double Distribution::typicalOf(int bin) const {
    return std::min((edgeOf(bin) + edgeOf(bin + 1)) / 2, largestMagnitude());
}

std::uint64_t Distribution::inOctave(int exponent) const {
    std::uint64_t count = 0;
    for (int i = 0; exponent >= leastExponent && exponent < mostExponent && i < binsPerOctave; ++i) {
        count += bins_[(exponent - leastExponent) * binsPerOctave + i];
    }
    return count;
}

CastError expectedError(const Distribution& values, const FixedType& type) {
    if (values.count() == 0) {
        return {};
    }
    const bool truncates = type.rounding == Rounding::Trn || type.rounding == Rounding::TrnZero;
    const double noise = type.step() / std::sqrt(truncates ? 3.0 : 12.0);
    const double limit = values.high() >= -values.low() ? type.highest() : -type.lowest();
    double rounding = 0;
    double overflow = 0;
    for (int bin = 0; bin < Distribution::binCount; ++bin) {
        if (const auto count = static_cast<double>(values.inBin(bin)); count > 0) {
            const double typical = values.typicalOf(bin);
            rounding += count * square(type.rounding == Rounding::Trn ? noise : std::min(typical, noise));
            overflow += count * square(overflowError(typical, limit, type));
        }
    }
    // The bins do not know signs, and blur the ends.
    const double ends = square(overflowError(values.high(), type.highest(), type)) +
                        square(overflowError(-values.low(), -type.lowest(), type));
    const auto count = static_cast<double>(values.count());
    return {std::sqrt(rounding / count), std::sqrt(std::max(overflow, ends) / count)};
}

} // namespace lutra
