#pragma once

#include "core/compile/program/element_bounds.hpp"

#include <cstdint>

namespace lutra {

struct Layer;

/// How many bits each element of one tensor of a layer takes. For a weight they run from the highest to the lowest
/// one of its magnitude. For a value they are the wires that carry it: none if it is constant, or if nothing needs it.
struct WidthMap {
    /// "Weights", "Output".
    std::string label;
    /// A layer's output has the layout of the model file.
    Port port;
    std::vector<std::uint8_t> bits;
    int mostBits = 0;
    double meanBits = 0;
    /// The share of the elements that have no bits.
    double zeroShare = 0;
    bool holdsWeights = false;

    /// The last axis runs along a row.
    int columns() const { return port.shape.empty() ? 1 : port.shape.back(); }
    /// "up to 7 bits, 1.9 on average; 61% have none".
    std::string summary() const;
};

/// The widths of the weights and values of a Plan's layers. Making it takes time in step with the multiplications.
class PlanWidths {
public:
    explicit PlanWidths(std::shared_ptr<const Plan> plan);

    /// The layer's weights, its values that have a type for each element, and its output.
    std::vector<WidthMap> mapsOf(int layer) const;
    /// "(3, 5): 4 bits, -0.5 to 0.4375 in steps of 0.0625".
    std::string describe(const WidthMap& map, int element) const;

private:
    WidthMap mapOf(std::string label, const Port& port) const;

    std::shared_ptr<const Plan> plan_;
    ElementBounds bounds_;
};

/// The maps of one layer, with what describes their elements.
struct LayerWidths {
    int layer = 0;
    std::shared_ptr<const PlanWidths> widths;
    std::vector<WidthMap> maps;
    /// See describeParameters.
    std::string parameters;
};

/// The share of the weights in these maps that the design makes zero; nothing if none of them is of weights.
std::optional<double> zeroShareOfWeights(const std::vector<WidthMap>& maps);
/// "1088 parameters; 0% are zero in the model, 12% in this design". Empty for a layer that has none.
std::string describeParameters(const Layer& layer, const std::vector<WidthMap>& maps);

} // namespace lutra
