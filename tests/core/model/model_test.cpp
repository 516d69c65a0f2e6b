#include "core/model/einsum.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/small_models.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace lutra {
namespace {

using namespace layers;
using ::testing::ElementsAre;
using testing::errorOf;
using ::testing::HasSubstr;

std::vector<double> valuesOf(const Tensor& tensor) {
    return {tensor.values().begin(), tensor.values().end()};
}

Weights ones(const Shape& shape) {
    return {Tensor::filled(shape, 1)};
}

std::vector<Shape> outputsOf(const Shape& input, Operation operation) {
    return testing::chainModel(input, {{"it", "Kind", std::move(operation)}}).layers.back().outputShapes;
}

std::string refusalOf(const Shape& input, const Operation& operation) {
    return errorOf([&] { outputsOf(input, operation); });
}

TEST(Shapes, BroadcastAsInNumpyAndStayWithinLimits) {
    EXPECT_EQ(broadcastShape({4, 1, 3}, {2, 1}), (Shape{4, 2, 3}));
    EXPECT_THAT(errorOf([] { broadcastShape({2}, {3}); }), HasSubstr("(2) and (3)"));
    EXPECT_EQ(elementCount({}), 1);
    EXPECT_THAT(errorOf([] { elementCount({3, 0}); }), HasSubstr("without elements"));
    EXPECT_THAT(errorOf([] { elementCount({1 << 20, 1 << 20, 1 << 24}); }), HasSubstr("the limit"));
}

TEST(Windows, SamePaddingPutsTheOddCellAfter) {
    const WindowAxis axis = WindowAxis{.size = 3, .stride = 2}.paddedSame(4);
    EXPECT_EQ(axis, (WindowAxis{3, 2, 1, 0, 1}));
    EXPECT_THAT(windowSources({4, 1}, {axis}), ElementsAre(0, 1, 2, 2, 3, -1));
    EXPECT_THAT(windowSources({3, 1}, {{.size = 2, .dilation = 2, .padBefore = 1}}), ElementsAre(-1, 1, 0, 2));
}

TEST(Tensors, MoveTheirValues) {
    const Tensor matrix({2, 3}, {1, 2, 3, 4, 5, 6});
    EXPECT_THAT(valuesOf(matrix.transposed({1, 0})), ElementsAre(1, 4, 2, 5, 3, 6));
    EXPECT_THAT(valuesOf(matrix.taken(1, {2, 0})), ElementsAre(3, 1, 6, 4));
    EXPECT_THAT(valuesOf(matrix.sliced(1, 1, 2).broadcastTo({2, 2})), ElementsAre(2, 2, 5, 5));
    EXPECT_THAT(errorOf([&] { matrix.reshaped({4}); }), HasSubstr("cannot be reshaped"));
}

TEST(TrainedWeights, KeepATypeOnlyIfOneHoldsThemWithTheirScale) {
    Weights weights{Tensor({2}, {0.5, -0.75}), FixedType{3, 1}, Tensor({2}, {4, 0.5})};
    EXPECT_THAT(valuesOf(weights.withScaleApplied().values), ElementsAre(2, -0.375));
    EXPECT_EQ(weights.withScaleApplied().trained, (FixedType{6, 3}));
    weights.scale = Tensor({2}, {4, 0.3});
    EXPECT_EQ(weights.withScaleApplied().trained, std::nullopt);
}

TEST(Equations, MustFitTheirOperands) {
    EXPECT_EQ(EinsumEquation("ab,bc->ca", {2, 3}, {3, 4}).shapeOf("ca"), (Shape{4, 2}));
    EXPECT_THAT(errorOf([] { EinsumEquation("ab,bc->ac", {2, 3}, {4, 4}); }), HasSubstr("does not fit"));
    EXPECT_THAT(errorOf([] { EinsumEquation("a,a->z", {2}, {2}); }), HasSubstr("unknown or repeated"));
}

TEST(LayerShapes, FollowTheFrameworks) {
    const Window strided(2, {.size = 3, .stride = 2});
    EXPECT_THAT(outputsOf({7, 5}, Dense{ones({5, 2})}), ElementsAre(Shape{7, 2}));
    EXPECT_THAT(outputsOf({4, 9, 7}, Convolution{ones({3, 3, 2, 6}), {}, strided, 2, true}),
                ElementsAre(Shape{6, 4, 3}));
    EXPECT_THAT(outputsOf({4, 3, 1}, Convolution{.kernel = ones({3, 3, 1, 2}), .window = strided, .transposed = true}),
                ElementsAre(Shape{9, 7, 2}));
    EXPECT_THAT(outputsOf({4, 3, 2}, Reduction{.axes = {0, 1}, .keepsAxes = true}), ElementsAre(Shape{1, 1, 2}));

    const Recurrent::Direction direction{ones({3, 8}), ones({2, 8})};
    const Recurrent both{.directions = {direction, direction}, .returnsSequences = true, .returnsState = true};
    EXPECT_THAT(outputsOf({5, 3}, both), ElementsAre(Shape{5, 4}, Shape{2}, Shape{2}, Shape{2}, Shape{2}));
}

TEST(LayerShapes, WhatDoesNotFitIsRefusedWithTheLayersName) {
    EXPECT_EQ(refusalOf({4}, Dense{ones({5, 2})}), "layer 'it' (Kind): its kernel has the shape (5, 2), not (4, 2)");
    EXPECT_THAT(refusalOf({1}, Dense{{Tensor({1, 1}, {NAN})}}), HasSubstr("NaN or infinity"));
    EXPECT_THAT(refusalOf({2, 1}, Pool{.window = {{.size = 3}}}), HasSubstr("does not fit an input of length 2"));
    EXPECT_THAT(refusalOf({4, 1}, Pool{.window = {{.size = 2, .padBefore = 2}}}), HasSubstr("wholly in the padding"));
    EXPECT_THAT(refusalOf({3}, Reindex{{{3}}}), HasSubstr("reads beyond"));
}

TEST(Builder, NumbersTakenNamesAndDropsWhatNoOutputNeeds) {
    ModelBuilder builder("model", Framework::Keras2);
    const Operand x = builder.add({"x", "Input", Input{{2}}});
    builder.add({"unread", "Dropout", Identity{}, {x}});
    const Operand spare = builder.add({"spare", "Input", Input{{3}}});
    const Operand first = builder.add({"add", "Add", Merge{}, {x, x}});
    const Operand second = builder.add({"add", "Add", Merge{}, {first, x}});
    const Model model = std::move(builder).finish({second}, {spare.layer, x.layer});

    EXPECT_EQ(model.find("unread"), noLayer);
    EXPECT_EQ(model.layers[model.outputs[0].layer].name, "add#2");
    EXPECT_THAT(model.inputShapes(), ElementsAre(Shape{3}, Shape{2}));
    EXPECT_THAT(model.consumers()[model.find("x")], ElementsAre(2, 2, 3));
}

} // namespace
} // namespace lutra
