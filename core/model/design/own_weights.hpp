#pragma once

#include "core/base/hash.hpp"
#include "core/model/tensor.hpp"

#include <map>

namespace lutra {

struct Model;

/// Retrained weights that a design uses in place of its model's. They never change, copies share them, and their hash
/// names them.
class OwnWeights {
public:
    struct Place {
        std::string layer;
        /// See WeightSlot.
        std::string slot;
        auto operator<=>(const Place&) const = default;
    };
    /// Laid out as in the Model, with any scale multiplied in. Places that are left out keep the model's weights.
    using Tensors = std::map<Place, Tensor>;

    /// Throws an Error that names the layer if the tensors do not fit the model.
    OwnWeights(const Model& model, Tensors tensors);
    /// For weights that are read back. They are checked when they are applied.
    OwnWeights(Hash madeFor, Tensors tensors);

    const Tensors& tensors() const { return *tensors_; }
    /// The weightsFingerprint of the model from which they were made.
    Hash madeFor() const { return madeFor_; }
    Hash hash() const { return hash_; }
    bool changes(const std::string& layer) const;

    /// The model with these weights. Those that a type of modest width holds exactly count as trained with it.
    /// Throws an Error if they were made for another model, or do not fit.
    Model appliedTo(const Model& model) const;

    bool operator==(const OwnWeights& other) const { return hash_ == other.hash_; }

private:
    std::shared_ptr<const Tensors> tensors_;
    Hash madeFor_ = 0;
    Hash hash_ = 0;
};

/// Of the layers that have weights, and of those. Unlike Model::hash it survives saving the same model again.
Hash weightsFingerprint(const Model& model);

} // namespace lutra
