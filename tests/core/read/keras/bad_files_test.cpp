#include "core/read/containers/zip.hpp"
#include "core/read/keras/qkeras/quantiser_spec.hpp"
#include "core/read/model_source.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

#include <random>

namespace lutra {
namespace {

using namespace std::string_literals;
using ::testing::AllOf;
using testing::errorOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string fixtureBytes(const std::string& path) {
    return readFile(testing::fixture("keras/" + path));
}

std::string refusalOf(const std::string& bytes) {
    return errorOf([&] { importModel({{{"file.bin", bytes}}}); });
}

/// The sequential model in JSON, with the first occurrence of some text replaced.
ModelSource editedSequential(const std::string& from, const std::string& to) {
    std::string architecture = fixtureBytes("keras2/sequential_json/model.json");
    architecture.replace(architecture.find(from), from.size(), to);
    return {{{"model.json", architecture}, {"weights.h5", fixtureBytes("keras2/sequential_json/model_weights.h5")}}};
}

std::string refusalOfEdit(const std::string& from, const std::string& to) {
    return errorOf([&] { importModel(editedSequential(from, to)); });
}

/// A Functional model whose layers 'a' and 'b' read the given layers.
std::string refusalOfGraph(const std::string& aReads, const std::string& bReads) {
    const std::string architecture = fmt::format(
        R"({{"class_name": "Model", "config": {{"input_layers": [["x", 0, 0]], "output_layers": [["b", 0, 0]],
        "layers": [{{"class_name": "InputLayer", "name": "x", "config": {{"batch_input_shape": [null, 2]}}}},
        {{"class_name": "ReLU", "name": "a", "config": {{}}, "inbound_nodes": [[[{}]]]}},
        {{"class_name": "ReLU", "name": "b", "config": {{}}, "inbound_nodes": [[[{}]]]}}]}}}})",
        aReads, bReads);
    const std::string weights = fixtureBytes("keras2/sequential_json/model_weights.h5");
    return errorOf([&] { importModel({{{"model.json", architecture}, {"weights.h5", weights}}}); });
}

TEST(Unsupported, AllLayersAndOptionsComeInOneMessage) {
    EXPECT_THAT(refusalOf(fixtureBytes("keras2/refused_h5/model.h5")),
                AllOf(StartsWith("file.bin: "), HasSubstr("'masked' (Embedding): masking"),
                      HasSubstr("'remembering' (LSTM): stateful"), HasSubstr("'code' (Lambda): Lambda layers hold"),
                      HasSubstr("'local' (LocallyConnected1D)"), HasSubstr("(Dropout): calling it with the argument"),
                      HasSubstr("'by_batch' (QActivation): quantized_bits with alpha='auto'")));
    EXPECT_THAT(
        refusalOf(fixtureBytes("keras3/refused_keras/model.keras")),
        AllOf(HasSubstr("'masking' (Masking): masking"), HasSubstr("the activation 'sin'"), HasSubstr("(Cumsum)")));
}

TEST(Unsupported, SparsemaxOfAKerasThatComputedItWrongly) {
    const std::string bytes = fixtureBytes("keras3/own_activations_keras/model.keras");
    const ZipReader archive(bytes);
    const ModelSource source{{{"config.json", archive.read("config.json")},
                              {"model.weights.h5", archive.read("model.weights.h5")},
                              {"metadata.json", R"({"keras_version": "3.15.1"})"}}};
    EXPECT_THAT(errorOf([&] { importModel(source); }), HasSubstr("before 3.16 computes sparsemax wrongly"));
}

TEST(Unsupported, AnUnknownOptionIsRefusedOnlyIfItIsSet) {
    EXPECT_THAT(refusalOfEdit(R"("units")", R"("gain": 2, "units")"), HasSubstr("'fc1' (Dense): the option gain=2"));
    EXPECT_EQ(refusalOfEdit(R"("units")", R"("gain": null, "gated": false, "units")"), "(no error)");
}

TEST(Unsupported, ModelsThatHardwareCannotTakeSayWhatToDo) {
    EXPECT_THAT(refusalOfEdit("[null, 4]", "[null, null, 4]"), HasSubstr("axis 1 has no fixed length"));
    EXPECT_THAT(refusalOfEdit(R"("Sequential")", R"("MyNet")"), HasSubstr("class MyNet"));
    EXPECT_THAT(refusalOfEdit(R"("keras_version": "2)", R"("keras_version": "1)"), HasSubstr("saved by Keras 1"));
    EXPECT_THAT(refusalOfEdit(R"("axis": [1])", R"("axis": [0])"), HasSubstr("acts on the batch axis"));
}

