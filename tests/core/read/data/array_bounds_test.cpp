#include "core/read/data/array_bounds.hpp"

#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>

namespace lutra {
namespace {

template <typename Real>
Array zerosWith(Real value, std::size_t place) {
    const auto values = std::make_shared<std::vector<Real>>(11);
    values->at(place) = value;
    return {{},
            values->size(),
            sizeof(Real) == 4 ? Array::Element::Float32 : Array::Element::Float64,
            {values, values->data()}};
}

template <typename Real>
void expectEveryPlaceSeen() {
    for (std::size_t place = 0; place < 11; ++place) {
        EXPECT_TRUE(isSurelyWithin(zerosWith<Real>(2, place), -1, 2));
        EXPECT_FALSE(isSurelyWithin(zerosWith<Real>(3, place), -1, 2));
        EXPECT_FALSE(isSurelyWithin(zerosWith<Real>(-2, place), -1, 2));
        EXPECT_FALSE(isSurelyWithin(zerosWith<Real>(NAN, place), -1, 2));
        EXPECT_FALSE(isSurelyWithin(zerosWith<Real>(INFINITY, place), -DBL_MAX, DBL_MAX));
    }
}

TEST(ArrayBounds, SeesAValueInEveryPlace) {
    expectEveryPlaceSeen<float>();
    expectEveryPlaceSeen<double>();
}

TEST(ArrayBounds, DoesNotRoundABoundOutwards) {
    const double almostOne = 1 - std::ldexp(1, -40);
    EXPECT_FALSE(isSurelyWithin(zerosWith(1.0F, 0), -1, almostOne));
    EXPECT_FALSE(isSurelyWithin(zerosWith(-1.0F, 0), -almostOne, 1));
}

} // namespace
} // namespace lutra
