#pragma once

#include "core/read/keras/layers/layer_kind.hpp"

namespace lutra::keras {

/// The variables of a batch normalisation, with a prefix such as "batchnorm/" if it is part of another layer.
WeightRoles batchNormRoles(const SavedLayer& layer, const std::string& prefix);

struct BatchNormWeights {
    Tensor gamma;
    Tensor beta;
    Tensor mean;
    Tensor variance;
    double epsilon = 0;

    /// All in the given shape, with ones and zeros for a gamma or beta that the layer does not have.
    BatchNormWeights(const SavedLayer& layer, const std::string& prefix, const Shape& shape);
};

} // namespace lutra::keras
