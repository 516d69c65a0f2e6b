// ONNX's own node tests, from Debian's libonnx-testdata or the folder in ONNX_NODE_TESTS.
// Set ONNX_LIST_REFUSED to see why each case that does not pass is refused.

#include "core/base/files.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/read/onnx/operators/operators.hpp"
#include "core/run/reference/reference.hpp"
#include "tests/core/read/onnx/protos.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace lutra::testing {
namespace {

namespace fs = std::filesystem;
using ::onnx::TensorProto;

/// Which of a case's inputs are the model's. The others become its constants.
enum class Variables { First, AllFloats, None };

struct NodeCase {
    std::string name;
    ::onnx::ModelProto model;
    std::vector<TensorProto> inputs;
    std::vector<TensorProto> outputs;
};

/// Nothing if one is no tensor of the type that the graph declares: sequences, and bfloat16 stored as integers.
std::optional<std::vector<TensorProto>> readTensors(const fs::path& folder, std::string_view stem, const auto& ports) {
    std::vector<TensorProto> tensors(ports.size());
    for (int i = 0; i < ports.size(); ++i) {
        tensors[i].ParseFromString(readFile(folder / "test_data_set_0" / fmt::format("{}_{}.pb", stem, i)));
        if (!ports[i].type().has_tensor_type() || ports[i].type().tensor_type().elem_type() != tensors[i].data_type()) {
            return std::nullopt;
        }
    }
    return tensors;
}

bool usesOnlyClaimedOperators(const ::onnx::GraphProto& graph) {
    return std::ranges::all_of(graph.node(), [](const ::onnx::NodeProto& node) {
        return onnx::findOperator({.op = node.op_type(), .domain = node.domain()}) != nullptr;
    });
}

std::vector<NodeCase> readCases() {
    const char* chosen = std::getenv("ONNX_NODE_TESTS");
    std::vector<NodeCase> cases;
    for (const auto& entry :
         fs::directory_iterator(chosen != nullptr ? chosen : "/usr/share/libonnx-testdata/data/node")) {
        NodeCase next{entry.path().filename().string()};
        next.model.ParseFromString(readFile(entry.path() / "model.onnx"));
        const ::onnx::GraphProto& graph = next.model.graph();
        const bool isClaimed = usesOnlyClaimedOperators(graph);
        const auto inputs = isClaimed ? readTensors(entry.path(), "input", graph.input()) : std::nullopt;
        const auto outputs = inputs ? readTensors(entry.path(), "output", graph.output()) : std::nullopt;
        if (outputs) {
            next.inputs = *inputs;
            next.outputs = *outputs;
            // A case has the oldest opset in which its operator means what it does today.
            auto& opset = *next.model.mutable_opset_import(0);
            opset.set_version(std::max<std::int64_t>(opset.version(), 7));
            cases.push_back(std::move(next));
        }
    }
    return cases;
}

Tensor valuesOf(const TensorProto& tensor) {
    ::onnx::ModelProto holder;
    *holder.mutable_graph()->add_initializer() = tensor;
    return onnx::Value::of(onnx::readGraph(holder.SerializeAsString(), {}).initialisers.begin()->second).numbers();
}

void addConstant(::onnx::GraphProto& graph, const std::string& name, TensorProto tensor) {
    tensor.set_name(name);
    *graph.add_initializer() = std::move(tensor);
}

/// Makes a tensor the only sample of a model input.
Array addVariable(::onnx::GraphProto& graph, const std::string& name, const TensorProto& tensor) {
    const Tensor values = valuesOf(tensor);
    if (std::ranges::any_of(values.values(), [](double x) { return std::isnan(x); })) {
        fail("data with NaN is refused when it is read");
    }
    addInput(graph, name + "/flat", {1, values.size()});
    graph.mutable_input()->rbegin()->mutable_type()->mutable_tensor_type()->set_elem_type(tensor.data_type());
    addIntegers(graph, name + "/shape", {values.shape().begin(), values.shape().end()});
    addNode(graph, "Reshape", {name + "/flat", name + "/shape"}, name);
    return {{values.size()}, {values.values().begin(), values.values().end()}};
}

/// Throws an Error if the case is refused in this form.
std::vector<Array> runCase(const NodeCase& nodeCase, Variables variables) {
    ::onnx::ModelProto proto = nodeCase.model;
    ::onnx::GraphProto& graph = *proto.mutable_graph();
    graph.clear_input();
    std::vector<Array> arrays;
    for (int i = 0; i < sizeOf(nodeCase.inputs); ++i) {
        const TensorProto& tensor = nodeCase.inputs[i];
        const std::string& name = nodeCase.model.graph().input(i).name();
        if (variables == Variables::First
                ? i == 0
                : variables == Variables::AllFloats && tensor.data_type() == TensorProto::FLOAT) {
            arrays.push_back(addVariable(graph, name, tensor));
        } else {
            addConstant(graph, name, tensor);
        }
    }
    // Adding an input that is zero lets a constant be an output, and gives every output a batch axis to drop.
    addInput(graph, "zero", {1, 1});
    arrays.emplace_back(Shape{1}, std::vector{0.0});
    addIntegers(graph, "scalar", {});
    addNode(graph, "Reshape", {"zero", "scalar"}, "zero/scalar");
    for (int i = 0; i < graph.output_size(); ++i) {
        const std::string name = graph.output(i).name();
        std::vector<long long> shape{1};
        shape.insert(shape.end(), nodeCase.outputs[i].dims().begin(), nodeCase.outputs[i].dims().end());
        addIntegers(graph, name + "/shape", shape);
        addNode(graph, "Add", {"zero/scalar", name}, name + "/sum");
        addNode(graph, "Expand", {name + "/sum", name + "/shape"}, name + "/sample");
        graph.mutable_output(i)->set_name(name + "/sample");
    }
    return runFloat(lowerExactly(importProto(proto)), arrays);
}

/// Within the suite's own tolerance, and float32's noise near zero.
::testing::AssertionResult agree(const Array& got, const Tensor& wanted) {
    if (got.sampleShape() != wanted.shape()) {
        return ::testing::AssertionFailure() << toString(got.sampleShape()) << " for " << toString(wanted.shape());
    }
    for (int i = 0; i < wanted.size(); ++i) {
        if (!(std::abs(got.doubles()[i] - wanted[i]) <= 2e-6 + 1e-3 * std::abs(wanted[i]))) {
            return ::testing::AssertionFailure() << got.doubles()[i] << " for " << wanted[i] << " at " << i;
        }
    }
    return ::testing::AssertionSuccess();
}

/// A tensor with one of its axes as the samples.
Array samplesAlong(const Tensor& tensor, int axis) {
    std::vector<int> axes = countingTo(tensor.rank());
    std::rotate(axes.begin(), axes.begin() + axis, axes.begin() + axis + 1);
    const Tensor moved = tensor.transposed(axes);
    return {{moved.shape().begin() + 1, moved.shape().end()}, {moved.values().begin(), moved.values().end()}};
}

/// A recurrent case holds a batch of sequences, so its graph is imported as it is.
void checkRecurrent(const NodeCase& nodeCase) {
    ::onnx::ModelProto proto = nodeCase.model;
    for (int i = 1; i < sizeOf(nodeCase.inputs); ++i) {
        addConstant(*proto.mutable_graph(), proto.graph().input(i).name(), nodeCase.inputs[i]);
    }
    const bool isBatchMajor = nodeCase.name.ends_with("batchwise");
    const std::vector<Array> outputs =
        runFloat(lowerExactly(importProto(proto)), {samplesAlong(valuesOf(nodeCase.inputs[0]), isBatchMajor ? 0 : 1)});
    for (int i = 0; i < sizeOf(outputs); ++i) {
        const Tensor wanted = valuesOf(nodeCase.outputs[i]);
        const Array samples = samplesAlong(wanted, isBatchMajor ? 0 : wanted.rank() - 2);
        EXPECT_EQ(outputs[i].sampleShape(), samples.sampleShape());
        const Shape flat{wanted.size()};
        EXPECT_TRUE(agree({flat, outputs[i].toVector()}, {flat, samples.toVector()}));
    }
}

void check(const NodeCase& nodeCase, Variables variables) {
    const std::string& op = nodeCase.model.graph().node(0).op_type();
    if (variables == Variables::First && (op == "LSTM" || op == "GRU" || op == "RNN")) {
        checkRecurrent(nodeCase);
        return;
    }
    const std::vector<Array> outputs = runCase(nodeCase, variables);
    for (int i = 0; i < sizeOf(outputs); ++i) {
        EXPECT_TRUE(agree(outputs[i], valuesOf(nodeCase.outputs[i]))) << "output " << i;
    }
}

/// The cases that are not refused in this form. None of them may give a wrong answer.
std::set<std::string> accepted(const std::vector<NodeCase>& cases, Variables variables) {
    std::set<std::string> names;
    for (const NodeCase& nodeCase : cases) {
        const std::string label = fmt::format("{} in form {}", nodeCase.name, static_cast<int>(variables));
        SCOPED_TRACE(label);
        try {
            check(nodeCase, variables);
            names.insert(nodeCase.name);
        } catch (const Error& error) {
            if (std::getenv("ONNX_LIST_REFUSED") != nullptr) {
                fmt::print("{}: {}\n", label, error.what());
            }
        }
    }
    return names;
}

TEST(NodeSuite, NoCaseGivesAWrongAnswer) {
    const std::vector<NodeCase> cases = readCases();
    EXPECT_GE(sizeOf(cases), 602);
    std::set<std::string> inAnyForm;
    for (const auto& [variables, count] :
         {std::pair{Variables::First, 500}, {Variables::AllFloats, 478}, {Variables::None, 500}}) {
        std::set<std::string> names = accepted(cases, variables);
        EXPECT_GE(sizeOf(names), count);
        inAnyForm.merge(names);
    }
    EXPECT_GE(sizeOf(inAnyForm), 557);
}

} // namespace
} // namespace lutra::testing
