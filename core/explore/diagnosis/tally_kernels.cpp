#include "core/explore/diagnosis/tally_kernels.hpp"

#include "core/run/block/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/explore/diagnosis/tally_kernels.cpp"
#include <hwy/foreach_target.h>

// Only after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lutra::tally::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, blockSamples> d;
constexpr std::size_t lanes = hn::MaxLanes(d);
constexpr std::size_t rowLanes = HWY_TARGET == HWY_SCALAR ? 1 : blockSamples;

template <int Count>
HWY_INLINE void addRows(const Rows& values, const Rows& reference, int first, double threshold, GapSums& sums) {
    const double* got[Count];
    const double* wanted[Count];
    for (int row = 0; row < Count; ++row) {
        got[row] = values.at(first + row);
        wanted[row] = reference.at(first + row);
    }
    for (std::size_t lane = 0; lane < rowLanes; lane += lanes) {
        auto beyond = LoadU(d, &sums.beyond[lane]);
        auto largest = LoadU(d, &sums.largest[lane]);
        auto squares = LoadU(d, &sums.squares[lane]);
        auto referenceSquares = LoadU(d, &sums.referenceSquares[lane]);
#pragma GCC unroll 2
        for (int row = 0; row < Count; ++row) {
            const auto exact = LoadU(d, wanted[row] + lane);
            const auto gap = Abs(Sub(LoadU(d, got[row] + lane), exact));
            beyond = Add(beyond, IfThenElseZero(Gt(gap, Set(d, threshold)), Set(d, 1)));
            largest = Max(largest, gap);
            squares = Add(squares, Mul(gap, gap));
            referenceSquares = Add(referenceSquares, Mul(exact, exact));
        }
        StoreU(beyond, d, &sums.beyond[lane]);
        StoreU(largest, d, &sums.largest[lane]);
        StoreU(squares, d, &sums.squares[lane]);
        StoreU(referenceSquares, d, &sums.referenceSquares[lane]);
    }
}

GapSums sumGapsOnTarget(const Rows& values, const Rows& reference, int rows, double threshold) {
    // More rows at a time would hide from the prefetcher that memory is read in order.
    alignas(64) GapSums sums;
    int row = 0;
    for (; row + 2 <= rows; row += 2) {
        addRows<2>(values, reference, row, threshold, sums);
    }
    if (row < rows) {
        addRows<1>(values, reference, row, threshold, sums);
    }
    return sums;
}

std::optional<Ends> findOnTarget(std::span<const double> values, double least, double most, std::uint64_t* bins) {
    const hn::RebindToUnsigned<decltype(d)> words;
    auto low = LoadU(d, values.data());
    auto high = low;
    auto zeros = Zero(words);
    // Zero times a number that is not finite is NaN, whose bits stay set.
    auto poison = Zero(d);
    for (std::size_t i = 0; i < values.size(); i += lanes) {
        const auto x = LoadU(d, &values[i]);
        low = Min(low, x);
        high = Max(high, x);
        zeros = Sub(zeros, BitCast(words, VecFromMask(d, Eq(x, Zero(d)))));
        poison = Or(poison, Mul(x, Zero(d)));
        const auto magnitude = Min(Max(Abs(x), Set(d, least)), Set(d, most));
        StoreU(hn::ShiftRight<50>(BitCast(words, magnitude)), words, bins + i);
    }
    if (!AllTrue(d, Eq(poison, Zero(d)))) {
        return std::nullopt;
    }
    return Ends{GetLane(MinOfLanes(d, low)), GetLane(MaxOfLanes(d, high)), GetLane(SumOfLanes(words, zeros))};
}

} // namespace lutra::tally::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lutra::tally {

HWY_EXPORT(sumGapsOnTarget);
HWY_EXPORT(findOnTarget);

GapSums sumGaps(const Rows& values, const Rows& reference, int rows, double threshold) {
    return LUTRA_FOR_LANES(values.width, sumGapsOnTarget)(values, reference, rows, threshold);
}

std::optional<Ends> findQuarterOctaves(std::span<const double> values, double least, double most, std::uint64_t* bins) {
    return HWY_DYNAMIC_DISPATCH(findOnTarget)(values, least, most, bins);
}

} // namespace lutra::tally
#endif
