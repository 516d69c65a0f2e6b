#pragma once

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

    void add(std::span<const double> values);
    void merge(const Distribution& other);

    std::uint64_t count() const { return count_; }
    std::uint64_t zeros() const { return zeros_; }
    /// Both are 0 while nothing has been added.
    double low() const { return count_ > 0 ? low_ : 0; }
    double high() const { return count_ > 0 ? high_ : 0; }
    double largestMagnitude() const;
    double rms() const;

    /// The number of values other than zero whose magnitude is from edgeOf(bin) up to edgeOf(bin + 1).
    std::uint64_t inBin(int bin) const { return bins_[bin]; }
    static double edgeOf(int bin);
    /// The number of values whose magnitude is from 2^exponent up to twice that.
    std::uint64_t inOctave(int exponent) const;

private:
    std::uint64_t count_ = 0;
    std::uint64_t zeros_ = 0;
    double low_ = std::numeric_limits<double>::infinity();
    double high_ = -std::numeric_limits<double>::infinity();
    double squares_ = 0;
    std::array<std::uint64_t, binCount> bins_{};
};

} // namespace lutra
