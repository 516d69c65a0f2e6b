#pragma once

#include "core/base/number/fixed_type.hpp"
#include "core/run/block/block.hpp"

#include <array>
#include <cstdint>
#include <limits>
#include <span>

namespace lutra {

/// What a stream of numbers looked like, in constant memory: its ends, and its magnitudes on a log2 scale.
class Distribution {
public:
    /// Magnitudes beyond these powers of two are counted in the first or the last bin.
    static constexpr int leastExponent = -48;
    static constexpr int mostExponent = 48;
    static constexpr int binsPerOctave = 4;
    static constexpr int binCount = (mostExponent - leastExponent) * binsPerOctave;

    /// Values that are not finite are left out.
    void add(std::span<const double> values);
    void add(const BlockValues& block);
    void merge(const Distribution& other);

    std::uint64_t count() const { return count_; }
    std::uint64_t zeros() const { return zeros_; }
    /// Both are 0 while nothing has been added.
    double low() const { return count_ > 0 ? low_ : 0; }
    double high() const { return count_ > 0 ? high_ : 0; }
    double largestMagnitude() const;
    /// Judged from the bins, so good to a few per cent.
    double rms() const;

    /// The number of values other than zero whose magnitude is from edgeOf(bin) up to edgeOf(bin + 1).
    std::uint64_t inBin(int bin) const { return bins_[bin]; }
    static double edgeOf(int bin);
    /// The magnitude that stands for a bin's values.
    double typicalOf(int bin) const;
    /// The number of values whose magnitude is from 2^exponent up to twice that.
    std::uint64_t inOctave(int exponent) const;

private:
    std::uint64_t count_ = 0;
    std::uint64_t zeros_ = 0;
    double low_ = std::numeric_limits<double>::infinity();
    double high_ = -std::numeric_limits<double>::infinity();
    std::array<std::uint64_t, binCount> bins_{};
};

/// The RMS error to expect if values are cast to a type, by cause.
struct CastError {
    double rounding = 0;
    double overflow = 0;
};

CastError expectedError(const Distribution& values, const FixedType& type);

} // namespace lutra
