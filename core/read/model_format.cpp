#include "core/read/model_format.hpp"

#include "core/base/error.hpp"
#include "core/read/containers/hdf5.hpp"
#include "core/read/containers/json.hpp"
#include "core/read/containers/zip.hpp"

#include <algorithm>
#include <array>

namespace lutra {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view pickleAdvice =
    "it is a PyTorch file or another Python pickle, which cannot be read without running its code. Export the model "
    "to ONNX and open that: torch.onnx.export(model.eval(), (example_input,), \"model.onnx\")";
constexpr std::string_view dataAdvice = "it holds NumPy arrays, not a model; give it as data";

struct ForeignFormat {
    std::size_t offset;
    std::string_view signature;
    std::string_view advice;
};

constexpr std::array foreignFormats{
    ForeignFormat{0, "\x80\x02", pickleAdvice},
    ForeignFormat{0, "\x80\x03", pickleAdvice},
    ForeignFormat{0, "\x80\x04", pickleAdvice},
    ForeignFormat{0, "\x80\x05", pickleAdvice},
    ForeignFormat{0, "\x93NUMPY", dataAdvice},
    ForeignFormat{4, "TFL3",
                  "it is a TensorFlow Lite model. Open the Keras model that it was made from, or convert it: "
                  "python -m tf2onnx.convert --tflite model.tflite --output model.onnx"},
    ForeignFormat{4, "ORTM", "it is in ONNX Runtime's own format; open the .onnx file that it was made from"},
    ForeignFormat{5, "\0\0\0{\""sv,
                  "it is a safetensors file, which holds weights without the model's layers. Load them into the model "
                  "and export it: torch.onnx.export(model.eval(), (example_input,), \"model.onnx\")"},
    ForeignFormat{0, "version https://git-lfs",
                  "it is a Git LFS pointer, not the model itself; run 'git lfs pull' to fetch the model"},
    ForeignFormat{0, "<!DOCTYPE html", "it is a web page; download the raw model file instead"},
    ForeignFormat{0, "\x1f\x8b", "it is compressed with gzip; unpack it first"},
    ForeignFormat{0, "SQLite format 3", "it is a database or a Lutra project, not a model"},
};

ModelFormat archiveFormatOf(std::string_view bytes) {
    const ZipReader archive(bytes);
    const auto hasEntryEnding = [&](std::string_view end) {
        return std::ranges::any_of(archive.names(), [&](const std::string& name) { return name.ends_with(end); });
    };
    if (!archive.contains("config.json")) {
        if (hasEntryEnding(".pkl") || hasEntryEnding("/archive_format")) {
            fail("{}", pickleAdvice);
        }
        if (hasEntryEnding(".npy")) {
            fail("{}", dataAdvice);
        }
    }
    return ModelFormat::KerasArchive;
}

/// Protocol buffers have no signature, so this goes by the first fields: a SavedModel has its schema version 1 and
/// then a graph, and a frozen graph starts with a node.
void refuseTensorFlowGraph(std::string_view bytes) {
    const bool isSavedModel = bytes.starts_with("\x08\x01\x12") && bytes.find("serve") != std::string_view::npos;
    const bool isFrozen = bytes.starts_with('\n') && bytes.find("\x12\x0bPlaceholder") != std::string_view::npos;
    if (isSavedModel || isFrozen) {
        fail("it is a TensorFlow {}. Save the Keras model with model.save(\"model.keras\"), or convert it with tf2onnx",
             isSavedModel ? "SavedModel" : "graph");
    }
}

} // namespace

ModelFormat modelFormatOf(std::string_view bytes) {
    if (bytes.empty()) {
        fail("the file is empty");
    }
    if (looksLikeZip(bytes)) {
        return archiveFormatOf(bytes);
    }
    for (const ForeignFormat& format : foreignFormats) {
        if (bytes.substr(std::min(format.offset, bytes.size())).starts_with(format.signature)) {
            fail("{}", format.advice);
        }
    }
    if (looksLikeHdf5(bytes)) {
        return ModelFormat::KerasHdf5;
    }
    refuseTensorFlowGraph(bytes);
    if (looksLikeJson(bytes)) {
        return ModelFormat::KerasJson;
    }
    // ONNX starts with its version, or failing that with its producer or its graph.
    if ("\x08\x12\x3a"sv.find(bytes.front()) == std::string_view::npos) {
        fail("it is not a model that Lutra reads: Keras (.keras, .h5, or JSON with weights) or ONNX");
    }
    return ModelFormat::Onnx;
}

} // namespace lutra
