#include "core/explore/compress/training/pass_kernels.hpp"

#include "core/base/utility.hpp"
#include "core/explore/compress/training/chords.hpp"
#include "core/run/block/simd.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/explore/compress/training/pass_kernels.cpp"
#include <hwy/foreach_target.h>

// Only after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lutra::training::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Kind = ScalarOp::Kind;

constexpr hn::CappedTag<float, passSamples> d;
constexpr hn::RebindToSigned<decltype(d)> whole;
using Floats = hn::Vec<decltype(d)>;
constexpr int lanes = hn::MaxLanes(d);
/// A sum keeps this many vectors in registers while it runs through its terms.
constexpr int held = std::min(8, passSamples / lanes);

HWY_INLINE Floats get(const SampleLanes& from, int lane) {
    return Load(d, from.of.data() + lane);
}

HWY_INLINE void put(Floats value, SampleLanes& to, int lane) {
    Store(value, d, to.of.data() + lane);
}

HWY_INLINE void addTo(Floats value, SampleLanes& to, int lane) {
    put(Add(get(to, lane), value), to, lane);
}

HWY_INLINE float total(Floats value) {
    return GetLane(SumOfLanes(d, value));
}

HWY_INLINE void sumForward(std::span<const ScalarTerm> terms, const float* values, const SampleLanes* results,
                           SampleLanes& out) {
    for (int first = 0; first < passSamples; first += held * lanes) {
        Floats sums[held];
#pragma GCC unroll 8
        for (Floats& sum : sums) {
            sum = Zero(d);
        }
        for (const ScalarTerm& term : terms) {
            const Floats weight = Set(d, values[term.parameter]);
            const SampleLanes& x = results[term.op];
#pragma GCC unroll 8
            for (int i = 0; i < held; ++i) {
                sums[i] = MulAdd(weight, get(x, first + i * lanes), sums[i]);
            }
        }
#pragma GCC unroll 8
        for (int i = 0; i < held; ++i) {
            put(sums[i], out, first + i * lanes);
        }
    }
}

HWY_INLINE void sumBackward(std::span<const ScalarTerm> terms, const float* values, const SampleLanes* results,
                            const SampleLanes& slope, SampleLanes* slopes, float* gradient) {
    for (int first = 0; first < passSamples; first += held * lanes) {
        Floats own[held];
#pragma GCC unroll 8
        for (int i = 0; i < held; ++i) {
            own[i] = get(slope, first + i * lanes);
        }
        for (const ScalarTerm& term : terms) {
            const Floats weight = Set(d, values[term.parameter]);
            const SampleLanes& x = results[term.op];
            SampleLanes& passed = slopes[term.op];
            Floats dots[2]{Zero(d), Zero(d)};
#pragma GCC unroll 8
            for (int i = 0; i < held; ++i) {
                const int lane = first + i * lanes;
                dots[i % 2] = MulAdd(own[i], get(x, lane), dots[i % 2]);
                put(MulAdd(weight, own[i], get(passed, lane)), passed, lane);
            }
            gradient[term.parameter] += total(Add(dots[0], dots[1]));
        }
    }
}

struct GridLanes {
    HWY_INLINE GridLanes(const ScalarGrid& grid, const float* values)
        : step(Set(d, values[grid.step])), low(Set(d, grid.isSigned ? -values[grid.reach] : 0)),
          high(Set(d, values[grid.reach] - values[grid.step])) {}

    Floats step;
    Floats low;
    Floats high;
};

HWY_INLINE void quantiseForward(const ScalarGrid& grid, const float* values, const SampleLanes& x, SampleLanes& out) {
    const GridLanes on(grid, values);
    const Floats inverse = Set(d, 1 / values[grid.step]);
    const Floats half = Set(d, grid.rounds ? 0.5F : 0);
#pragma GCC unroll 4
    for (int lane = 0; lane < passSamples; lane += lanes) {
        put(Min(Max(Mul(Floor(MulAdd(get(x, lane), inverse, half)), on.step), on.low), on.high), out, lane);
    }
}

