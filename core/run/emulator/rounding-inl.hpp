// A Rounder in vectors. Highway includes it once for each target.
#if defined(LUTRA_EMULATOR_ROUNDING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LUTRA_EMULATOR_ROUNDING_INL
#undef LUTRA_EMULATOR_ROUNDING_INL
#else
#define LUTRA_EMULATOR_ROUNDING_INL
#endif

#include "core/run/block/rows-inl.hpp"
#include "core/run/emulator/pass.hpp"

HWY_BEFORE_NAMESPACE();
namespace lutra::HWY_NAMESPACE {

/// The low bits of a code in every lane.
template <typename T>
HWY_INLINE typename Row<T>::Vector broadcast(Wide code) {
    return Set(typename Row<T>::Tag(), static_cast<T>(code));
}

/// With OnlyAdds it is faster, and right for a Rounder that only adds.
template <typename T, bool OnlyAdds>
class VectorRounder {
public:
    using V = typename Row<T>::Vector;

    explicit HWY_INLINE VectorRounder(const Rounder& rounder)
        : offset_(broadcast<T>(rounder.offset)), offsetIfNegative_(broadcast<T>(rounder.offsetIfNegative)),
          parity_(broadcast<T>(rounder.parity)), dropped_(rounder.dropped) {}

    HWY_INLINE V operator()(V x) const {
        V sum = Add(x, offset_);
        if constexpr (!OnlyAdds) {
            sum = Add(sum, Add(And(BroadcastSignBit(x), offsetIfNegative_), And(ShiftRightSame(x, dropped_), parity_)));
        }
        return ShiftRightSame(sum, dropped_);
    }

private:
    V offset_;
    V offsetIfNegative_;
    V parity_;
    int dropped_;
};

} // namespace lutra::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
