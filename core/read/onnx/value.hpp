#pragma once

#include "core/base/utility.hpp"
#include "core/model/model.hpp"
#include "core/read/onnx/graph.hpp"
#include "core/read/onnx/order.hpp"

namespace lutra::onnx {

/// Where the samples lie in a tensor of the file. Position p on `axis` belongs to sample (p / inner) % size, so the
/// axis may be shared, as in (batch * heads, ...). With a size of 1 nothing can mix samples, and `axis` only says
/// which axis the layers go without.
struct Batch {
    static constexpr int nowhere = -1;

    int size = 1;
    int axis = nowhere;
    int inner = 1;

    /// The same place after `count` axes were put in front.
    Batch shifted(int count) const { return {size, axis == nowhere ? nowhere : axis + count, inner}; }
    bool operator==(const Batch&) const = default;
};

/// The refusal of a node that would make one sample's result depend on another.
class MixesSamples : public Error {
public:
    MixesSamples() : Error("it works across the samples of a batch, and an FPGA design takes them one at a time") {}
};

/// What a tensor of the file stands for: a constant, or a view of a layer's output.
struct Value {
    /// With all the file's axes. For a layer's output it is the shape that a batch of one would have.
    Shape shape;
    DataType type = DataType::Float;
    /// A constant's values, and its scale if it has one, have the whole of `shape`.
    Operand source;
    Order order;
    Batch batch;

    static Value of(const Tensor& values, DataType type = DataType::Float);
    static Value of(const Literal& literal);
    static Value scalar(double number) { return of(Tensor::scalar(number)); }
    /// A constant of one axis, which may be empty.
    static Value list(std::vector<double> numbers, DataType type);

    bool isConstant() const { return source.constant.has_value(); }
    /// Only constants can be.
    bool isEmpty() const;
    int rank() const { return sizeOf(shape); }
    /// The shape with all the samples of the batch.
    Shape fullShape() const;
    /// The shape without the batch axis, unless that is shared.
    Shape sampleShape() const;
    /// The index of an axis that may be counted from the end. Throws an Error if there is no such axis.
    int axis(int number) const;
    /// Ascending.
    std::vector<int> axes(const std::vector<int>& numbers) const;
    /// Throws MixesSamples if the samples lie along one of the axes.
    void requireWithinSample(const std::vector<int>& axes) const;

    /// A constant's values with their scale applied.
    Tensor numbers() const;
    /// A constant's only value, if it has but one, however often.
    std::optional<double> uniform() const;
};

/// Element i of the result is element `sources[i]` of a constant.
Value gathered(const Value& constant, const Shape& shape, const std::vector<int>& sources);
/// A function of each element of a constant, as a constant of the given type.
Value mapped(const Value& constant, DataType type, const std::function<double(double)>& function);
/// The same for two constants that are broadcast together.
Value zipped(const Value& a, const Value& b, DataType type, const std::function<double(double, double)>& function);
/// The positions of one axis of a constant.
Value taken(const Value& constant, int axis, const std::vector<int>& positions);
/// Constants whose shapes differ only along an axis, one after the other.
Value joined(const std::vector<Value>& constants, int axis);
/// Gives a value another shape, which is a full one. Throws an Error if that would split a sample.
Value reshaped(Value value, const Shape& fullShape);
/// The same with axes of extent 1 in front.
Value withRank(Value value, int rank);
/// The part of a constant that meets one sample, where the constant has the rank of a tensor with this batch.
/// Throws MixesSamples if the parts differ.
Value forOneSample(const Value& constant, const Batch& batch);
/// Where the samples lie in a result whose axes are those of the operands. Throws MixesSamples if they disagree.
Batch jointBatch(const std::vector<Value>& operands);

/// A constant as the weights of a product, with its scale reduced to the axes along which it varies.
Weights kernelOf(const Value& constant);
/// The tensor without the axes along which it repeats: they get the extent 1, and leading ones are dropped.
Tensor withoutRepeats(const Tensor& tensor);
/// Rounds as arithmetic in this type does.
double roundedTo(DataType type, double number);
/// The number of elements of a constant that a node makes. Throws an Error if it is absurd.
int foldedCount(const Shape& shape);

} // namespace lutra::onnx
