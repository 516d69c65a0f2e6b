#pragma once

#include "core/read/keras/layers/layer_kind.hpp"

namespace lutra::keras {

/// Where an HGQ2 layer keeps one of its quantisers.
struct QuantiserSlot {
    /// The group of its variables: "kq", "cell/iq"; empty for a Quantizer layer's own.
    std::string group;
    /// Null if the quantiser is switched off.
    Value conf;
};

/// The slot whose group is `name` within `part`, and whose configuration is the option `prefix`, `name`, "_conf".
QuantiserSlot slotOf(const SavedLayer& layer, const std::string& name, const std::string& part = "",
                     const std::string& prefix = "");

/// Appends the variables of a quantiser.
void addRoles(WeightRoles& roles, const QuantiserSlot& slot);
/// Appends the two numbers with which a layer, or a part of it, counts its bit operations in training.
void addCounterRoles(WeightRoles& roles, const SavedLayer& layer, const std::string& part = "");

/// A quantiser of HGQ2 with the widths that it has learned. One that is switched off, or a dummy, changes nothing.
class LearnedQuantiser {
public:
    /// `rank` is that of the values without their batch axis; none means that it quantises weights.
    LearnedQuantiser(const SavedLayer& layer, const QuantiserSlot& slot, std::optional<int> rank = {});

    /// The shape of its widths, which is broadcast against what it quantises.
    const Shape& shape() const { return shape_; }
    /// What it makes of x with the widths at an index, in float32 as in HGQ2.
    float operator()(int index, float x) const;
    Weights applyTo(const Tensor& weights) const;
    /// For values.
    std::optional<Quantiser> forModel() const;
    /// Its types, unless it has none or divides by a scaler that is no power of two. `valueOf` completes it.
    std::optional<ElementTypes> types() const;
    /// What it gives where those types give x.
    float valueOf(float x) const { return x * gain_ + offset_; }

private:
    void readTypes(const SavedLayer& layer, const QuantiserSlot& slot, std::optional<int> rank);

    Shape shape_;
    /// Widths here may be below 1, since the fraction still counts where a type only rounds.
    std::vector<FixedType> types_;
    bool onlyRounds_ = false;
    float scaler_ = 1;
    float gain_ = 1;
    float offset_ = 0;
};

} // namespace lutra::keras
