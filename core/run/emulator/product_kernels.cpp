#include "core/run/emulator/product_kernels.hpp"

#include "core/run/block/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/run/emulator/product_kernels.cpp"
#include <hwy/foreach_target.h>

// Only after foreach_target.h.
#include "core/run/emulator/rounding-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lutra::HWY_NAMESPACE {
namespace {

using std::int16_t;
using std::int32_t;
using std::int64_t;
using Term = FilterBank::Term;

/// One row in registers.
template <typename T>
struct RowSum {
    using V = typename Row<T>::Vector;
    V vectors[Row<T>::vectors];

    explicit HWY_INLINE RowSum(Wide start) {
#pragma GCC unroll 8
        for (V& vector : vectors) {
            vector = broadcast<T>(start);
        }
    }

    HWY_INLINE V at(int lane) const { return vectors[lane / Row<T>::lanes]; }

    /// Adds `term(lane)` to the vector that starts at each lane.
    template <typename Function>
    HWY_INLINE void add(const Function& term) {
#pragma GCC unroll 8
        for (int i = 0; i < Row<T>::vectors; ++i) {
            vectors[i] = Add(vectors[i], term(i * Row<T>::lanes));
        }
    }

    HWY_INLINE void store(T* row, int spoiltBits = 0) const {
#pragma GCC unroll 8
        for (int i = 0; i < Row<T>::vectors; ++i) {
            const V sum =
                spoiltBits == 0 ? vectors[i] : ShiftRightSame(ShiftLeftSame(vectors[i], spoiltBits), spoiltBits);
            Store(sum, typename Row<T>::Tag(), row + i * Row<T>::lanes);
        }
    }
};

template <typename T>
HWY_INLINE const T* rowOrZeros(const void* input, int row) {
    alignas(Workspace::alignment) static constexpr T zeros[rowLanes]{};
    return row < 0 ? zeros : rowAt(static_cast<const T*>(input), row);
}

HWY_INLINE std::span<const Term> termsOf(const FilterBank& bank, std::size_t run) {
    return {bank.terms.data() + bank.runs[run].firstTerm, bank.terms.data() + bank.runs[run].endTerm};
}

HWY_INLINE std::uint32_t placeOf(const Term& term) {
    return term.panelLane / (blockSamples / rowLanes);
}

template <bool Unsigned>
void gatherPairs(const void* input, const int* rows, int depth, void* panel) {
    const Row<int32_t>::Tag d;
    auto* out = static_cast<int32_t*>(panel);
    for (int k = 0; k < depth; k += 2, out += rowLanes) {
        const auto* even = rowOrZeros<int32_t>(input, rows[k]);
        const auto* odd = rowOrZeros<int32_t>(input, k + 1 < depth ? rows[k + 1] : -1);
#pragma GCC unroll 4
        for (int lane = 0; lane < rowLanes; lane += Row<int32_t>::lanes) {
            const auto pair = Or(And(Load(d, even + lane), Set(d, 0xffff)), hn::ShiftLeft<16>(Load(d, odd + lane)));
            Store(Unsigned ? Xor(pair, broadcast<int32_t>(0x80008000)) : pair, d, out + lane);
        }
    }
}

/// The product of the low halves of two lanes plus that of their high halves.
HWY_INLINE Row<int32_t>::Vector multiplyPairs(Row<int32_t>::Vector a, Row<int32_t>::Vector b) {
#if HWY_TARGET == HWY_SCALAR
    const auto low = [](Row<int32_t>::Vector pair) { return hn::ShiftRight<16>(hn::ShiftLeft<16>(pair)); };
    return Add(Mul(low(a), low(b)), Mul(hn::ShiftRight<16>(a), hn::ShiftRight<16>(b)));
#else
    const Row<int32_t>::Tag d;
    const hn::RepartitionToNarrow<Row<int32_t>::Tag> halves;
    auto second = Zero(d);
    const auto first = ReorderWidenMulAccumulate(d, BitCast(halves, a), BitCast(halves, b), Zero(d), second);
    return RearrangeToOddPlusEven(first, second);
#endif
}

template <typename T>
HWY_INLINE void addRun(RowSum<T>& total, const RowSum<int32_t>& run, int shift) {
    if constexpr (std::is_same_v<T, int32_t>) {
        total.add([&](int lane) HWY_ATTR { return ShiftLeftSame(run.at(lane), shift); });
    } else {
        const typename Row<T>::Tag d;
        const hn::RebindToUnsigned<decltype(d)> wide;
        const hn::Rebind<std::uint32_t, decltype(d)> narrow;
        HWY_ALIGN int32_t row[rowLanes];
        run.store(row);
        total.add([&](int lane) HWY_ATTR {
            const auto part = Load(narrow, reinterpret_cast<const std::uint32_t*>(row) + lane);
            return BitCast(d, ShiftLeftSame(PromoteTo(wide, part), shift));
        });
    }
}

HWY_INLINE RowSum<int32_t> sumRunOfPairs(const FilterBank& bank, std::size_t run, const void* panel) {
    const Row<int32_t>::Tag d;
    RowSum<int32_t> sum(bank.runs[run].start);
#pragma GCC unroll 2
    for (const Term& term : termsOf(bank, run)) {
        const int32_t* row = static_cast<const int32_t*>(panel) + placeOf(term);
        const auto weights = Set(d, term.weight);
        sum.add([&](int lane) HWY_ATTR { return multiplyPairs(Load(d, row + lane), weights); });
    }
    return sum;
}

template <typename T>
void sumPairs(const FilterBank& bank, int firstFilter, int filters, const void* panel, const Wide* starts, void* out) {
    for (int i = 0; i < filters; ++i) {
        RowSum<T> total(starts[i]);
        for (std::size_t run = bank.firstRuns[firstFilter + i]; run < bank.firstRuns[firstFilter + i + 1]; ++run) {
            addRun(total, sumRunOfPairs(bank, run, panel), bank.runs[run].shift);
        }
        total.store(rowAt(static_cast<T*>(out), i));
    }
}

HWY_INLINE Row<int32_t>::Vector shiftRightUnsigned(Row<int32_t>::Vector x, int bits) {
    return BitCast(Row<int32_t>::Tag(), ShiftRightSame(BitCast(Row<std::uint32_t>::Tag(), x), bits));
}

/// The bits above and below the cut are summed apart, and what the lower ones carry is added at the end.
void sumPairsCoarsely(const FilterBank& bank, int firstFilter, int filters, const void* panel, const Wide* starts,
                      void* out) {
    const int cut = bank.cutBits;
    const int32_t lowBits = (1 << cut) - 1;
    for (int i = 0; i < filters; ++i) {
        RowSum<int32_t> high(static_cast<int64_t>(starts[i]) >> cut);
        RowSum<int32_t> low(starts[i] & lowBits);
        for (std::size_t run = bank.firstRuns[firstFilter + i]; run < bank.firstRuns[firstFilter + i + 1]; ++run) {
            const RowSum<int32_t> sum = sumRunOfPairs(bank, run, panel);
            const int shift = bank.runs[run].shift;
            if (shift >= cut) {
                addRun(high, sum, shift - cut);
            } else {
                high.add([&](int lane) HWY_ATTR { return shiftRightUnsigned(sum.at(lane), cut - shift); });
                low.add([&](int lane)
                            HWY_ATTR { return And(ShiftLeftSame(sum.at(lane), shift), broadcast<int32_t>(lowBits)); });
            }
        }
        high.add([&](int lane) HWY_ATTR { return shiftRightUnsigned(low.at(lane), cut); });
        high.store(rowAt(static_cast<int32_t*>(out), i));
    }
}

void gatherHalves(const void* input, const int* rows, int depth, void* panel) {
    const Row<int32_t>::Tag d;
    const hn::Rebind<int16_t, decltype(d)> narrow;
    for (int k = 0; k < depth; ++k) {
        const auto* in = rowOrZeros<int32_t>(input, rows[k]);
#pragma GCC unroll 4
        for (int lane = 0; lane < rowLanes; lane += Row<int32_t>::lanes) {
            Store(DemoteTo(narrow, Load(d, in + lane)), narrow, rowAt(static_cast<int16_t*>(panel), k) + lane);
        }
    }
}

template <bool High>
HWY_INLINE void addHalves(RowSum<int16_t>& sum, std::span<const Term> terms, const void* panel) {
    const Row<int16_t>::Tag d;
#pragma GCC unroll 4
    for (const Term& term : terms) {
        const int16_t* row = static_cast<const int16_t*>(panel) + placeOf(term);
        const auto weight = Set(d, static_cast<int16_t>(term.weight));
        sum.add([&](int lane) HWY_ATTR {
            return High ? MulHigh(Load(d, row + lane), weight) : Mul(Load(d, row + lane), weight);
        });
    }
}

void sumHalves(const FilterBank& bank, int firstFilter, int filters, const void* panel, const Wide* starts, void* out) {
    const Row<int32_t>::Tag d;
    const hn::Rebind<int16_t, decltype(d)> narrow;
    for (int i = 0; i < filters; ++i) {
        RowSum<int16_t> sum(starts[i]);
        addHalves<true>(sum, termsOf(bank, bank.firstRuns[firstFilter + i]), panel);
        addHalves<false>(sum, termsOf(bank, bank.firstRuns[firstFilter + i] + 1), panel);
        HWY_ALIGN int16_t row[rowLanes];
        sum.store(row);
#pragma GCC unroll 4
        for (int lane = 0; lane < rowLanes; lane += Row<int32_t>::lanes) {
            Store(PromoteTo(d, Load(narrow, row + lane)), d, rowAt(static_cast<int32_t*>(out), i) + lane);
        }
    }
}

template <typename T>
void gatherWhole(const void* input, const int* rows, int depth, void* panel) {
    const typename Row<T>::Tag d;
    for (int k = 0; k < depth; ++k) {
        const T* in = rowOrZeros<T>(input, rows[k]);
#pragma GCC unroll 4
        for (int lane = 0; lane < rowLanes; lane += Row<T>::lanes) {
            Store(Load(d, in + lane), d, rowAt(static_cast<T*>(panel), k) + lane);
        }
    }
}

/// Stores `start` plus the rounded products k from `first` up to `end`; `productsOf(k)` gives a function of the lane.
template <typename T, bool OnlyAdds, typename Products>
HWY_INLINE void sumRounded(const ProductRounding& rounding, Wide start, std::size_t first, std::size_t end,
                           const Products& productsOf, T* out) {
    const VectorRounder<T, OnlyAdds> round(rounding.rounder);
    RowSum<T> sum(start);
    for (std::size_t k = first; k < end; ++k) {
        const auto product = productsOf(k);
        sum.add([&](int lane) HWY_ATTR { return round(product(lane)); });
    }
    sum.store(out, rounding.spoiltBits);
}

template <typename T, typename Products>
HWY_INLINE void sumProducts(const ProductRounding& rounding, Wide start, std::size_t first, std::size_t end,
                            const Products& productsOf, T* out) {
    if (rounding.rounder.onlyAdds()) {
        sumRounded<T, true>(rounding, start, first, end, productsOf, out);
    } else {
        sumRounded<T, false>(rounding, start, first, end, productsOf, out);
    }
}

template <typename T>
void sumWhole(const FilterBank& bank, int firstFilter, int filters, const void* panel, const Wide* starts, void* out) {
    const auto productsOf = [&](std::size_t term) HWY_ATTR {
        const T* row = static_cast<const T*>(panel) + placeOf(bank.terms[term]);
        return [row, weight = static_cast<T>(bank.wideWeights[term])](int lane) HWY_ATTR {
            const typename Row<T>::Tag d;
            return Mul(Load(d, row + lane), Set(d, weight));
        };
    };
    for (int i = 0; i < filters; ++i) {
        const FilterBank::Run& run = bank.runs[firstFilter + i];
        sumProducts(bank.rounding, starts[i], run.firstTerm, run.endTerm, productsOf, rowAt(static_cast<T*>(out), i));
    }
}

template <typename T>
void dot(const void* left, const void* right, int stride, int depth, const ProductRounding& rounding, Wide start,
         void* out) {
    const auto productsOf = [&](std::size_t k) HWY_ATTR {
        const T* a = static_cast<const T*>(left) + k * rowLanes;
        const T* b = static_cast<const T*>(right) + k * stride * rowLanes;
        return [a, b](int lane) HWY_ATTR {
            const typename Row<T>::Tag d;
            return Mul(Load(d, a + lane), Load(d, b + lane));
        };
    };
    sumProducts(rounding, start, 0, depth, productsOf, static_cast<T*>(out));
}

} // namespace

const ProductKernels& targetProductKernels() {
    static constexpr ProductKernels kernels{
        .gatherSignedPairs = gatherPairs<false>,
        .gatherUnsignedPairs = gatherPairs<true>,
        .sumPairs = {sumPairs<int32_t>, sumPairs<int64_t>},
        .sumPairsCoarsely = sumPairsCoarsely,
        .gatherHalves = gatherHalves,
        .sumHalves = sumHalves,
        .gatherWhole = {gatherWhole<int32_t>, gatherWhole<int64_t>, gatherWhole<Wide>},
        .sumWhole = {sumWhole<int32_t>, sumWhole<int64_t>, sumWhole<Wide>},
        .dot = {dot<int32_t>, dot<int64_t>, dot<Wide>}};
    return kernels;
}

} // namespace lutra::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lutra {

HWY_EXPORT(targetProductKernels);

const ProductKernels& productKernels(int lanes) {
    return LUTRA_FOR_LANES(lanes, targetProductKernels)();
}

} // namespace lutra
#endif
