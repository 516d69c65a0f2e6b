#include "core/read/onnx/functions.hpp"

#include "core/base/error.hpp"
#include "core/model/model.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace lutra::onnx {
namespace {

using ::onnx::AttributeProto;
using ::onnx::FunctionProto;
using ::onnx::GraphProto;
using ::onnx::NodeProto;

/// Fields that are newer than Debian's ONNX library, by their numbers.
constexpr int overloadOfNode = 8;
constexpr int defaultsOfFunction = 11;
constexpr int overloadOfFunction = 13;

constexpr int deepestCalls = 64;
constexpr int mostInlinedNodes = 10 * maxLayers;
constexpr std::size_t mostInlinedBytes = std::size_t{1} << 30;

template <typename Message>
std::vector<std::string> newerFields(const Message& message, int number) {
    // From the bytes, since another build's library may well know the field.
    google::protobuf::UnknownFieldSet fields;
    std::vector<std::string> contents;
    const int count = fields.ParseFromString(message.SerializeAsString()) ? fields.field_count() : 0;
    for (int i = 0; i < count; ++i) {
        const google::protobuf::UnknownField& field = fields.field(i);
        if (field.number() == number && field.type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED) {
            contents.emplace_back(field.length_delimited());
        }
    }
    return contents;
}

/// Turns the nodes of a function into those of one call.
class Instance {
public:
    Instance(const FunctionProto& function, const NodeProto& call, int number)
        : name_(call.name().empty() ? call.op_type() : call.name()), suffix_(fmt::format("@{}", number)) {
        for (int i = 0; i < function.input_size(); ++i) {
            tensors_[function.input(i)] = i < call.input_size() ? call.input(i) : "";
        }
        for (const std::string& bytes : newerFields(function, defaultsOfFunction)) {
            if (AttributeProto attribute; attribute.ParseFromString(bytes)) {
                attributes_[attribute.name()] = attribute;
            }
        }
        for (const AttributeProto& attribute : call.attribute()) {
            attributes_[attribute.name()] = attribute;
        }
    }

    std::string tensor(const std::string& name) const {
        return tensors_.contains(name) ? tensors_.at(name) : name + suffix_;
    }

    void bind(NodeProto& node) const {
        node.set_name(name_ + '/' + (node.name().empty() ? node.op_type() : node.name()));
        for (auto* names : {node.mutable_input(), node.mutable_output()}) {
            for (std::string& name : *names) {
                name = tensor(name);
            }
        }
        google::protobuf::RepeatedPtrField<AttributeProto> written;
        written.Swap(node.mutable_attribute());
        for (AttributeProto& attribute : written) {
            if (attribute.ref_attr_name().empty()) {
                if (attribute.has_g()) {
                    bind(*attribute.mutable_g());
                }
                node.mutable_attribute()->Add(std::move(attribute));
            } else if (attributes_.contains(attribute.ref_attr_name())) {
                (*node.add_attribute() = attributes_.at(attribute.ref_attr_name())).set_name(attribute.name());
            }
        }
    }

private:
    void bind(GraphProto& graph) const {
        const auto rename = [&](auto& parts) {
            for (auto& part : parts) {
                part.set_name(tensor(part.name()));
            }
        };
        rename(*graph.mutable_input());
        rename(*graph.mutable_output());
        rename(*graph.mutable_initializer());
        for (NodeProto& node : *graph.mutable_node()) {
            bind(node);
        }
    }

    std::string name_;
    std::string suffix_;
    std::map<std::string, std::string> tensors_{{"", ""}};
    std::map<std::string, AttributeProto> attributes_;
};

class Inliner {
public:
    explicit Inliner(const ::onnx::ModelProto& model) {
        for (const FunctionProto& function : model.functions()) {
            functions_[{function.domain(), function.name()}][newerFields(function, overloadOfFunction)] = &function;
        }
    }

    void expand(GraphProto& graph, int depth) {
        google::protobuf::RepeatedPtrField<NodeProto> written;
        written.Swap(graph.mutable_node());
        for (NodeProto& node : written) {
            append(std::move(node), graph, depth);
        }
    }

private:
    void append(NodeProto node, GraphProto& graph, int depth) {
        if (depth > deepestCalls) {
            fail("the model's functions call each other without end, at '{}'", node.op_type());
        }
        if (const auto named = functions_.find({node.domain(), node.op_type()}); named != functions_.end()) {
            if (const auto found = named->second.find(newerFields(node, overloadOfNode));
                found != named->second.end()) {
                appendCall(*found->second, node, graph, depth + 1);
                return;
            }
        }
        for (AttributeProto& attribute : *node.mutable_attribute()) {
            if (attribute.has_g()) {
                expand(*attribute.mutable_g(), depth + 1);
            }
        }
        graph.mutable_node()->Add(std::move(node));
    }

    void appendCall(const FunctionProto& function, const NodeProto& call, GraphProto& graph, int depth) {
        const Instance instance(function, call, nodes_++);
        for (NodeProto node : function.node()) {
            instance.bind(node);
            bytes_ += node.ByteSizeLong();
            if (++nodes_ > mostInlinedNodes || bytes_ > mostInlinedBytes) {
                fail("the model is beyond the limit of {} nodes or a gigabyte with its functions written out",
                     mostInlinedNodes);
            }
            append(std::move(node), graph, depth);
        }
        // An output may be one of the inputs, or stand twice.
        for (int i = 0; i < std::min(function.output_size(), call.output_size()); ++i) {
            NodeProto& copy = *graph.add_node();
            copy.set_op_type("Identity");
            copy.add_input(instance.tensor(function.output(i)));
            copy.add_output(call.output(i));
        }
    }

    /// By domain and name, and then by overload.
    std::map<std::pair<std::string, std::string>, std::map<std::vector<std::string>, const FunctionProto*>> functions_;
    int nodes_ = 0;
    std::size_t bytes_ = 0;
};

} // namespace

void inlineFunctions(::onnx::ModelProto& model) {
    if (model.functions_size() == 0) {
        return;
    }
    Inliner(model).expand(*model.mutable_graph(), 0);
    // A graph of nothing but calls need not name a version of ONNX's own operators.
    for (const FunctionProto& function : model.functions()) {
        model.mutable_opset_import()->MergeFrom(function.opset_import());
    }
}

} // namespace lutra::onnx
