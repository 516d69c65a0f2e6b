#include "tests/support/networks.hpp"

#include <cmath>

namespace lutra::testing {
namespace {

std::vector<double> normalValues(int count, double deviation, std::mt19937& random) {
    std::normal_distribution<float> normal(0, static_cast<float>(deviation));
    std::vector<double> values(count);
    for (double& value : values) {
        value = normal(random);
    }
    return values;
}

} // namespace

Chain::Chain(const Shape& input, unsigned seed)
    : last_(builder_.add({.name = "x", .kind = "InputLayer", .operation = layers::Input{input}})), random_(seed) {}

Chain& Chain::add(const std::string& name, Operation operation, Activation activation) {
    last_ = builder_.add({name, "Layer", std::move(operation), {last_}, std::move(activation)});
    return *this;
}

Chain& Chain::dense(const std::string& name, int units, Function function) {
    const Weights kernel = normalWeights({channels(), units}, std::sqrt(2.0 / channels()));
    return add(name, layers::Dense{kernel, normalWeights({units}, 0.3)}, Activation::of(function));
}

Chain& Chain::convolution(const std::string& name, int filters) {
    const Weights kernel = normalWeights({3, 3, channels(), filters}, std::sqrt(2.0 / 9 / channels()));
    return add(name, layers::Convolution{kernel, normalWeights({filters}, 0.3), Window(2, {.size = 3})},
               Activation::of(Function::Relu));
}

Chain& Chain::pool(const std::string& name, layers::Pool::Kind kind) {
    return add(name, layers::Pool{kind, Window(2, {.size = 2, .stride = 2})});
}

Chain& Chain::flatten(const std::string& name) {
    return add(name, layers::Rearrange{.shape = Shape{elementCount(builder_.shapeOf(last_))}});
}

Chain& Chain::batchNorm(const std::string& name) {
    const Weights scale = normalWeights({channels()}, 2);
    return add(name, layers::Affine{scale, normalWeights({channels()}, 1)});
}

Chain& Chain::lstm(const std::string& name, int units) {
    const layers::Recurrent::Direction direction{normalWeights({channels(), 4 * units}, std::sqrt(1.0 / channels())),
                                                 normalWeights({units, 4 * units}, std::sqrt(1.0 / units)),
                                                 normalWeights({4 * units}, 0.5)};
    return add(name, layers::Recurrent{.directions = {direction}});
}

Weights Chain::normalWeights(const Shape& shape, double deviation) {
    return {Tensor(shape, normalValues(elementCount(shape), deviation, random_))};
}

Model Chain::finish() {
    return std::move(builder_).finish({last_});
}

Model smallMlp(unsigned seed) {
    Chain chain({16}, seed);
    chain.dense("fc1", 32, Function::Relu).dense("fc2", 16, Function::Relu);
    return chain.dense("out", 5, Function::Softmax).finish();
}

Model smallCnn(unsigned seed) {
    Chain chain({12, 12, 2}, seed);
    chain.convolution("conv1", 4).pool("max", layers::Pool::Kind::Max).batchNorm("norm");
    chain.convolution("conv2", 6).pool("mean", layers::Pool::Kind::Average).flatten("flat");
    return chain.dense("out", 4).finish();
}

Model smallLstm(unsigned seed) {
    Chain chain({10, 4}, seed);
    return chain.lstm("lstm", 8).dense("fc", 8, Function::Tanh).dense("out", 3, Function::Sigmoid).finish();
}

std::vector<Array> normalInputs(const Model& model, int samples, double deviation, unsigned seed) {
    std::mt19937 random(seed + 1000);
    const Shape shape = model.inputShapes().front();
    return {Array(shape, normalValues(samples * elementCount(shape), deviation, random))};
}

} // namespace lutra::testing