TEST(BadArchitecture, NamesTheLayerAndTheCause) {
    EXPECT_THAT(refusalOfEdit(R"("units": 5)", R"("units": 6)"),
                HasSubstr("'fc1' (Dense): its kernel has the shape (4, 5), but its options and input call for (4, 6)"));
    EXPECT_THAT(refusalOfEdit(R"("units": 5)", R"("units": "five")"), HasSubstr(R"('units' is "five"; expected a)"));
    EXPECT_THAT(refusalOfEdit(R"("use_bias": true)", R"("use_bias": false)"), HasSubstr("needs 1 weights"));
    EXPECT_THAT(refusalOfEdit("[null, 4]", "[null, 100000, 100000, 4]"), HasSubstr("limit"));
    EXPECT_THAT(refusalOfEdit(R"("units": 5)", R"("units": )"), HasSubstr("model.json: invalid JSON at line 1"));
}

TEST(BadArchitecture, BrokenConnectionsAreRefused) {
    EXPECT_EQ(refusalOfGraph(R"("x", 0, 0)", R"("a", 0, 0)"), "(no error)");
    EXPECT_THAT(refusalOfGraph(R"("b", 0, 0)", R"("a", 0, 0)"), HasSubstr("cycle"));
    EXPECT_THAT(refusalOfGraph(R"("x", 0, 0)", R"("b", 0, 0)"), HasSubstr("cycle"));
    EXPECT_THAT(refusalOfGraph(R"("y", 0, 0)", R"("a", 0, 0)"), HasSubstr("a layer 'y', which the model does not"));
    EXPECT_THAT(refusalOfGraph(R"("x", 0, 0)", R"("a", 3, 0)"), HasSubstr("call 4 of layer 'a'"));
    EXPECT_THAT(refusalOfGraph(R"("x", 0, 0)", R"("a", 0, 1)"), HasSubstr("output 2 of call 1 of layer 'a'"));
}

TEST(BadArchitecture, AnyChangedNumberGivesAModelOrAnError) {
    std::mt19937 random(1);
    int refused = 0;
    for (const char* name : {"keras2/recurrent_keras", "keras2/sequences_keras", "keras2/qkeras_convolutions_keras",
                             "keras2/operators_keras", "keras3/sequential_keras", "keras3/indexing_keras"}) {
        const std::string bytes = fixtureBytes(name + "/model.keras"s);
        const ZipReader archive(bytes);
        const std::string weights = archive.read("model.weights.h5");
        for (int round = 0; round < 25; ++round) {
            std::string architecture = archive.read("config.json");
            const std::size_t at = architecture.find_first_of("123456", random() % (architecture.size() * 9 / 10));
            const std::array numbers{"0", "-1", "7", "99999999", "1e30", "null", "[]"};
            architecture.replace(std::min(at, architecture.size()), 1, numbers.at(random() % numbers.size()));
            const std::string message = errorOf([&] { importModel({{{"m.json", architecture}, {"w.h5", weights}}}); });
            EXPECT_THAT(message, ::testing::AnyOf("(no error)", StartsWith("m.json: ")));
            refused += message != "(no error)" ? 1 : 0;
        }
    }
    EXPECT_GT(refused, 20);
}

TEST(ForeignFiles, AreToldByContentAndGetAdvice) {
    EXPECT_THAT(refusalOf(writeZip({{"archive/data.pkl", "x"}})), HasSubstr("torch.onnx.export("));
    EXPECT_THAT(refusalOf("\x80\x02\x8a\x0a"), HasSubstr("torch.onnx.export("));
    EXPECT_THAT(refusalOf("\x1c\0\0\0TFL3"s), HasSubstr("TensorFlow Lite"));
    EXPECT_THAT(refusalOf("\x40\0\0\0\0\0\0\0{\"w\":"s), HasSubstr("safetensors"));
    EXPECT_THAT(refusalOf("version https://git-lfs.github.com/spec/v1\n"), HasSubstr("git lfs pull"));
    EXPECT_THAT(refusalOf(writeZip({{"x.npy", "x"}})), HasSubstr("give it as data"));
    EXPECT_THAT(refusalOf(writeZip({{"notes.txt", "x"}})), HasSubstr("no config.json"));
    EXPECT_THAT(refusalOf("hello"), HasSubstr("not a model that Lutra reads"));
    EXPECT_EQ(refusalOf(""), "file.bin: the file is empty");
    EXPECT_THAT(refusalOf(fixtureBytes("keras2/sequential_h5/answers.h5")), HasSubstr("not a Keras model"));
    EXPECT_THAT(refusalOf(fixtureBytes("keras2/sequential_json/model_weights.h5")), HasSubstr("only weights"));
    EXPECT_THAT(refusalOf(fixtureBytes("keras3/sequential_weights/model.weights.h5")), HasSubstr("only weights"));
}

TEST(ForeignFiles, TruncatedModelsAreCalledSo) {
    for (const char* path : {"keras2/sequential_h5/model.h5", "keras3/sequential_keras/model.keras"}) {
        const std::string bytes = fixtureBytes(path);
        EXPECT_THAT(refusalOf(bytes.substr(0, bytes.size() / 2)), HasSubstr("truncated"));
    }
}

