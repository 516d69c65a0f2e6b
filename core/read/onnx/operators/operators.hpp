#pragma once

#include "core/read/onnx/call.hpp"

namespace lutra::onnx {

struct Operator {
    std::string_view name;
    /// Gives the node's outputs, or the first few of them.
    Values (*convert)(const Call&) = nullptr;
    /// Those that `convert` honours, refuses or knows not to matter, between blanks. Any other is refused.
    std::string_view attributes;
    /// QONNX's operators are found under whichever domain the file puts them in, and its channels-last forms of
    /// ONNX's own under any that ends in "channels_last".
    enum class Domain { Onnx, Any, ChannelsLast };
    Domain domain = Domain::Onnx;
};

using Operators = std::vector<Operator>;

/// Each file of this folder has one family.
Operators activationOperators();
Operators arithmeticOperators();
Operators attentionOperators();
Operators channelsLastOperators();
Operators constantOperators();
Operators controlOperators();
Operators finnOperators();
Operators logicOperators();
Operators moveOperators();
Operators normalisationOperators();
Operators productOperators();
Operators quantiserOperators();
Operators recurrentOperators();
Operators reductionOperators();
Operators resizeOperators();
Operators shapeOperators();
Operators windowOperators();

const Operators& allOperators();
/// Null if the node's operator is not supported.
const Operator* findOperator(const Node& node);
/// Throws one Error that lists all unsupported operators and attributes.
void requireSupported(const Graph& graph);

// The steps that operators of several families are made of. Each folds constants.

/// An operation on two values, with broadcasting.
Value combined(const Call& call, layers::Merge::Kind kind, Value a, Value b);
/// One Merge layer on any number of values, with broadcasting. At least one is no constant.
Value merged(const Call& call, layers::Merge::Kind kind, Values values);
Value applied(const Call& call, const Value& value, const Activation& activation);
Value clamped(const Call& call, const Value& value, std::optional<double> low, std::optional<double> high);
/// To whole numbers.
Value rounded(const Call& call, const Value& value, Rounding rounding);
/// The result keeps the axes, with an extent of 1.
Value reduced(const Call& call, layers::Reduction::Kind kind, const Value& value, const std::vector<int>& axes);
/// One list an axis, as in layers::Reindex, of positions in the full shape.
Value reindexed(const Call& call, Value value, std::vector<std::vector<int>> positions, double fill = 0);
Value concatenated(const Call& call, Values parts, int axis);
/// Without these axes, which are ascending and have the extent 1.
Value squeezed(Value value, const std::vector<int>& axes);
/// With axes of extent 1 at these places of the result, which are ascending.
Value unsqueezed(Value value, const std::vector<int>& axes);
/// A list with one entry for each position on an axis, shaped to be broadcast against a value of this rank.
Value alongAxis(const Value& list, int axis, int rank);

/// An image (batch, spatial..., channels) as (batch, channels, spatial...), and back.
Value channelsFirst(const Call& call, const Value& image);
Value channelsLast(const Call& call, const Value& image);

/// A function of single elements under its ONNX name, with ONNX's defaults for absent parameters.
Activation activationNamed(std::string_view op, std::optional<double> first = {}, std::optional<double> second = {});
Activation clip(std::optional<double> low, std::optional<double> high);
double evaluate(layers::Merge::Kind kind, double a, double b);
/// A mask's minus infinities as numbers, if only softmaxes read the node's output.
Value withFiniteMask(const Call& call, const Value& value);

} // namespace lutra::onnx
