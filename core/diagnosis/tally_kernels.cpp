#include "core/diagnosis/tally_kernels.hpp"

#include "core/block/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/diagnosis/tally_kernels.cpp"
#include <hwy/foreach_target.h>

// Only after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lutra::tally::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, blockSamples> d;
constexpr std::size_t lanes = hn::MaxLanes(d);

void addGapsOnTarget(std::span<const RowPair> rows, double threshold, GapSums& sums) {
    for (std::size_t lane = 0; lane < blockSamples; lane += lanes) {
        auto beyond = LoadU(d, &sums.beyond[lane]);
        auto largest = LoadU(d, &sums.largest[lane]);
        auto squares = LoadU(d, &sums.squares[lane]);
        auto referenceSquares = LoadU(d, &sums.referenceSquares[lane]);
        for (const RowPair& row : rows) {
            const auto reference = LoadU(d, row.reference + lane);
            const auto gap = Abs(Sub(LoadU(d, row.values + lane), reference));
            beyond = Add(beyond, IfThenElseZero(Gt(gap, Set(d, threshold)), Set(d, 1)));
            largest = Max(largest, gap);
            squares = Add(squares, Mul(gap, gap));
            referenceSquares = Add(referenceSquares, Mul(reference, reference));
        }
        StoreU(beyond, d, &sums.beyond[lane]);
        StoreU(largest, d, &sums.largest[lane]);
        StoreU(squares, d, &sums.squares[lane]);
        StoreU(referenceSquares, d, &sums.referenceSquares[lane]);
    }
}

std::optional<Ends> clampOnTarget(std::span<const double> values, double least, double most, std::uint64_t* bits) {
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
        StoreU(BitCast(words, Min(Max(Abs(x), Set(d, least)), Set(d, most))), words, bits + i);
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

HWY_EXPORT(addGapsOnTarget);
HWY_EXPORT(clampOnTarget);

void addGaps(std::span<const RowPair> rows, double threshold, GapSums& sums) {
    HWY_DYNAMIC_DISPATCH(addGapsOnTarget)(rows, threshold, sums);
}

std::optional<Ends> clampMagnitudes(std::span<const double> values, double least, double most, std::uint64_t* bits) {
    return HWY_DYNAMIC_DISPATCH(clampOnTarget)(values, least, most, bits);
}

} // namespace lutra::tally
#endif
