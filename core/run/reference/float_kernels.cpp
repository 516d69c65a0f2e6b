#include "core/run/reference/float_kernels.hpp"

#include "core/base/number/cast.hpp"
#include "core/run/block/simd.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/run/reference/float_kernels.cpp"
#include <hwy/foreach_target.h>

// Only after foreach_target.h.
#include "core/run/block/rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lutra::HWY_NAMESPACE {
namespace {

using V = Row<double>::Vector;
constexpr Row<double>::Tag d;
constexpr int lanes = Row<double>::lanes;

/// Sums a few filters for two vectors at a time, so that all the sums stay in registers.
template <int Filters>
HWY_INLINE void multiplyTile(const FloatPatch& patch, int firstFilter, const double* biases, double* out) {
    constexpr int vectors = std::min(Row<double>::vectors, 2);
    for (int lane = 0; lane < rowLanes; lane += vectors * lanes) {
        V sums[Filters][vectors];
#pragma GCC unroll 4
        for (int filter = 0; filter < Filters; ++filter) {
#pragma GCC unroll 2
            for (V& sum : sums[filter]) {
                sum = Set(d, biases[firstFilter + filter]);
            }
        }
        const double* weights = patch.weights + firstFilter;
        for (int k = 0; k < patch.depth; ++k, weights += patch.weightStride) {
            if (patch.rows[k] < 0) {
                continue;
            }
            const double* in = rowAt(patch.input, patch.rows[k]) + lane;
#pragma GCC unroll 4
            for (int filter = 0; filter < Filters; ++filter) {
#pragma GCC unroll 2
                for (int i = 0; i < vectors; ++i) {
                    sums[filter][i] = Add(sums[filter][i], Mul(Load(d, in + i * lanes), Set(d, weights[filter])));
                }
            }
        }
#pragma GCC unroll 4
        for (int filter = 0; filter < Filters; ++filter) {
#pragma GCC unroll 2
            for (int i = 0; i < vectors; ++i) {
                Store(sums[filter][i], d, rowAt(out, firstFilter + filter) + lane + i * lanes);
            }
        }
    }
}

void multiplyPatch(const FloatPatch& patch, const double* biases, double* out) {
    int filter = 0;
    for (; filter + 4 <= patch.filters; filter += 4) {
        multiplyTile<4>(patch, filter, biases, out);
    }
    if (filter + 2 <= patch.filters) {
        multiplyTile<2>(patch, filter, biases, out);
        filter += 2;
    }
    if (filter < patch.filters) {
        multiplyTile<1>(patch, filter, biases, out);
    }
}

void dot(const double* left, const double* right, int stride, int depth, double bias, double* out) {
    V sums[Row<double>::vectors];
    for (V& sum : sums) {
        sum = Set(d, bias);
    }
    for (int k = 0; k < depth; ++k) {
#pragma GCC unroll 8
        for (int i = 0; i < Row<double>::vectors; ++i) {
            const V product = Mul(Load(d, rowAt(left, k) + i * lanes), Load(d, rowAt(right, k * stride) + i * lanes));
            sums[i] = Add(sums[i], product);
        }
    }
    for (int i = 0; i < Row<double>::vectors; ++i) {
        Store(sums[i], d, out + i * lanes);
    }
}

void divide(const double* from, int rows, int divisor, double* out) {
    combineRows<double, 0>({RowSource{from}}, rows, out,
                           [count = Set(d, divisor)](V x) HWY_ATTR { return Div(x, count); });
}

/// exp(x) as power * (1 + rest). Highway's own exponential fuses multiply-adds only on some targets.
struct Exponential {
    V power;
    V rest;

