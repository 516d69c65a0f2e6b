#include "core/model/layer_facts.hpp"

#include <gtest/gtest.h>

namespace lutra {
namespace {

TEST(LayerFacts, AConvolutionTellsItsWindowAndCountsItsParameters) {
    std::vector<double> kernel(3 * 5 * 2 * 4, 0.5);
    std::fill_n(kernel.begin(), 30, 0);
    const Layer layer{.operation =
                          layers::Convolution{.kernel = {Tensor({3, 5, 2, 4}, kernel)},
                                              .bias = Weights{Tensor::filled({4}, 0)},
                                              .window = {{.size = 3, .stride = 2, .padAfter = 1}, {.size = 5}}},
                      .activation = Activation::of(Function::Tanh)};
    EXPECT_EQ(toString(attributesOf(layer)), "kernel 3×5, stride 2×1, padding 0+1 × 0+0, filters 4, activation tanh");
    EXPECT_EQ(parameterCount(layer), 124);
    EXPECT_EQ(zeroParameterCount(layer), 34);
}

TEST(LayerFacts, AxesCountFromTheBatchAsInTheFrameworks) {
    const Layer layer{.operation = layers::Concatenate{.axis = 1}};
    EXPECT_EQ(toString(attributesOf(layer)), "axis 2");
    EXPECT_EQ(parameterCount(layer), 0);
}

} // namespace
} // namespace lutra
