#include "core/base/files.hpp"
#include "core/read/onnx/onnx_import.hpp"
#include "tests/core/read/onnx/protos.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

/// A model with the input x and the output y, to which a test adds the nodes.
class Sketch {
public:
    explicit Sketch(const std::vector<long long>& shape, int opset = 17) {
        proto_.add_opset_import()->set_version(opset);
        addInput(graph(), "x", shape);
        graph().add_output()->set_name("y");
    }

    ::onnx::GraphProto& graph() { return *proto_.mutable_graph(); }

    Sketch& node(const std::string& op, const std::vector<std::string>& inputs, const std::string& output = "y") {
        addNode(graph(), op, inputs, output);
        return *this;
    }

    /// Gives the last node an attribute.
    Sketch& with(const std::string& name, const std::vector<long long>& values) {
        ::onnx::AttributeProto& attribute = *graph().mutable_node()->rbegin()->add_attribute();
        attribute.set_name(name);
        attribute.mutable_ints()->Add(values.begin(), values.end());
        return *this;
    }

    Sketch& constant(const std::string& name, const std::vector<long long>& values) {
        addIntegers(graph(), name, values);
        return *this;
    }

    Model model() const { return importProto(proto_); }
    std::string error() const {
        return errorOf([&] { model(); });
    }

private:
    ::onnx::ModelProto proto_;
};

TEST(Refusals, ListAllUnsupportedOperatorsAndAttributesAtOnce) {
    Sketch sketch({1, 4});
    sketch.node("Sinh", {"x"}, "a").node("Sinh", {"a"}, "b").node("Tan", {"b"}, "c").node("Det", {"x"}, "unused");
    EXPECT_THAT(sketch.node("Relu", {"c"}).with("leak", {1}).error(),
                AllOf(HasSubstr("Sinh (node 'Sinh_0' and 1 more)"), HasSubstr("Tan (node 'Tan_0')"),
                      HasSubstr("Relu with the attribute leak"), Not(HasSubstr("Det"))));
}

TEST(Refusals, ATestForNanWhereOneCanArise) {
    EXPECT_THAT(Sketch({1, 4}).node("Sqrt", {"x"}, "root").node("Neg", {"root"}, "a").node("IsNaN", {"a"}).error(),
                HasSubstr("fixed point has no NaN"));
}

TEST(Refusals, AnOperatorOfAnotherDomainIsNotOnnxsOwn) {
    Sketch sketch({1, 4});
    addNode(sketch.graph(), "Gelu", {"x"}, "y").set_domain("com.example");
    EXPECT_THAT(sketch.error(), HasSubstr("com.example.Gelu"));
}

TEST(Refusals, SayTheWayRound) {
    Sketch trees({1, 4}, 0);
    addNode(trees.graph(), "TreeEnsembleRegressor", {"x"}, "y").set_domain("ai.onnx.ml");
    EXPECT_THAT(trees.error(), AllOf(HasSubstr("TreeEnsembleRegressor"), HasSubstr("conifer")));
    Sketch hardware({1, 4});
    addNode(hardware.graph(), "MVAU_hls", {"x"}, "y").set_domain("finn.custom_op.fpgadataflow.hls");
    EXPECT_THAT(hardware.error(), HasSubstr("before FINN converted"));
}

TEST(Outputs, ThatAreConstantAreLeftOutUnlessNoneRemains) {
    Sketch sketch({1, 4});
    sketch.constant("scale", {2}).node("Relu", {"x"}).graph().add_output()->set_name("scale");
    EXPECT_THAT(sketch.model().outputShapes(), ElementsAre(Shape{4}));
    EXPECT_THAT(sketch.model().notices, ElementsAre(HasSubstr("'scale' is a constant")));
    EXPECT_THAT(Sketch({1, 4}).constant("y", {1}).error(), HasSubstr("does not depend"));
}

TEST(BadFiles, AFunctionThatCallsItselfIsRefused) {
    ::onnx::ModelProto proto;
    addNode(*proto.mutable_graph(), "Again", {"x"}, "y");
    proto.add_functions()->set_name("Again");
    *proto.mutable_functions(0)->add_node() = proto.graph().node(0);
    EXPECT_THAT(errorOf([&] { importProto(proto); }), HasSubstr("without end"));
}

TEST(Refusals, NameTheNodeAndTheOption) {
    EXPECT_THAT(Sketch({1, 4}).node("LpNormalization", {"x"}).with("p", {1}).error(),
                HasSubstr("node 'LpNormalization_0' (LpNormalization): p=1 is not supported"));
    EXPECT_THAT(Sketch({1, 4}).node("Reshape", {"x", "x"}).error(), HasSubstr("shape depends on the model's inputs"));
    EXPECT_THAT(Sketch({1, 4}, 6).node("Relu", {"x"}).error(), HasSubstr("opset 6"));
}

