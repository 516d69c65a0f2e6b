// What the float and fixed-point kernels share. Highway includes it once for each target.
#if defined(LUTRA_BLOCK_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LUTRA_BLOCK_ROWS_INL
#undef LUTRA_BLOCK_ROWS_INL
#else
#define LUTRA_BLOCK_ROWS_INL
#endif

#include "core/run/block/block.hpp"
#include "core/run/block/operands.hpp"
#include "core/run/block/wide_lanes.hpp"

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lutra::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr int rowLanes = HWY_TARGET == HWY_SCALAR ? 1 : blockSamples;

/// How a row of numbers of type T divides into vectors.
template <typename T>
struct Row {
    using Tag = hn::CappedTag<T, rowLanes>;
    using Vector = hn::Vec<Tag>;
    static constexpr int lanes = static_cast<int>(hn::MaxLanes(Tag()));
    static constexpr int vectors = rowLanes / lanes;
};

template <>
struct Row<Wide> {
    using Tag = wide_lanes::Tag;
    using Vector = wide_lanes::Vector;
    static constexpr int lanes = 1;
    static constexpr int vectors = rowLanes;
};

template <typename T>
HWY_INLINE T* rowAt(T* lanes, int row) {
    return lanes + static_cast<std::ptrdiff_t>(row) * rowLanes;
}

/// Replaces each vector of some rows with `function` of it.
template <typename T, typename Function>
HWY_INLINE void transformRows(T* lanes, int rows, const Function& function) {
    const typename Row<T>::Tag d;
    const T* end = rowAt(lanes, rows);
#pragma GCC unroll 2
    for (; lanes != end; lanes += Row<T>::lanes) {
        Store(function(Load(d, lanes)), d, lanes);
    }
}

/// Stores `function` of the vectors of the given operands.
template <typename T, int... Operand, typename Function>
HWY_INLINE void combineRows(const RowSources& operands, int rows, T* out, const Function& function) {
    const typename Row<T>::Tag d;
    for (int row = 0; row < rows; ++row, out += rowLanes) {
        const T* in[] = {rowAt(static_cast<const T*>(operands[Operand].lanes), operands[Operand].rowFor(row))...};
#pragma GCC unroll 4
        for (int lane = 0; lane < rowLanes; lane += Row<T>::lanes) {
            Store(function(Load(d, in[Operand] + lane)...), d, out + lane);
        }
    }
}

/// A CombineKernel.
template <typename T>
void combine(primitives::Elementwise::Op op, const RowSources& operands, int rows, void* lanes) {
    using V = typename Row<T>::Vector;
    using Op = primitives::Elementwise::Op;
    T* out = static_cast<T*>(lanes);
    switch (op) {
    case Op::Cast:
    case Op::Quantise:
        return combineRows<T, 0>(operands, rows, out, [](V a) HWY_ATTR { return a; });
    case Op::Add:
        return combineRows<T, 0, 1>(operands, rows, out, [](V a, V b) HWY_ATTR { return Add(a, b); });
    case Op::Subtract:
        return combineRows<T, 0, 1>(operands, rows, out, [](V a, V b) HWY_ATTR { return Sub(a, b); });
    case Op::Multiply:
        return combineRows<T, 0, 1>(operands, rows, out, [](V a, V b) HWY_ATTR { return Mul(a, b); });
    case Op::Maximum:
        return combineRows<T, 0, 1>(operands, rows, out, [](V a, V b) HWY_ATTR { return Max(a, b); });
    case Op::Minimum:
        return combineRows<T, 0, 1>(operands, rows, out, [](V a, V b) HWY_ATTR { return Min(a, b); });
    case Op::IfGreater:
        return combineRows<T, 0, 1, 2, 3>(operands, rows, out,
                                          [](V a, V b, V yes, V no) HWY_ATTR { return IfThenElse(Gt(a, b), yes, no); });
    }
}

} // namespace lutra::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
