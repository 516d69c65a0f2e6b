#include "core/explore/diagnosis/distribution.hpp"

#include "core/explore/diagnosis/tally_kernels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

namespace lutra {
namespace {

/// A double's exponent and first two mantissa bits count quarter octaves.
constexpr int binShift = 50;
constexpr int firstBin = (1023 + Distribution::leastExponent) * Distribution::binsPerOctave;
static_assert(Distribution::binsPerOctave == 1 << (52 - binShift));

/// Values are binned this many at a time.
constexpr std::size_t chunkSize = 512;
/// Neighbours often share a bin, as zeros do after a ReLU. Counted apart, none waits for the one before.
constexpr std::size_t counters = 4;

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
    const double least = edgeOf(0);
    const double most = edgeOf(binCount - 1);
    const auto takeEnds = [&](const tally::Ends& ends, std::size_t count) {
        low_ = std::min(low_, ends.low);
        high_ = std::max(high_, ends.high);
        zeros_ += ends.zeros;
        bins_[0] -= ends.zeros;
        count_ += count;
    };
    const auto addOneByOne = [&](std::span<const double> some) {
        for (const double value : some) {
            if (std::isfinite(value)) {
                ++bins_[(std::bit_cast<std::uint64_t>(std::clamp(std::abs(value), least, most)) >> binShift) -
                        firstBin];
                takeEnds({value, value, value == 0 ? 1U : 0U}, 1);
            }
        }
    };
    addOneByOne(values.last(values.size() % chunkSize));
    if (values.size() < chunkSize) {
        return;
    }
    std::array<std::array<std::uint64_t, binCount>, counters> counts{};
    std::array<std::uint64_t, chunkSize> quarters;
    for (; values.size() >= chunkSize; values = values.subspan(chunkSize)) {
        const auto ends = tally::findQuarterOctaves(values.first(chunkSize), least, most, quarters.data());
        if (!ends) {
            addOneByOne(values.first(chunkSize));
            continue;
        }
        takeEnds(*ends, chunkSize);
        for (std::size_t i = 0; i < chunkSize; i += counters) {
#pragma GCC unroll 4
            for (std::size_t counter = 0; counter < counters; ++counter) {
                ++counts[counter][quarters[i + counter] - firstBin];
            }
        }
    }
    for (const auto& counter : counts) {
        std::ranges::transform(bins_, counter, bins_.begin(), std::plus());
    }
}

void Distribution::add(const BlockValues& block) {
    if (block.samples == block.width) {
        add(block.lanes());
        return;
    }
    for (int row = 0; row < block.rows; ++row) {
        add(block.lanes().subspan(static_cast<std::size_t>(row) * block.width, block.samples));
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