/// A bias makes up for the half step that rounding down loses, so the slopes are those of rounding to the nearest.
HWY_INLINE void quantiseBackward(const ScalarGrid& grid, const float* values, const SampleLanes& x,
                                 const SampleLanes& result, const SampleLanes& slope, SampleLanes& passed,
                                 float* gradient) {
    const GridLanes on(grid, values);
    const Floats lost = Set(d, grid.rounds ? 0 : values[grid.step] / 2);
    Floats byStep = Zero(d);
    Floats above = Zero(d);
    Floats below = Zero(d);
#pragma GCC unroll 2
    for (int lane = 0; lane < passSamples; lane += lanes) {
        const Floats centred = Sub(get(x, lane), lost);
        const Floats own = get(slope, lane);
        const Floats over = IfThenElseZero(Gt(centred, on.high), own);
        const Floats under = IfThenElseZero(Lt(centred, on.low), own);
        const Floats inside = Sub(Sub(own, over), under);
        addTo(inside, passed, lane);
        byStep = MulAdd(inside, Sub(get(result, lane), centred), byStep);
        above = Add(above, over);
        below = Add(below, under);
    }
    gradient[grid.step] += total(NegMulAdd(above, on.step, byStep));
    gradient[grid.reach] += total(MulAdd(above, Set(d, values[grid.reach]), Mul(below, on.low)));
}

HWY_INLINE auto chordIndex(Floats x) {
    const hn::RebindToUnsigned<decltype(d)> bits;
    return BitCast(whole, hn::ShiftLeft<1>(hn::ShiftRight<chordShift>(BitCast(bits, x))));
}

HWY_INLINE void functionForward(const float* chords, const SampleLanes& in, SampleLanes& out) {
    const Floats leadingBits = BitCast(d, Set(whole, -(1 << chordShift)));
    for (int lane = 0; lane < passSamples; lane += lanes) {
        const Floats x = get(in, lane);
        const Floats along = Sub(x, And(x, leadingBits));
        put(MulAdd(GatherIndex(d, chords + 1, chordIndex(x)), along, GatherIndex(d, chords, chordIndex(x))), out, lane);
    }
}

HWY_INLINE Floats entryAt(const std::vector<float>& list, Floats x) {
    const Floats last = Set(d, static_cast<float>(list.size() - 1));
    return GatherIndex(d, list.data(), ConvertTo(whole, Min(IfThenElseZero(Gt(x, Zero(d)), x), last)));
}

HWY_INLINE void lookupBackward(const std::vector<float>& list, const SampleLanes& in, const SampleLanes& slope,
                               SampleLanes& passed) {
    for (int lane = 0; lane < passSamples; lane += lanes) {
        const Floats x = get(in, lane);
        const Floats rise = Sub(entryAt(list, Add(x, Set(d, 1))), entryAt(list, Sub(x, Set(d, 1))));
        addTo(Mul(get(slope, lane), Mul(rise, Set(d, 0.5F))), passed, lane);
    }
}

void forwardOnTarget(const ScalarGraph& graph, const float* values, const SampleLanes* columns, SampleLanes* results) {
    SampleLanes* out = results;
    for (const ScalarOp& op : graph.ops) {
        const std::span<const ScalarTerm> terms = graph.termsOf(op);
        const auto in = [&](int index) -> const SampleLanes& { return results[terms[index].op]; };
        switch (op.kind) {
        case Kind::One:
            out->of.fill(1);
            break;
        case Kind::Input:
            for (int lane = 0; lane < passSamples; lane += lanes) {
                put(get(columns[op.detail], lane), *out, lane);
            }
            break;
        case Kind::Sum:
            sumForward(terms, values, results, *out);
            break;
        case Kind::Product:
            for (int lane = 0; lane < passSamples; lane += lanes) {
                put(Mul(get(in(0), lane), get(in(1), lane)), *out, lane);
            }
            break;
        case Kind::Select:
        case Kind::Stair:
            for (int lane = 0; lane < passSamples; lane += lanes) {
                put(IfThenElse(Gt(get(in(0), lane), get(in(1), lane)), get(in(2), lane), get(in(3), lane)), *out, lane);
            }
            break;
        case Kind::Function:
            functionForward(chordsOf(static_cast<TableFunction>(op.detail)), in(0), *out);
            break;
        case Kind::Lookup:
            for (int lane = 0; lane < passSamples; lane += lanes) {
                put(entryAt((*graph.lists)[op.detail], get(in(0), lane)), *out, lane);
            }
            break;
        case Kind::Quantise:
            quantiseForward(graph.grids[op.detail], values, in(0), *out);
            break;
        }
        ++out;
    }
}

