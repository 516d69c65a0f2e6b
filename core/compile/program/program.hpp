#pragma once

#include "core/compile/program/primitives.hpp"
#include "core/model/tensor.hpp"

#include <optional>

namespace lutra {

/// One sample's tensor, a constant or an accumulator. Each has one type in a Plan.
struct Value {
    Shape shape;
    /// An index into Model::layers.
    int layer = 0;
    /// What it is to its layer, for people: "weights", "accumulator", "cell state". Not unique.
    std::string role;
    /// The knob that sets its type; empty if the type follows from others and loses nothing.
    std::string knob;
    /// A constant's values before they are cast.
    std::optional<Tensor> constant;
};

/// A value as the model file lays it out. Inside a Program, channels are last wherever that saves a transposition.
struct Port {
    ValueId value = noValue;
    /// In the file's layout.
    Shape shape;
    /// Element i in the file's layout is element order[i] of the value. Empty if the two agree.
    std::vector<int> order;

    int positionOf(int element) const { return order.empty() ? element : order[element]; }
};

/// A model as primitives, each after those whose outputs it reads. A layer's nodes are consecutive.
struct Program {
    std::vector<Value> values;
    std::vector<Node> nodes;
    /// No node computes these. In fixed point, the data is cast to their types.
    std::vector<Port> inputs;
    /// Never constants, but an output may be an input, another output, or read by later nodes.
    std::vector<Port> outputs;
    /// For each layer of the model, its outputs after its activation. A layer into which a BatchNormalization is
    /// folded has none: what it computes is then that BatchNormalization's output.
    std::vector<std::vector<Port>> layerOutputs;

    const Shape& shapeOf(ValueId value) const { return values[value].shape; }
    int sizeOf(ValueId value) const { return elementCount(values[value].shape); }
    bool isConstant(ValueId value) const { return values[value].constant.has_value(); }
};

} // namespace lutra
