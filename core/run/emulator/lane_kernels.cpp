#include "core/run/emulator/lane_kernels.hpp"

#include "core/base/number/cast.hpp"
#include "core/run/block/simd.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/run/emulator/lane_kernels.cpp"
#include <hwy/foreach_target.h>

// Only after foreach_target.h.
#include "core/run/emulator/rounding-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lutra::HWY_NAMESPACE {
namespace {

using std::int32_t;
using std::int64_t;

constexpr std::ptrdiff_t laneCount(int rows) {
    return static_cast<std::ptrdiff_t>(rows) * rowLanes;
}

/// Every kind of Pass on some rows.
template <typename T>
struct PassRunner {
    using V = typename Row<T>::Vector;

    T* lanes;
    int firstRow;
    int rows;
    const Workspace& workspace;

    void operator()(const passes::Shift& shift) const {
        transformRows(lanes, rows,
                      [offset = broadcast<T>(shift.offset), left = shift.left, right = shift.right](V x)
                          HWY_ATTR { return ShiftRightSame(ShiftLeftSame(Add(x, offset), left), right); });
    }

    void operator()(const Rounder& rounder) const { transformRows(lanes, rows, VectorRounder<T, false>(rounder)); }

    void operator()(const passes::Mask& mask) const {
        transformRows(lanes, rows, [bits = broadcast<T>(mask.bits)](V x) HWY_ATTR { return And(x, bits); });
    }

    void operator()(const passes::Scale& scale) const {
        transformRows(lanes, rows, [factor = broadcast<T>(scale.factor)](V x) HWY_ATTR { return Mul(x, factor); });
    }

    void operator()(const passes::Clamp& clamp) const {
        const V low = broadcast<T>(clamp.limits.low);
        const V high = broadcast<T>(clamp.limits.high);
        transformRows(lanes, rows, [low, high](V x) HWY_ATTR { return Min(Max(x, low), high); });
    }

    void operator()(const passes::ZeroOutside& keep) const {
        const V low = broadcast<T>(keep.limits.low);
        const V high = broadcast<T>(keep.limits.high);
        transformRows(lanes, rows, [low, high](V x) HWY_ATTR { return zeroOutside(x, low, high, x); });
    }

    void operator()(const passes::Logarithm& logarithm) const {
        for (T& lane : std::span(lanes, laneCount(rows))) {
            lane = static_cast<T>(logarithmicCell(lane, logarithm.mantissaBits));
        }
    }

    void operator()(const passes::Survey& survey) const {
        const typename Row<T>::Tag d;
        const V one = broadcast<T>(1);
        const V safeLow = broadcast<T>(survey.safe.low);
        const V safeHigh = broadcast<T>(survey.safe.high);
        const V vanishingLow = broadcast<T>(survey.vanishing.low);
        const V vanishingHigh = broadcast<T>(survey.vanishing.high);
        for (int lane = 0; lane < rowLanes; lane += Row<T>::lanes) {
            T* tally = workspace.at<T>(survey.tally) + lane;
            V lowest = Load(d, rowAt(tally, survey.Lowest));
            V highest = Load(d, rowAt(tally, survey.Highest));
            V safe = Load(d, rowAt(tally, survey.Safe));
            V vanished = Load(d, rowAt(tally, survey.Vanished));
            for (int row = 0; row < rows; ++row) {
                const V x = Load(d, rowAt(lanes, row) + lane);
                lowest = Min(lowest, x);
                highest = Max(highest, x);
                safe = Add(safe, zeroOutside(x, safeLow, safeHigh, one));
                vanished =
                    Add(vanished, zeroOutside(x, vanishingLow, vanishingHigh, IfThenZeroElse(Eq(x, Zero(d)), one)));
            }
            Store(lowest, d, rowAt(tally, survey.Lowest));
            Store(highest, d, rowAt(tally, survey.Highest));
            Store(safe, d, rowAt(tally, survey.Safe));
            Store(vanished, d, rowAt(tally, survey.Vanished));
            Store(Add(Load(d, rowAt(tally, survey.Seen)), broadcast<T>(rows)), d, rowAt(tally, survey.Seen));
        }
    }

    template <bool OnlyAdds>
    static HWY_INLINE void castRow(const passes::RowCast& cast, T* row) {
        const VectorRounder<T, OnlyAdds> round(cast.rounder);
        const int left = cast.left;
        const V low = broadcast<T>(cast.limits.low);
        const V high = broadcast<T>(cast.limits.high);
        const V nearLow = broadcast<T>(cast.nearby.low);
        const V nearHigh = broadcast<T>(cast.nearby.high);
        const auto nearby = [&](V x) HWY_ATTR { return ShiftLeftSame(Min(Max(round(x), nearLow), nearHigh), left); };
        if (cast.overflow == Overflow::Wrap) {
            const V mask = Sub(high, low);
            transformRows(row, 1,
                          [&](V x) HWY_ATTR { return Add(And(Sub(ShiftLeftSame(round(x), left), low), mask), low); });
        } else if (cast.overflow == Overflow::SatZero) {
            transformRows(row, 1, [&](V x) HWY_ATTR { return zeroOutside(nearby(x), low, high, nearby(x)); });
        } else {
            transformRows(row, 1, [&](V x) HWY_ATTR { return Min(Max(nearby(x), low), high); });
        }
    }