TEST(ModelFiles, JsonNeedsWeightsBesideItOrGiven) {
    const testing::ScratchFolder folder;
    const auto architecture = folder.write("tagger.json", fixtureBytes("keras2/sequential_json/model.json"));
    EXPECT_THAT(errorOf([&] { readModelSource(architecture); }), HasSubstr("tagger_weights.h5"));
    const auto whole = folder.write("whole.keras", fixtureBytes("keras2/sequential_h5/model.h5"));
    const Model model = importModel(readModelSource(architecture, whole));
    EXPECT_EQ(model.name, "tagger");
    EXPECT_NE(model.hash, importModel(readModelSource(whole)).hash);
    EXPECT_THAT(errorOf([&] { readModelSource(whole, whole); }), HasSubstr("holds its own weights"));
    EXPECT_THAT(errorOf([&] { importModel(readModelSource(architecture, architecture)); }),
                HasSubstr("its weights file cannot be used"));
}

TEST(ModelFiles, ASavedModelFolderGetsAdvice) {
    const testing::ScratchFolder folder;
    folder.write("saved_model.pb", "");
    EXPECT_THAT(errorOf([&] { readModelSource(folder.path()); }), HasSubstr("SavedModel"));
}

/// An ONNX model of one initialiser, whose values are in another file.
std::string onnxWithExternalData(const std::string& location) {
    const auto field = [](char tag, const std::string& content) {
        return std::string{tag, static_cast<char>(content.size())} + content;
    };
    const std::string entry = field('\x0a', "location") + field('\x12', location);
    const std::string tensor = "\x08\x01\x10\x01" + field('\x42', "w") + field('\x6a', entry) + "\x70\x01";
    return "\x08\x08" + field('\x3a', field('\x2a', tensor));
}

TEST(ModelFiles, ExternalDataComesOnlyFromTheModelsFolder) {
    const testing::ScratchFolder folder;
    std::filesystem::create_directory(folder / "model");
    std::filesystem::create_symlink(folder.write("outside", "1234"), folder / "model/link");
    folder.write("model/inside", "5678");
    const auto read = [&](const std::string& location) {
        return readModelSource(folder.write("model/model.onnx", onnxWithExternalData(location)));
    };
    EXPECT_EQ(read("inside").files.at(1).bytes, "5678");
    EXPECT_THAT(errorOf([&] { read("absent"); }), HasSubstr("is missing"));
    for (const std::string& location : {"../outside"s, "link"s, (folder / "outside").string()}) {
        EXPECT_THAT(errorOf([&] { read(location); }), HasSubstr("outside the model's folder")) << location;
    }
}

TEST(QuantiserText, TakesPositionsKeywordsAndBlanks) {
    const keras::QuantiserSpec spec = keras::parseQuantiser(" quantized_bits(6, 2, keep_negative=False, alpha='auto')");
    EXPECT_EQ(spec.bits(), 6);
    EXPECT_EQ(spec.integerBits(), 2);
    EXPECT_FALSE(spec.flag("keep_negative", true));
    EXPECT_TRUE(spec.fitsScale());
    EXPECT_EQ(keras::parseQuantiser("quantized_relu()").bits(), 8);
}

TEST(QuantiserText, FaultsAreNamed) {
    const auto faultOf = [](const char* text) { return errorOf([&] { keras::parseQuantiser(text).bits(); }); };
    EXPECT_THAT(faultOf("quantised_bits(4)"), HasSubstr("did you mean 'quantized_bits'"));
    EXPECT_THAT(faultOf("quantized_bits(4"), HasSubstr("closing parenthesis"));
    EXPECT_THAT(faultOf("quantized_bits(0)"), HasSubstr("from 1 to 64"));
    EXPECT_THAT(faultOf("quantized_bits(n)"), HasSubstr("expected a number"));
    EXPECT_THAT(faultOf("quantized_bits(4, elements_per_scale=2)"), HasSubstr("'elements_per_scale'"));
    EXPECT_THAT(faultOf("quantized_bits(4, qnoise_factor=0.5)"), HasSubstr("qnoise_factor=0.5"));
    EXPECT_THAT(faultOf("quantized_ulaw(1, 2, 3, 4, 5)"), HasSubstr("too many arguments"));
}

TEST(QuantiserText, ACallInsideACallLosesItsArgumentsAsInQKerasAndSaysSo) {
    const Model model = importModel(editedSequential(R"("Dropout", "config": {)",
                                                     R"-("QActivation", "config": {"name": "q",
        "activation": "quantized_relu(quantized_bits(4, 2))"}, "unused": {)-"));
    const Activation& activation = model.layers.at(model.find("q")).activation;
    EXPECT_EQ(std::get<GridQuantiser>(activation.quantiser.value()).type.width, 8);
    EXPECT_THAT(model.notices, ::testing::ElementsAre(HasSubstr("QKeras ignores the arguments")));
}

} // namespace
} // namespace lutra
