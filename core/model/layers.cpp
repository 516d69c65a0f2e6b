#include "core/model/layers.hpp"

#include "core/base/error.hpp"

#include <cmath>

namespace lutra::layers {

Affine Affine::ofBatchNorm(const Tensor& gamma, const Tensor& beta, const Tensor& mean, const Tensor& variance,
                           double epsilon) {
    if (gamma.size() != mean.size() || beta.size() != mean.size() || variance.size() != mean.size()) {
        fail("the four weights of a batch normalisation differ in size");
    }
    std::vector<double> scale(mean.size());
    std::vector<double> bias(mean.size());
    for (int i = 0; i < mean.size(); ++i) {
        const float factor =
            static_cast<float>(gamma[i]) / std::sqrt(static_cast<float>(variance[i]) + static_cast<float>(epsilon));
        scale[i] = factor;
        bias[i] = static_cast<float>(beta[i]) - factor * static_cast<float>(mean[i]);
    }
    return {{Tensor(mean.shape(), std::move(scale))}, {Tensor(mean.shape(), std::move(bias))}};
}

} // namespace lutra::layers
