#include "core/project/store/format_1.hpp"

namespace lutra {

Design withFormat1Defaults(Design design) {
    design.settle(Scope::model(), knobs::result, FixedType{16, 6, true, Rounding::Trn, Overflow::Wrap});
    return design;
}

} // namespace lutra
