#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/read/onnx/functions.hpp"
#include "core/read/onnx/graph.hpp"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <set>

namespace lutra::onnx {
namespace {

using ::onnx::TensorProto;

::onnx::ModelProto parse(std::string_view bytes) {
    ::onnx::ModelProto model;
    // An empty file parses too, but has no graph.
    if (bytes.size() > std::numeric_limits<int>::max() || !model.ParseFromArray(bytes.data(), sizeOf(bytes)) ||
        !model.has_graph()) {
        fail("this is not an ONNX model, or it is truncated or damaged");
    }
    inlineFunctions(model);
    return model;
}

double fromFloat16(std::uint64_t bits) {
    const int exponent = static_cast<int>((bits >> 10) & 31);
    const auto fraction = static_cast<double>(bits & 1023);
    double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31) {
        magnitude = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
    }
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

/// The number that the low bits of a word stand for.
double decode(std::uint64_t bits, const TypeTraits& traits) {
    switch (traits.type) {
    case DataType::Float:
        return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    case DataType::Double:
        return std::bit_cast<double>(bits);
    case DataType::Float16:
        return fromFloat16(bits);
    case DataType::BFloat16:
        return std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16));
    default:
        const int spare = 64 - traits.bits;
        return traits.isSigned ? static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare)
                               : static_cast<double>(bits << spare >> spare);
    }
}

/// Little-endian elements; those of fewer than 8 bits share bytes, the first in the low bits.
std::vector<double> decodeRaw(std::string_view bytes, const TypeTraits& traits, std::size_t count) {
    const std::size_t needed = ceilDivide<std::size_t>(count * traits.bits, 8);
    if (bytes.size() != needed) {
        fail("it has {} bytes, and its shape needs {}", bytes.size(), needed);
    }
    std::vector<double> values(count);
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t firstBit = i * traits.bits;
        std::uint64_t bits = 0;
        for (int byte = ceilDivide(traits.bits, 8) - 1; byte >= 0; --byte) {
            bits = bits << 8 | static_cast<unsigned char>(bytes[firstBit / 8 + byte]);
        }
        values[i] = decode(bits >> firstBit % 8, traits);
    }
    return values;
}

std::vector<double> decodeFields(const TensorProto& tensor, const TypeTraits& traits, std::size_t count) {
    if (traits.bits < 8) {
        return decodeRaw(std::string(tensor.int32_data().begin(), tensor.int32_data().end()), traits, count);
    }
    std::vector<double> values(tensor.float_data().begin(), tensor.float_data().end());
    values.insert(values.end(), tensor.double_data().begin(), tensor.double_data().end());
    values.insert(values.end(), tensor.int64_data().begin(), tensor.int64_data().end());
    values.insert(values.end(), tensor.uint64_data().begin(), tensor.uint64_data().end());
    for (const std::int32_t word : tensor.int32_data()) {
        values.push_back(decode(static_cast<std::uint32_t>(word), traits));
    }
    return values;
}

std::optional<std::string> externalEntry(const TensorProto& tensor, std::string_view key) {
    for (const auto& entry : tensor.external_data()) {
        if (entry.key() == key) {
            return entry.value();
        }
    }
    return std::nullopt;
}

bool isExternal(const TensorProto& tensor) {
    return tensor.data_location() == TensorProto::EXTERNAL;
}

void collectExternalFiles(const ::onnx::GraphProto& graph, std::set<std::string>& files) {
    const auto collect = [&](const TensorProto& tensor) {
        if (isExternal(tensor)) {
            files.insert(externalEntry(tensor, "location").value_or(""));
        }
    };
    std::ranges::for_each(graph.initializer(), collect);
    for (const auto& node : graph.node()) {
        for (const auto& attribute : node.attribute()) {
            collect(attribute.t());
            if (attribute.has_g()) {
                collectExternalFiles(attribute.g(), files);
            }
        }
    }
}

Port readPort(const ::onnx::ValueInfoProto& info) {
    const auto& type = info.type().tensor_type();
    Port port{info.name(), std::nullopt, type.elem_type()};
    if (type.has_shape()) {
        port.shape.emplace();
        for (const auto& axis : type.shape().dim()) {
            port.shape->push_back(axis.dim_value() > 0 ? toInteger(static_cast<double>(axis.dim_value())) : Port::open);
        }
    }
    return port;
}

class Reader {
public:
    Reader(int opset, std::function<std::string(const std::string&)> readExternal)
        : opset_(opset), readExternal_(std::move(readExternal)) {}

