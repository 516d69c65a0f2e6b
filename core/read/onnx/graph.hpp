#pragma once

#include "core/model/tensor.hpp"

#include <functional>
#include <map>
#include <optional>
#include <string_view>

/// An ONNX file as plain values, so that only its reader needs Protobuf.
namespace lutra::onnx {

/// The element types that can be read, under ONNX's own codes.
enum class DataType {
    Float = 1,
    UInt8 = 2,
    Int8 = 3,
    UInt16 = 4,
    Int16 = 5,
    Int32 = 6,
    Int64 = 7,
    Bool = 9,
    Float16 = 10,
    Double = 11,
    UInt32 = 12,
    UInt64 = 13,
    BFloat16 = 16,
    UInt4 = 21,
    Int4 = 22,
    UInt2 = 25,
    Int2 = 26,
};

inline bool isHalf(DataType type) {
    return type == DataType::Float16 || type == DataType::BFloat16;
}

struct TypeTraits {
    DataType type = DataType::Float;
    int bits = 32;
    bool isWhole = false;
    bool isSigned = true;
};

/// Throws an Error for a code that is not a DataType, such as that of text.
TypeTraits traitsOf(long long code);
TypeTraits traitsOf(DataType type);

/// A tensor that is written in the file. Unlike a Tensor it may be empty: then `shape` has a 0 and `values` is unused.
struct Literal {
    Shape shape;
    Tensor values;
    DataType type = DataType::Float;
};

struct Graph;

struct Attribute {
    std::vector<double> numbers;
    std::vector<std::string> texts;
    std::optional<Literal> tensor;
    std::shared_ptr<const Graph> graph;
};

using Attributes = std::map<std::string, Attribute, std::less<>>;

struct Node {
    /// Never empty.
    std::string name;
    std::string op;
    /// Empty for ONNX's own operators.
    std::string domain;
    /// An empty name is an optional tensor that was left out.
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
    Attributes attributes;

    bool has(std::string_view key) const { return attributes.contains(key); }
    /// Throws an Error if there is none.
    const Attribute& attribute(std::string_view key) const;
    double real(std::string_view key, double otherwise) const;
    int integer(std::string_view key, int otherwise) const;
    std::vector<int> integers(std::string_view key, std::vector<int> otherwise = {}) const;
    std::string text(std::string_view key, std::string_view otherwise) const;
    const Graph& subgraph(std::string_view key) const;
};

/// An input of a graph.
struct Port {
    /// An extent that the file leaves open.
    static constexpr int open = -1;

    std::string name;
    std::optional<Shape> shape;
    /// ONNX's code, which need not be a DataType.
    int type = 0;
};

struct Graph {
    std::string name;
    /// Those that no initialiser fills.
    std::vector<Port> inputs;
    std::vector<std::string> outputs;
    std::map<std::string, Literal> initialisers;
    std::vector<Node> nodes;
    /// The version of ONNX's own operators.
    int opset = 0;
};

/// The tensors that a node reads, with those that its subgraphs read.
std::vector<std::string> tensorsReadBy(const Node& node);
/// Drops the nodes that no output depends on, and puts each of the others after those that it reads.
/// Throws an Error if there is a cycle.
void sortNodes(Graph& graph);

/// ONNX writes "to the end" as the largest int64. This clamps to where sums of a few such numbers still fit an int.
int toInteger(double number);
std::vector<int> toIntegers(std::span<const double> numbers);

/// Parses a model file and sorts its nodes. Throws an Error if it is not ONNX, or is damaged.
Graph readGraph(std::string_view bytes, const std::function<std::string(const std::string&)>& readExternal);
/// The files that readGraph will ask for, each once.
std::vector<std::string> externalFilesOf(std::string_view bytes);

} // namespace lutra::onnx
