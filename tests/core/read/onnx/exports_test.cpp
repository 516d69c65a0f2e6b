// Models that real exporters wrote, against the answers of onnxruntime or qonnx.

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/read/data/array_files.hpp"
#include "core/read/model_source.hpp"
#include "core/read/onnx/operators/operators.hpp"
#include "core/run/emulator/emulator.hpp"
#include "core/run/reference/reference.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace lutra::testing {
namespace {

Model load(const std::string& name) {
    return importModel(readModelSource(fixture("onnx/" + name + ".onnx")));
}

Array arrayOf(const std::string& name, char side, int index) {
    return readArray(fixture("onnx/" + name + ".npz"), fmt::format("{}{}", side, index));
}

void expectClose(const Array& got, const Array& wanted) {
    ASSERT_EQ(got.sampleShape(), wanted.sampleShape());
    const std::vector<double> answers = wanted.toVector();
    const auto [least, most] = std::ranges::minmax(answers);
    for (int i = 0; i < sizeOf(answers); ++i) {
        ASSERT_NEAR(got.doubles()[i], answers[i], 2e-5 * std::max(most, -least)) << "at " << i;
    }
}

void expectRuntimesAnswers(const std::string& name) {
    const Model model = load(name);
    std::vector<Array> inputs;
    for (const Shape& shape : model.inputShapes()) {
        inputs.push_back(arrayOf(name, 'x', sizeOf(inputs)));
        ASSERT_EQ(shape, inputs.back().sampleShape());
    }
    const std::vector<Array> outputs = runFloat(lowerExactly(model), inputs);
    for (int i = 0; i < sizeOf(outputs); ++i) {
        expectClose(outputs[i], arrayOf(name, 'y', i));
    }
}

std::set<std::string> allCases() {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(fixture("onnx"))) {
        if (entry.path().extension() == ".onnx") {
            names.insert(entry.path().stem().string());
        }
    }
    return names;
}

std::string listOf(const std::string& name, std::string Layer::* field) {
    std::vector<std::string> entries;
    for (const Layer& layer : load(name).layers) {
        entries.push_back(layer.*field);
    }
    return join(entries, " ");
}

TEST(Exports, FloatEqualsTheRuntime) {
    ASSERT_GE(allCases().size(), 50U);
    for (const std::string& name : allCases()) {
        SCOPED_TRACE(name);
        EXPECT_NO_THROW(expectRuntimesAnswers(name));
    }
}

TEST(Exports, ThresholdsAndRoundingAwayFromZeroAreExactInFixedPointWithNoSettings) {
    for (const std::string name : {"graph-finn-thresholds", "graph-qonnx-up"}) {
        const std::vector<Array> outputs = emulate(compile(load(name), {}), std::vector{arrayOf(name, 'x', 0)});
        for (int i = 0; i < sizeOf(outputs); ++i) {
            SCOPED_TRACE(fmt::format("{}, output {}", name, i));
            expectClose(outputs[i], arrayOf(name, 'y', i));
        }
    }
}