    Graph readGraph(const ::onnx::GraphProto& proto) {
        if (proto.sparse_initializer_size() > 0) {
            fail("sparse initialisers are not supported; save the weights as dense tensors");
        }
        Graph graph{.name = proto.name(), .opset = opset_};
        for (const TensorProto& tensor : proto.initializer()) {
            graph.initialisers[tensor.name()] = readLiteral(tensor);
        }
        for (const auto& input : proto.input()) {
            if (!graph.initialisers.contains(input.name())) {
                graph.inputs.push_back(readPort(input));
            }
        }
        for (const auto& output : proto.output()) {
            graph.outputs.push_back(output.name());
        }
        for (const auto& node : proto.node()) {
            graph.nodes.push_back(readNode(node));
        }
        sortNodes(graph);
        return graph;
    }

private:
    Node readNode(const ::onnx::NodeProto& proto) {
        Node node{.name = proto.name(),
                  .op = proto.op_type(),
                  .domain = proto.domain() == "ai.onnx" ? "" : proto.domain(),
                  .inputs = {proto.input().begin(), proto.input().end()},
                  .outputs = {proto.output().begin(), proto.output().end()}};
        if (node.name.empty()) {
            node.name = fmt::format("{}_{}", node.op, unnamed_[node.op]++);
        }
        for (const auto& attribute : proto.attribute()) {
            node.attributes[attribute.name()] = readAttribute(attribute);
        }
        return node;
    }

    Attribute readAttribute(const ::onnx::AttributeProto& proto) {
        Attribute attribute{.numbers = {proto.floats().begin(), proto.floats().end()},
                            .texts = {proto.strings().begin(), proto.strings().end()}};
        attribute.numbers.insert(attribute.numbers.end(), proto.ints().begin(), proto.ints().end());
        // Some writers leave out a field that is zero.
        if (proto.has_f() || proto.type() == ::onnx::AttributeProto::FLOAT) {
            attribute.numbers = {proto.f()};
        } else if (proto.has_i() || proto.type() == ::onnx::AttributeProto::INT) {
            attribute.numbers = {static_cast<double>(proto.i())};
        } else if (proto.has_s()) {
            attribute.texts = {proto.s()};
        } else if (proto.has_t()) {
            attribute.tensor = readLiteral(proto.t());
        } else if (proto.has_g()) {
            attribute.graph = std::make_shared<const Graph>(readGraph(proto.g()));
        }
        return attribute;
    }

    Literal readLiteral(const TensorProto& tensor) try {
        const TypeTraits traits = traitsOf(tensor.data_type());
        Literal literal{.shape = toIntegers(std::vector<double>(tensor.dims().begin(), tensor.dims().end())),
                        .type = traits.type};
        if (literal.shape == Shape{0}) {
            return literal;
        }
        const int count = elementCount(literal.shape);
        // Many tensors may name the same bytes of an external file.
        elements_ += count;
        if (elements_ > maxLiteralElements) {
            fail("the model has more than {} weights, which is the limit", maxLiteralElements);
        }
        const bool isRaw = isExternal(tensor) || tensor.has_raw_data();
        literal.values = {literal.shape,
                          isRaw ? decodeRaw(rawBytes(tensor, ceilDivide(1LL * count * traits.bits, 8LL)), traits, count)
                                : decodeFields(tensor, traits, count)};
        return literal;
    } catch (const Error& error) {
        fail("tensor '{}': {}", tensor.name(), error.what());
    }

    std::string_view rawBytes(const TensorProto& tensor, long long length) {
        if (!isExternal(tensor)) {
            return tensor.raw_data();
        }
        const std::string location = externalEntry(tensor, "location").value_or("");
        if (!files_.contains(location)) {
            files_[location] = readExternal_(location);
        }
        const std::string_view file = files_[location];
        const long long offset = parseInteger(externalEntry(tensor, "offset").value_or("0")).value_or(-1);
        if (offset < 0 || offset > std::ssize(file) - length) {
            fail("its bytes lie outside '{}', which is truncated or belongs to another model", location);
        }
        return file.substr(offset, length);
    }

    static constexpr long long maxLiteralElements = 2LL * maxTensorElements;

    int opset_;
    std::function<std::string(const std::string&)> readExternal_;
    std::map<std::string, std::string> files_;
    std::map<std::string, int> unnamed_;
    long long elements_ = 0;
};

} // namespace

Graph readGraph(std::string_view bytes, const std::function<std::string(const std::string&)>& readExternal) {
    const ::onnx::ModelProto model = parse(bytes);
    int opset = 0;
    for (const auto& entry : model.opset_import()) {
        if (opset == 0 && (entry.domain().empty() || entry.domain() == "ai.onnx")) {
            opset = toInteger(static_cast<double>(entry.version()));
        }
    }
    return Reader(opset, readExternal).readGraph(model.graph());
}

std::vector<std::string> externalFilesOf(std::string_view bytes) {
    std::set<std::string> files;
    collectExternalFiles(parse(bytes).graph(), files);
    return {files.begin(), files.end()};
}

} // namespace lutra::onnx
