#include "core/compile/lower/lower.hpp"
#include "core/run/emulator/emulator.hpp"
#include "core/run/reference/reference.hpp"
#include "tests/support/networks.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;

Plan foldedIntoNext(const Model& model, Design design = {}) {
    design.set(Scope::model(), knobs::precision, FixedType{28, 8, true, Rounding::Rnd, Overflow::Sat});
    design.set(Scope::layer("norm"), knobs::fold, "next");
    return compile(model, design);
}

void expectFoldedAndRight(const Model& model, const Plan& plan) {
    const std::vector<Array> inputs = normalInputs(model, 8);
    EXPECT_THAT(plan.notices, ElementsAre());
    EXPECT_EQ(plan.findSetting(model.find("norm"), "scale"), nullptr);
    EXPECT_THAT(emulate(plan, inputs)[0].toVector(),
                Pointwise(DoubleNear(2e-4), runFloat(lowerExactly(model), inputs)[0].toVector()));
}

Model normalisedConvolution(const WindowAxis& axis, int groups) {
    Chain chain({5, 4});
    const Weights kernel = chain.normalWeights({axis.size, 4 / groups, 6}, 0.5);
    return chain.batchNorm("norm")
        .add("conv", layers::Convolution{.kernel = kernel, .window = {axis}, .groups = groups})
        .finish();
}

TEST(FoldingIntoTheNextLayer, KeepsTheFunction) {
    for (const Model& model :
         {Chain({4}).batchNorm("norm").dense("fc", 3).finish(), Chain({3, 4}).batchNorm("norm").dense("fc", 3).finish(),
          Chain({5, 5, 2}).batchNorm("norm").convolution("conv", 3).finish(),
          normalisedConvolution({.size = 2, .stride = 2}, 2)}) {
        expectFoldedAndRight(model, foldedIntoNext(model));
    }
}

TEST(FoldingIntoTheNextLayer, ReachesPastDropoutAndFlattening) {
    const Model model = Chain({4, 4, 1})
                            .convolution("conv", 3)
                            .batchNorm("norm")
                            .add("dropout", layers::Identity())
                            .flatten("flat")
                            .dense("fc", 2)
                            .finish();
    const Plan plan = foldedIntoNext(model);
    expectFoldedAndRight(model, plan);
    for (const char* layer : {"norm", "dropout", "flat"}) {
        EXPECT_TRUE(plan.program.layerOutputs[model.find(layer)].empty()) << layer;
    }
}

TEST(FoldingIntoTheNextLayer, CombinesWithAFoldFromBehind) {
    const Model model = Chain({4}).batchNorm("norm").dense("fc", 3).batchNorm("after").finish();
    Design design;
    design.set(Scope::layer("after"), knobs::fold, "yes");
    const Plan plan = foldedIntoNext(model, design);
    expectFoldedAndRight(model, plan);
    EXPECT_EQ(plan.findSetting(model.find("after"), "scale"), nullptr);
}

TEST(FoldingIntoTheNextLayer, IsRefusedWherePaddingWouldBeShifted) {
    const Model model = normalisedConvolution({.size = 3, .padBefore = 1, .padAfter = 1}, 1);
    const Plan plan = foldedIntoNext(model);
    EXPECT_THAT(plan.notices, ElementsAre(HasSubstr("norm: not folded")));
    EXPECT_NE(plan.findSetting(model.find("norm"), "scale"), nullptr);
}

} // namespace
} // namespace lutra::testing
