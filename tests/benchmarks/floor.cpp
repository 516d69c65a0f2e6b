#include "tests/benchmarks/floor.hpp"

#include "core/run/block/simd.hpp"

#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tests/benchmarks/floor.cpp"
#include <hwy/foreach_target.h>

// Only after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lutra::benchmarks::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Sums `multiply(x, weight)` over a panel of rows, again and again.
template <typename Tag, typename Multiply>
HWY_INLINE int sumOverPanel(Tag sumTag, std::int64_t count, const Multiply& multiply) {
    const hn::ScalableTag<std::int16_t> d;
    constexpr int lanes = static_cast<int>(hn::MaxLanes(d));
    constexpr int vectors = 4;
    constexpr int rows = 64;
    HWY_ALIGN std::int16_t panel[rows * vectors * lanes];
    std::iota(std::begin(panel), std::end(panel), static_cast<std::int16_t>(count));
    hn::Vec<Tag> sums[vectors] = {Zero(sumTag), Zero(sumTag), Zero(sumTag), Zero(sumTag)};
    for (std::int64_t round = 0; round < count / (rows * vectors * lanes); ++round) {
        const auto weight = Set(d, static_cast<std::int16_t>(round));
        for (int row = 0; row < rows; ++row) {
#pragma GCC unroll 4
            for (int i = 0; i < vectors; ++i) {
                sums[i] = Add(sums[i], multiply(Load(d, panel + (row * vectors + i) * lanes), weight));
            }
        }
    }
    HWY_ALIGN hn::TFromD<Tag> total[lanes]{};
    Store(Add(Add(sums[0], sums[1]), Add(sums[2], sums[3])), sumTag, total);
    return std::accumulate(std::begin(total), std::end(total), 0, [](int a, int b) { return a ^ b; });
}

/// Enough independent sums to keep two pipelines busy.
int multiplyFloats(std::int64_t count) {
    const hn::ScalableTag<float> d;
    constexpr int vectors = 10;
    const auto factor = Set(d, 1 / static_cast<float>(count));
    hn::Vec<decltype(d)> sums[vectors];
    for (int i = 0; i < vectors; ++i) {
        sums[i] = Set(d, static_cast<float>(i));
    }
    for (std::int64_t round = 0; round < count / static_cast<std::int64_t>(vectors * Lanes(d)); ++round) {
#pragma GCC unroll 10
        for (auto& sum : sums) {
            sum = MulAdd(sum, factor, factor);
        }
    }
    auto total = Zero(d);
#pragma GCC unroll 10
    for (const auto& sum : sums) {
        total = Add(total, sum);
    }
    return static_cast<int>(GetLane(total));
}

int multiplyOnTarget(Products products, std::int64_t count) {
    if (products == Products::Float) {
        return multiplyFloats(count);
    }
    const hn::ScalableTag<std::int16_t> d;
    using V = hn::Vec<decltype(d)>;
    if (products == Products::Truncated) {
        return sumOverPanel(d, count, [&](V x, V weight) HWY_ATTR {
            const hn::RebindToUnsigned<decltype(d)> bits;
            return Or(BitCast(d, hn::ShiftRight<10>(BitCast(bits, Mul(x, weight)))),
                      hn::ShiftLeft<6>(MulHigh(x, weight)));
        });
    }
    const hn::ScalableTag<std::int32_t> wide;
    return sumOverPanel(wide, count, [&](V x, V weight) HWY_ATTR {
        auto second = Zero(wide);
        const auto first = ReorderWidenMulAccumulate(wide, x, weight, Zero(wide), second);
        return Add(first, second);
    });
}

} // namespace lutra::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lutra::benchmarks {

HWY_EXPORT(multiplyOnTarget);

int multiplyBare(Products products, std::int64_t count) {
    return HWY_DYNAMIC_DISPATCH(multiplyOnTarget)(products, count);
}

} // namespace lutra::benchmarks
#endif