    HWY_INLINE void runOnRow(const passes::RowCast& cast, T* row) const {
        if (cast.rounder.onlyAdds()) {
            castRow<true>(cast, row);
        } else {
            castRow<false>(cast, row);
        }
    }

    void runOnRow(const passes::Survey& survey, T* row) const { PassRunner{row, 0, 1, workspace}(survey); }

    template <typename RowPass>
    void operator()(const passes::EachRow<RowPass>& each) const {
        const std::vector<RowPass>& all = *each.passes;
        std::size_t index = firstRow % all.size();
        for (int row = 0; row < rows; ++row) {
            runOnRow(all[index], rowAt(lanes, row));
            index = index + 1 < all.size() ? index + 1 : 0;
        }
    }

    static HWY_INLINE V zeroOutside(V x, V low, V high, V inside) {
        return IfThenZeroElse(Gt(low, x), IfThenZeroElse(Gt(x, high), inside));
    }
};

template <typename T>
void apply(const Pass& pass, void* lanes, int firstRow, int rows, const Workspace& workspace) {
    std::visit(PassRunner<T>{static_cast<T*>(lanes), firstRow, rows, workspace}, pass);
}

template <typename From, typename To>
void convert(const void* from, int rows, void* to) {
    const auto* in = static_cast<const From*>(from);
    auto* out = static_cast<To*>(to);
    const Row<int64_t>::Tag wide;
    const hn::Rebind<int32_t, decltype(wide)> narrow;
    if constexpr (std::is_same_v<From, To>) {
        std::copy_n(in, laneCount(rows), out);
    } else if constexpr (std::is_same_v<From, Wide> || std::is_same_v<To, Wide>) {
        std::transform(in, in + laneCount(rows), out, [](From code) { return static_cast<To>(code); });
    } else {
        const std::ptrdiff_t count = laneCount(rows);
#pragma GCC unroll 2
        for (std::ptrdiff_t i = 0; i < count; i += Row<int64_t>::lanes) {
            if constexpr (std::is_same_v<From, int32_t>) {
                Store(PromoteTo(wide, Load(narrow, in + i)), wide, out + i);
            } else {
                const auto bits = BitCast(hn::RebindToUnsigned<decltype(wide)>(), Load(wide, in + i));
                Store(BitCast(narrow, TruncateTo(hn::RebindToUnsigned<decltype(narrow)>(), bits)), narrow, out + i);
            }
        }
    }
}

template <typename T>
void lookUp(const void* table, int offset, const int32_t* indices, int rows, void* lanes) {
    const auto* entries = static_cast<const T*>(table);
    auto* out = static_cast<T*>(lanes);
    if constexpr (std::is_same_v<T, int32_t>) {
        const Row<int32_t>::Tag d;
        for (std::ptrdiff_t i = 0; i < laneCount(rows); i += Row<int32_t>::lanes) {
            Store(GatherIndex(d, entries, Add(Load(d, indices + i), Set(d, offset))), d, out + i);
        }
    } else {
        std::transform(indices, indices + laneCount(rows), out, [&](int32_t index) { return entries[offset + index]; });
    }
}

template <typename T>
void divide(const void* from, int rows, int divisor, void* to) {
    const auto* in = static_cast<const T*>(from);
    auto* out = static_cast<T*>(to);
    if constexpr (std::is_same_v<T, int32_t>) {
        // A double has so many more bits that the rounded quotient never reaches the next integer.
        const Row<double>::Tag real;
        const hn::Rebind<int32_t, decltype(real)> d;
        for (std::ptrdiff_t i = 0; i < laneCount(rows); i += Row<double>::lanes) {
            Store(DemoteTo(d, Div(PromoteTo(real, Load(d, in + i)), Set(real, divisor))), d, out + i);
        }
    } else {
        std::transform(in, in + laneCount(rows), out, [divisor](T code) { return code / divisor; });
    }
}

template <typename T>
void toReals(const void* from, int rows, double step, double* out) {
    const auto* in = static_cast<const T*>(from);
    if constexpr (std::is_same_v<T, int32_t>) {
        const Row<double>::Tag real;
        const hn::Rebind<int32_t, decltype(real)> d;
        for (std::ptrdiff_t i = 0; i < laneCount(rows); i += Row<double>::lanes) {
            Store(Mul(PromoteTo(real, Load(d, in + i)), Set(real, step)), real, out + i);
        }
    } else {
        std::transform(in, in + laneCount(rows), out, [step](T code) { return static_cast<double>(code) * step; });
    }
}

void narrowToHalves(const int32_t* codes, int rows, int32_t base, std::uint16_t* distances) {
    const Row<int32_t>::Tag d;
    const hn::Rebind<std::uint16_t, decltype(d)> half;
    for (std::ptrdiff_t i = 0; i < laneCount(rows); i += Row<int32_t>::lanes) {
        StoreU(DemoteTo(half, Sub(Load(d, codes + i), Set(d, base))), half, distances + i);
    }
}

void widenFromHalves(const std::uint16_t* distances, int rows, int32_t base, int32_t* codes) {
    const Row<int32_t>::Tag d;
    const hn::Rebind<std::uint16_t, decltype(d)> half;
    for (std::ptrdiff_t i = 0; i < laneCount(rows); i += Row<int32_t>::lanes) {
        Store(Add(PromoteTo(d, LoadU(half, distances + i)), Set(d, base)), d, codes + i);
    }
}

template <typename T>
constexpr LaneKernels kernelsFor{combine<T>, apply<T>,  {convert<T, int32_t>, convert<T, int64_t>, convert<T, Wide>},
                                 lookUp<T>,  divide<T>, toReals<T>};

/// For numbers so large that the cast itself has to bring them into the lane.
template <typename T>
void castOneByOne(const double* reals, int rows, const FixedType& type, T* out) {
    for (std::ptrdiff_t i = 0; i < laneCount(rows); ++i) {
        out[i] = static_cast<T>(shiftLeft(castReal(reals[i], type), guardBits));
    }
}

void addGuardBitsNarrowly(const double* reals, int rows, const FixedType& type, void* lanes) {
    auto* out = static_cast<int32_t*>(lanes);
    const Row<double>::Tag real;
    const hn::Rebind<int32_t, decltype(real)> d;
    const auto halfSteps = Set(real, 2 / type.step());
    const auto limit = Set(real, 1 << (widestNarrowlyGuardedType + 1));
    auto isSmall = Eq(Zero(real), Zero(real));
    for (std::ptrdiff_t i = 0; i < laneCount(rows); i += Row<double>::lanes) {
        const auto scaled = Mul(Load(real, reals + i), halfSteps);
        // This is twice the whole half steps, and one more if there is a rest.
        Store(DemoteTo(d, Add(Floor(scaled), Ceil(scaled))), d, out + i);
        isSmall = And(isSmall, Lt(Abs(scaled), limit));
    }
    if (!AllTrue(real, isSmall)) {
        castOneByOne(reals, rows, type, out);
    }
}

void addGuardBits(const double* reals, int rows, const FixedType& type, void* lanes) {
    auto* out = static_cast<int64_t*>(lanes);
    // Adding this rounds a number below `limit` to an integer, which is then in the low bits of the sum.
    constexpr double shifter = 0x1.8p52;
    constexpr double limit = 0x1p50;
    const Row<double>::Tag real;
    const Row<int64_t>::Tag d;
    const double halfStep = type.step() / 2;
    const auto halfSteps = Set(real, 1 / halfStep);
    auto isSmall = Eq(Zero(real), Zero(real));
    for (std::ptrdiff_t i = 0; i < laneCount(rows); i += Row<double>::lanes) {
        const auto x = Load(real, reals + i);
        const auto scaled = Mul(x, halfSteps);
        const auto shifted = Add(scaled, Set(real, shifter));
        const auto nearest = Mul(Sub(shifted, Set(real, shifter)), Set(real, halfStep));
        const auto count = Sub(BitCast(d, shifted), Set(d, std::bit_cast<int64_t>(shifter)));
        // A true comparison is -1, so this is the sign of x - nearest.
        const auto side =
            Sub(BitCast(d, VecFromMask(real, Lt(x, nearest))), BitCast(d, VecFromMask(real, Gt(x, nearest))));
        Store(Add(Add(count, count), side), d, out + i);
        isSmall = And(isSmall, Lt(Abs(scaled), Set(real, limit)));
    }
    if (!AllTrue(real, isSmall)) {
        castOneByOne(reals, rows, type, out);
    }
}

} // namespace

HalfKernels targetHalfKernels() {
    return {narrowToHalves, widenFromHalves};
}

const LaneKernels& targetLaneKernels(Lane lane) {
    static constexpr std::array kernels{kernelsFor<int32_t>, kernelsFor<int64_t>, kernelsFor<Wide>};
    return kernels[indexOf(lane)];
}

GuardKernel targetGuardKernel(Lane lane) {
    return lane == Lane::Int32 ? addGuardBitsNarrowly : addGuardBits;
}

} // namespace lutra::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lutra {

HWY_EXPORT(targetLaneKernels);
HWY_EXPORT(targetHalfKernels);
HWY_EXPORT(targetGuardKernel);

const LaneKernels& laneKernels(Lane lane, int lanes) {
    return LUTRA_FOR_LANES(lanes, targetLaneKernels)(lane);
}

HalfKernels halfKernels(int lanes) {
    return LUTRA_FOR_LANES(lanes, targetHalfKernels)();
}

GuardKernel guardKernel(Lane lane, int lanes) {
    return LUTRA_FOR_LANES(lanes, targetGuardKernel)(lane);
}

} // namespace lutra
#endif
