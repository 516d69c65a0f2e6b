#include "core/model/design/design.hpp"
#include "core/model/weight_slots.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/small_models.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;

Model twoByTwo(double first = 0.3) {
    return chainModel(
        {2}, {{.name = "fc", .kind = "Dense", .operation = layers::Dense{{Tensor({2, 2}, {first, 1, 2, 3})}}}});
}

OwnWeights kernelFor(const Model& model, std::vector<double> values) {
    return {model, {{{"fc", "kernel"}, Tensor({2, 2}, std::move(values))}}};
}

TEST(OwnWeights, AreNamedByTheirContentAndEnterTheNumericHash) {
    const Model model = twoByTwo();
    Design one;
    Design same;
    Design other;
    one.setWeights(kernelFor(model, {0.5, 0, 2, 3}));
    same.setWeights(kernelFor(twoByTwo(), {0.5, -0.0, 2, 3}));
    other.setWeights(kernelFor(model, {0.25, 0, 2, 3}));
    EXPECT_EQ(one, same);
    EXPECT_EQ(one.numericHash(), same.numericHash());
    EXPECT_NE(one, other);
    EXPECT_NE(one.numericHash(), other.numericHash());
    EXPECT_NE(one.numericHash(), Design().numericHash());
    one.setWeights({});
    EXPECT_EQ(one.numericHash(), Design().numericHash());
}

TEST(OwnWeights, TakeThePlaceOfTheModelsAndMayAddABias) {
    const Model model = twoByTwo();
    const OwnWeights weights(
        model, {{{"fc", "kernel"}, Tensor({2, 2}, {0.5, 0, -2, 1})}, {{"fc", "bias"}, Tensor({2}, {0.1, 1})}});
    const Model retrained = weights.appliedTo(model);
    const std::vector<WeightSlot> slots = weightSlotsOf(retrained.layers[1]);
    ASSERT_EQ(slots.size(), 2U);
    EXPECT_THAT(slots[0].weights->values.values(), ::testing::ElementsAre(0.5, 0, -2, 1));
    EXPECT_EQ(slots[0].weights->trained, (FixedType{3, 2}));
    EXPECT_EQ(slots[1].weights->values[0], 0.1);
    EXPECT_FALSE(slots[1].weights->trained);
    EXPECT_TRUE(weights.changes("fc"));
    EXPECT_FALSE(weights.changes("x"));
}

TEST(OwnWeights, AreRefusedWhereTheyDoNotBelong) {
    const Model model = twoByTwo();
    const auto errorFor = [&](const OwnWeights::Place& place, const Tensor& tensor) {
        return errorOf([&] { return OwnWeights(model, {{place, tensor}}); });
    };
    EXPECT_THAT(errorOf([&] { kernelFor(model, {1, 0, 0, 1}).appliedTo(twoByTwo(0.4)); }), HasSubstr("another model"));
    EXPECT_THAT(errorFor({"fc2", "kernel"}, Tensor::filled({2, 2}, 1)), HasSubstr("no such layer"));
    EXPECT_THAT(errorFor({"fc", "kernal"}, Tensor::filled({2, 2}, 1)), HasSubstr("did you mean 'kernel'"));
    EXPECT_THAT(errorFor({"fc", "kernel"}, Tensor::filled({2, 3}, 1)), HasSubstr("shape of its output"));
    EXPECT_THAT(errorFor({"fc", "kernel"}, Tensor::filled({2, 2}, NAN)), HasSubstr("NaN"));
}

} // namespace
} // namespace lutra::testing