HWY_INLINE void selectBackward(const ScalarOp& op, std::span<const ScalarTerm> terms, const SampleLanes* results,
                               const SampleLanes& slope, SampleLanes* slopes) {
    for (int lane = 0; lane < passSamples; lane += lanes) {
        const auto in = [&](int index) HWY_ATTR { return get(results[terms[index].op], lane); };
        const Floats own = get(slope, lane);
        const Floats lead = Sub(in(0), in(1));
        const Floats chosen = IfThenElseZero(Gt(lead, Zero(d)), own);
        addTo(chosen, slopes[terms[2].op], lane);
        addTo(Sub(own, chosen), slopes[terms[3].op], lane);
        if (op.kind == Kind::Stair) {
            const Floats ramp = Mul(Mul(own, Sub(in(2), in(3))), ZeroIfNegative(Sub(Set(d, 1), Abs(lead))));
            addTo(ramp, slopes[terms[0].op], lane);
            addTo(Neg(ramp), slopes[terms[1].op], lane);
        }
    }
}

void backwardOnTarget(const ScalarGraph& graph, const float* values, const SampleLanes* results, SampleLanes* slopes,
                      float* gradient) {
    slopes[graph.ops.size() - 1].of.fill(1);
    for (int index = sizeOf(graph.ops) - 1; index >= 0; --index) {
        const ScalarOp& op = graph.ops[index];
        const std::span<const ScalarTerm> terms = graph.termsOf(op);
        SampleLanes& slope = slopes[index];
        switch (op.kind) {
        case Kind::One:
        case Kind::Input:
            break;
        case Kind::Lookup:
            lookupBackward((*graph.lists)[op.detail], results[terms[0].op], slope, slopes[terms[0].op]);
            break;
        case Kind::Sum:
            sumBackward(terms, values, results, slope, slopes, gradient);
            break;
        case Kind::Product:
            for (int lane = 0, a = terms[0].op, b = terms[1].op; lane < passSamples; lane += lanes) {
                addTo(Mul(get(slope, lane), get(results[b], lane)), slopes[a], lane);
                addTo(Mul(get(slope, lane), get(results[a], lane)), slopes[b], lane);
            }
            break;
        case Kind::Select:
        case Kind::Stair:
            selectBackward(op, terms, results, slope, slopes);
            break;
        case Kind::Function: {
            const float* chords = chordsOf(static_cast<TableFunction>(op.detail));
            for (int lane = 0, a = terms[0].op; lane < passSamples; lane += lanes) {
                const Floats steepness = GatherIndex(d, chords + 1, chordIndex(get(results[a], lane)));
                addTo(Mul(get(slope, lane), steepness), slopes[a], lane);
            }
            break;
        }
        case Kind::Quantise:
            quantiseBackward(graph.grids[op.detail], values, results[terms[0].op], results[index], slope,
                             slopes[terms[0].op], gradient);
            break;
        }
#pragma GCC unroll 8
        for (int lane = 0; lane < passSamples; lane += lanes) {
            put(Zero(d), slope, lane);
        }
    }
}

LaneMoments momentsOnTarget(const SampleLanes& x) {
    // Taking the first sample off makes the variance of a constant exactly zero.
    const Floats first = Set(d, x.of[0]);
    Floats sum = Zero(d);
    Floats squares = Zero(d);
    for (int lane = 0; lane < passSamples; lane += lanes) {
        const Floats gap = Sub(get(x, lane), first);
        sum = Add(sum, gap);
        squares = MulAdd(gap, gap, squares);
    }
    const float mean = total(sum) / passSamples;
    return {x.of[0] + mean, std::max(total(squares) / passSamples - mean * mean, 0.0F)};
}

} // namespace lutra::training::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lutra::training {

HWY_EXPORT(forwardOnTarget);
HWY_EXPORT(backwardOnTarget);
HWY_EXPORT(momentsOnTarget);

void passForward(const ScalarGraph& graph, const float* values, const SampleLanes* columns, SampleLanes* results) {
    HWY_DYNAMIC_DISPATCH(forwardOnTarget)(graph, values, columns, results);
}

void passBackward(const ScalarGraph& graph, const float* values, const SampleLanes* results, SampleLanes* slopes,
                  float* gradient) {
    HWY_DYNAMIC_DISPATCH(backwardOnTarget)(graph, values, results, slopes, gradient);
}

LaneMoments momentsOf(const SampleLanes& lanes) {
    return HWY_DYNAMIC_DISPATCH(momentsOnTarget)(lanes);
}

} // namespace lutra::training
#endif
