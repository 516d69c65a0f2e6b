#pragma once

#include "core/model/model_builder.hpp"
#include "core/read/data/array.hpp"

#include <random>

namespace lutra::testing {

/// Builds a chain of layers with seeded random weights, scaled so that signals keep their size.
class Chain {
public:
    explicit Chain(const Shape& input, unsigned seed = 1);

    Chain& add(const std::string& name, Operation operation, Activation activation = {});
    Chain& dense(const std::string& name, int units, Function function = Function::Linear);
    /// 3 by 3, without padding, and with a ReLU.
    Chain& convolution(const std::string& name, int filters);
    Chain& pool(const std::string& name, layers::Pool::Kind kind);
    Chain& flatten(const std::string& name);
    Chain& batchNorm(const std::string& name);
    Chain& lstm(const std::string& name, int units);
    Weights normalWeights(const Shape& shape, double deviation);
    /// Its input is named "x".
    Model finish();

private:
    int channels() const { return builder_.shapeOf(last_).back(); }

    ModelBuilder builder_{"chain", Framework::Keras3};
    Operand last_;
    std::mt19937 random_;
};

/// Small classifiers. The layers of the first are x, fc1, fc2 and out.
Model smallMlp(unsigned seed = 1);
Model smallCnn(unsigned seed = 1);
Model smallLstm(unsigned seed = 1);

/// One array of normally distributed samples for a model with one input.
std::vector<Array> normalInputs(const Model& model, int samples, double deviation = 1, unsigned seed = 1);

} // namespace lutra::testing