TEST(Refusals, OnlyTheBatchMayBeOpen) {
    EXPECT_THAT(Sketch({-1, -1, 3}).node("Relu", {"x"}).error(), HasSubstr("not the batch axis"));
    EXPECT_THAT(Sketch({1, 3, -1}).node("Relu", {"x"}).error(), HasSubstr("not the batch axis"));
    EXPECT_THAT(Sketch({1, -1, 3}).node("Relu", {"x"}).error(), HasSubstr("not the batch axis"));
    EXPECT_THAT(Sketch({5, -1, 3}).node("Relu", {"x"}).model().inputShapes(), ElementsAre(Shape{5, 3}));
}

TEST(Refusals, SamplesMayNotBeMixed) {
    const auto mixes = HasSubstr("across the samples");
    EXPECT_THAT(Sketch({-1, 4}).node("Softmax", {"x"}).with("axis", {0}).error(), mixes);
    EXPECT_THAT(Sketch({-1, 4}).node("ReduceMean", {"x"}).error(), mixes);
    EXPECT_THAT(Sketch({-1, 4}).node("Concat", {"x", "x"}).with("axis", {0}).error(), mixes);
    EXPECT_THAT(Sketch({-1, 4}).node("Transpose", {"x"}, "t").node("MatMul", {"x", "t"}).error(), mixes);
}

TEST(Batches, AnOpenOneMayBeBakedInFurtherOn) {
    const Model model = Sketch({-1, 2, 3}).constant("shape", {1, 6}).node("Reshape", {"x", "shape"}).model();
    EXPECT_THAT(model.outputShapes(), ElementsAre(Shape{6}));
}

TEST(Batches, AModelWithoutOneSaysSo) {
    const Model model = Sketch({3, 4}).node("Softmax", {"x"}).with("axis", {0}).model();
    EXPECT_THAT(model.inputShapes(), ElementsAre(Shape{3, 4}));
    EXPECT_THAT(model.notices, ElementsAre(HasSubstr("no batch axis")));
}

TEST(BadFiles, ForeignEmptyAndTruncatedOnesAreRefused) {
    const std::string whole = readFile(fixture("onnx/saved-residual.onnx"));
    for (const std::string& bytes : {std::string(), std::string("a,b\n1,2\n"), whole.substr(0, whole.size() / 2)}) {
        EXPECT_THAT(errorOf([&] { importOnnx(bytes, {}); }), HasSubstr("not an ONNX model"));
    }
}

TEST(BadFiles, BrokenGraphsAreRefused) {
    EXPECT_THAT(Sketch({1, 4}).node("Add", {"x", "y"}, "a").node("Relu", {"a"}).error(), HasSubstr("cycle"));
    EXPECT_THAT(Sketch({1, 4}).node("Relu", {"nowhere"}).error(), HasSubstr("'nowhere'"));
    EXPECT_THAT(Sketch({1, 4}).node("Relu", {"x"}).node("Tanh", {"x"}).error(), HasSubstr("two nodes"));
}

TEST(BadFiles, NodesNeedNotBeInOrder) {
    EXPECT_EQ(Sketch({1, 4}).node("Relu", {"a"}).node("Tanh", {"x"}, "a").model().layers.back().kind, "Relu");
}

TEST(BadFiles, AbsurdShapesAreRefusedBeforeAnythingIsAllocated) {
    const auto limit = HasSubstr("limit");
    EXPECT_THAT(Sketch({1, 1LL << 40}).node("Relu", {"x"}).error(), limit);
    EXPECT_THAT(Sketch({1, 4}).constant("n", {1, 1LL << 40}).node("Tile", {"x", "n"}).error(), limit);
    Sketch filled({1, 1});
    filled.constant("shape", {10000, 10000}).node("ConstantOfShape", {"shape"}, "c").node("Add", {"x", "c"});
    EXPECT_THAT(filled.error(), limit);
    Sketch claimed({1, 1});
    claimed.constant("c", {1}).node("Add", {"x", "c"}).graph().mutable_initializer(0)->set_dims(0, 100000000);
    EXPECT_THAT(claimed.error(), HasSubstr("tensor 'c': 1 values do not fill"));
}

TEST(BadFiles, AnEndlessLoopIsRefused) {
    Sketch sketch({1, 4});
    ::onnx::AttributeProto& attribute = *addNode(sketch.graph(), "Loop", {"", "", "x"}, "y").add_attribute();
    attribute.set_name("body");
    for (const char* name : {"step", "goes on", "carried"}) {
        addInput(*attribute.mutable_g(), name, {});
    }
    attribute.mutable_g()->add_output()->set_name("goes on");
    attribute.mutable_g()->add_output()->set_name("carried");
    EXPECT_THAT(sketch.error(), HasSubstr("limit"));
}

TEST(ExternalData, IsListedAndChecked) {
    const std::string bytes = readFile(fixture("onnx/saved-mlp-external-data.onnx"));
    EXPECT_THAT(onnxExternalFiles(bytes), ElementsAre("saved-mlp-external-data.data"));
    EXPECT_THAT(errorOf([&] { importOnnx(bytes, [](const std::string&) { return std::string(100, '\0'); }); }),
                HasSubstr("outside 'saved-mlp-external-data.data'"));
}

} // namespace
} // namespace lutra::testing