    HWY_INLINE V value() const { return Add(power, Mul(power, rest)); }
    HWY_INLINE V minusOne() const { return Add(Sub(power, Set(d, 1)), Mul(power, rest)); }
};

/// Beyond this, the power of two would not be a normal double.
constexpr double exponentLimit = 700;

HWY_INLINE Exponential exponential(V x) {
    // Adding this rounds to an integer, and leaves that integer's biased exponent in the low bits.
    constexpr double shifter = 0x1.8p52 + 1023;
    // ln 2 in two parts, of which the first is short enough for its multiples to be exact.
    constexpr double ln2High = 0x1.62e42fp-1;
    constexpr double ln2Low = 0x1.df473de6af279p-26;
    constexpr auto inverseFactorials = [] {
        std::array<double, 14> terms{1};
        for (std::size_t n = 1; n < terms.size(); ++n) {
            terms[n] = terms[n - 1] / static_cast<double>(n);
        }
        return terms;
    }();
    const V shifted = Add(Mul(x, Set(d, std::numbers::log2e)), Set(d, shifter));
    const V octaves = Sub(shifted, Set(d, shifter));
    const V r = Sub(Sub(x, Mul(octaves, Set(d, ln2High))), Mul(octaves, Set(d, ln2Low)));
    // The series of (exp(r) - 1) / r as two halves in r^2, which do not wait for each other.
    const V square = Mul(r, r);
    V even = Set(d, inverseFactorials[13]);
    V odd = Zero(d);
#pragma GCC unroll 6
    for (int n = 11; n >= 1; n -= 2) {
        even = Add(Mul(even, square), Set(d, inverseFactorials[n]));
        odd = Add(Mul(odd, square), Set(d, inverseFactorials[n + 1]));
    }
    const hn::RebindToUnsigned<decltype(d)> bits;
    return {BitCast(d, hn::ShiftLeft<52>(BitCast(bits, shifted))), Mul(r, Add(even, Mul(odd, r)))};
}

/// Applies `fast` to the lanes within +-limit, and `slow` to the others, which are rare.
template <typename Fast, typename Slow>
HWY_INLINE void transformWithin(double limit, double* values, int rows, const Fast& fast, const Slow& slow) {
    for (const double* end = rowAt(values, rows); values != end; values += lanes) {
        const V x = Load(d, values);
        Store(fast(x), d, values);
        if (HWY_UNLIKELY(!AllTrue(d, Le(Abs(x), Set(d, limit))))) {
            HWY_ALIGN double original[lanes];
            Store(x, d, original);
            for (int lane = 0; lane < lanes; ++lane) {
                values[lane] = std::abs(original[lane]) <= limit ? values[lane] : slow(original[lane]);
            }
        }
    }
}

void evaluateRows(TableFunction function, double* values, int rows) {
    const auto slow = [function](double x) { return evaluate(function, x); };
    const auto transform = [&](const auto& fast)
                               HWY_ATTR { transformWithin(exponentLimit / 2, values, rows, fast, slow); };
    switch (function) {
    case TableFunction::Exp:
        return transform([](V x) HWY_ATTR { return exponential(x).value(); });
    case TableFunction::NegativeExp:
        return transform([](V x) HWY_ATTR { return exponential(Neg(x)).value(); });
    case TableFunction::Sigmoid:
        return transform([](V x) HWY_ATTR { return Div(Set(d, 1), Add(Set(d, 1), exponential(Neg(x)).value())); });
    case TableFunction::Tanh:
        return transform([](V x) HWY_ATTR {
            const V grown = exponential(Add(Abs(x), Abs(x))).minusOne();
            return CopySignToAbs(Div(grown, Add(grown, Set(d, 2))), x);
        });
    default:
        for (const double* end = rowAt(values, rows); values != end; ++values) {
            *values = slow(*values);
        }
    }
}

HWY_INLINE V roundToInteger(V x, Rounding rounding) {
    const V half = Set(d, 0.5);
    const V up = Floor(Add(x, half));
    const V down = Ceil(Sub(x, half));
    switch (rounding) {
    case Rounding::Trn:
        return Floor(x);
    case Rounding::TrnZero:
        return Trunc(x);
    case Rounding::Rnd:
        return up;
    case Rounding::RndMinInf:
        return down;
    case Rounding::RndZero:
        return IfThenElse(Lt(x, Zero(d)), up, down);
    case Rounding::RndInf:
        return IfThenElse(Lt(x, Zero(d)), down, up);
    case Rounding::RndConv:
        break;
    }
    return IfThenElse(Eq(Floor(Mul(up, half)), Mul(up, half)), up, down);
}

void quantise(const FixedType& grid, double* values, int rows) {
    // Up to here, a float32 number of steps plus a half is exact or far from an integer, and is rounded quickly.
    constexpr double mostSteps = 0x1p30;
    constexpr int widestQuickWrap = 50;
    const double step = grid.step();
    const double lowest = grid.lowest();
    const double highest = grid.highest();
    for (double& value : std::span(values, rowAt(values, rows))) {
        value = static_cast<float>(value);
    }
    const bool clamps = grid.overflow == Overflow::Sat || grid.overflow == Overflow::SatSym;
    const bool wraps = grid.overflow == Overflow::Wrap && grid.width <= widestQuickWrap;
    const double period = highest - lowest + step;
    const auto fast = [&](V x) HWY_ATTR {
        V rounded = Mul(roundToInteger(Mul(x, Set(d, 1 / step)), grid.rounding), Set(d, step));
        if (wraps) {
            const V turns = Floor(Mul(Sub(rounded, Set(d, lowest)), Set(d, 1 / period)));
            rounded = Sub(rounded, Mul(turns, Set(d, period)));
        }
        // Adding zero turns -0 into 0.
        return Add(Min(Max(rounded, Set(d, lowest)), Set(d, highest)), Zero(d));
    };
    const auto slow = [&](double x) { return std::isnan(x) ? x : toReal(castReal(x, grid), grid.fraction()); };
    const double withoutOverflow = grid.isSigned ? highest : 0;
    transformWithin(clamps || wraps ? mostSteps * step : std::min(withoutOverflow, mostSteps * step), values, rows,
                    fast, slow);
}

} // namespace

const FloatKernels& targetFloatKernels() {
    static constexpr FloatKernels kernels{combine<double>, multiplyPatch, dot, divide, evaluateRows, quantise};
    return kernels;
}

int targetRowLanes() {
    return rowLanes;
}

} // namespace lutra::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lutra {

HWY_EXPORT(targetFloatKernels);
HWY_EXPORT(targetRowLanes);

int mostLanes() {
    return HWY_DYNAMIC_DISPATCH(targetRowLanes)();
}

const FloatKernels& floatKernels(int lanes) {
    return LUTRA_FOR_LANES(lanes, targetFloatKernels)();
}

} // namespace lutra
#endif