TEST(Exports, GiveTheLayersThatTheirAuthorsWrote) {
    const std::string functions = "Gelu Dense Gelu Dense Swish Dense Mish Dense HardSwish Dense Softsign Dense Clip";
    const std::string vision = "Conv Transpose Concat Add LayerNormalization Attention Add LayerNormalization Dense "
                               "Gelu Dense Add Gather Dense";
    const std::string encoder = "Attention Add LayerNormalization Dense Relu Dense Add LayerNormalization";
    const std::map<std::string, std::string> kinds{
        {"keras-conv2d", "Pad Transpose Conv Clip ConvTranspose Slice Resize MaxPool Resize Softmax Transpose"},
        {"keras-recurrent", "LSTM Dense GRU LSTM"},
        {"keras-transformer", "Attention Add LayerNormalization Dense Gelu LayerNormalization ReduceMean"},
        {"saved-conv1d-causal-dilated", "Conv Relu Conv"},
        {"saved-deep-sets", "Dense Relu Dense Relu ReduceMean Dense"},
        {"saved-gru-time-major", "GRU"},
        {"saved-lstm-last-step", "LSTM Dense"},
        {"saved-qdq-fake-quant", "Quant Conv Relu Quant Flatten Dense"},
        {"saved-rnn-embedding", "Embedding RNN Dense"},
        {"torch-activations-dynamo18", "Dense " + functions},
        {"torch-activations-script11", "Dense " + functions},
        {"torch-causal-dynamo18", "Embedding Attention"},
        {"torch-causal-script14", "Embedding Attention"},
        {"torch-frames-dynamo18", "Reshape Conv MaxPool Reshape GRU Dense"},
        {"torch-fused-attention-dynamo20", "Attention"},
        {"torch-fused-attention-script16", "Attention"},
        {"torch-time-major-dynamo18", encoder},
        {"torch-time-major-script14", encoder},
        {"torch-vit-dynamo20", vision},
        {"torch-vit-script14", vision},
    };
    for (const auto& [name, wanted] : kinds) {
        EXPECT_EQ(listOf(name, &Layer::kind), "Input " + wanted) << name;
    }
    EXPECT_THAT(listOf("keras-conv1d", &Layer::kind), ::testing::HasSubstr("Conv Scale PRelu Conv"));
    EXPECT_THAT(listOf("keras-dense", &Layer::kind), ::testing::HasSubstr("Mish Dense HardSigmoid"));
}

TEST(Exports, LayersAreNamedAfterTheirModules) {
    EXPECT_EQ(listOf("saved-lstm-last-step", &Layer::name), "input rnn fc");
    EXPECT_EQ(listOf("saved-deep-sets", &Layer::name), "x phi.0 relu phi.2 relu_1 reducemean rho");
    EXPECT_EQ(listOf("saved-tf2onnx-conv2d-nhwc", &Layer::name),
              "conv2d_input conv2d_transpose conv2d conv2d_relu batch_normalization max_pooling2d dense_flatten dense "
              "dense_softmax");
}

TEST(Exports, AReversedSequenceIsReadBackwardsAndAReverseDirectionIsAlsoWrittenSo) {
    const auto directionOf = [](const Layer& layer) {
        return std::get<layers::Recurrent>(layer.operation).directions[0];
    };
    const auto keras = directionOf(load("keras-recurrent").layers.back());
    EXPECT_TRUE(keras.readsBackwards && !keras.writesBackwards);
    const auto onnx = directionOf(load("saved-lstm-direction-reverse").layers.back());
    EXPECT_TRUE(onnx.readsBackwards && onnx.writesBackwards);
    EXPECT_THAT(load("saved-lstm-direction-reverse").layers.back().note, ::testing::HasSubstr("order of the input"));
}

TEST(Exports, AScaleThatIsAPowerOfTwoGoesIntoTheTrainedType) {
    const Model model = load("saved-qonnx-mlp");
    const auto& input = std::get<GridQuantiser>(*model.layers[1].activation.quantiser);
    EXPECT_EQ(toString(input.type), "ap_fixed<7,3,AP_RND_CONV,AP_SAT>");
    EXPECT_FALSE(input.scale || input.low || input.high);
    const auto& dense = std::get<layers::Dense>(model.layers[2].operation);
    EXPECT_EQ(toShortString(*dense.kernel.trained), "<4,0>");
    EXPECT_FALSE(dense.kernel.scale);
    EXPECT_EQ(toShortString(*dense.bias->trained), "<8,2>");
}

TEST(Exports, OtherScalesStayBesideWholeWeights) {
    const Model model = load("graph-qonnx-conv");
    const Weights& kernel = std::get<layers::Convolution>(model.layers[2].operation).kernel;
    EXPECT_EQ(toShortString(*kernel.trained), "<4,4>");
    EXPECT_THAT(std::vector(kernel.scale->values().begin(), kernel.scale->values().end()),
                ::testing::ElementsAre(0.11F, 0.2F, 0.17F));
}

TEST(Manual, ListsEveryOperator) {
    const std::string manual = readFile(sourceFolder() / "docs/onnx.md");
    for (const onnx::Operator& op : onnx::allOperators()) {
        EXPECT_NE(manual.find(fmt::format("`{}`", op.name)), std::string::npos) << op.name;
    }
}

} // namespace
} // namespace lutra::testing
