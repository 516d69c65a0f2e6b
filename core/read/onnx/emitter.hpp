#pragma once

#include "core/model/model_builder.hpp"
#include "core/read/onnx/value.hpp"

namespace lutra::onnx {

/// A layer's output that holds a value, and for each of the value's axes the output's axis.
struct Placed {
    /// Stands for an axis of extent 1 that the output goes without.
    static constexpr int dropped = -1;

    Operand operand;
    std::vector<int> axes;
};

/// Adds layers to a model on behalf of the file's nodes.
class Emitter {
public:
    explicit Emitter(std::string modelName);

    ModelBuilder& builder() { return builder_; }
    const Shape& shapeOf(const Operand& operand) const { return builder_.shapeOf(operand); }
    /// The layers that follow get this node's name and kind.
    void setOrigin(std::string name, std::string kind);

    Operand add(Operation operation, std::vector<Operand> operands, Activation activation = {});
    /// A value's elements in their order, under a shape with as many.
    Operand laidOut(const Value& value, const Shape& shape);
    /// A value in a form that has all of `axes`, for a layer that works along them. It is as stored if that will do.
    Placed placed(const Value& value, const std::vector<int>& axes);
    /// A constant that is broadcast against a value, rearranged to be broadcast against the value's storage instead.
    /// If that would enlarge it, the value is stored anew.
    Weights against(Value& value, const Value& constant);
    /// Applies a function of single elements, which needs no rearranging.
    Value activated(Value value, Activation activation);
    Value transposed(Value value, const std::vector<int>& axes);
    /// The same value, stored in its order and under its own shape.
    Value settled(Value value);

private:
    struct Layout {
        LayerId layer = noLayer;
        int output = 0;
        Order order;
        Shape shape;
        auto operator<=>(const Layout&) const = default;
    };

    /// A name that no layer has yet. The names that users see are given once the layers are final.
    std::string nextName();

    ModelBuilder builder_;
    std::map<std::string, int> nameUses_;
    std::string name_;
    std::string kind_;
    /// Several readers of one value share its rearranging.
    std::map<Layout, Operand> layouts_;
};

/// The value that a layer's output holds in order, with the type and batch of `like`.
Value stored(Operand operand, Shape shape, const Value& like);

} // namespace lutra::onnx
