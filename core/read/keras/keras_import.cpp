#include "core/read/keras/keras_import.hpp"

#include "core/base/text.hpp"
#include "core/read/containers/zip.hpp"
#include "core/read/keras/file/saved_weights.hpp"
#include "core/read/keras/graph.hpp"
#include "core/read/keras/hgq/hgq.hpp"
#include "core/read/keras/support.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace lutra {
namespace {

using keras::Value;

Framework frameworkOf(const std::string& version, const Value& architecture) {
    if (version.starts_with("0.") || version.starts_with("1.")) {
        fail("it was saved by Keras {}; load it in Keras 2 and save it again", version);
    }
    // Only Keras 3 leaves the version out of its JSON, and it names each object's module.
    const bool isKeras3 = version.empty() ? architecture.has("module") : !version.starts_with("2.");
    return isKeras3 ? Framework::Keras3 : Framework::Keras2;
}

/// Before 3.16, Keras's sparsemax took a wrong threshold, and its results did not add up to 1.
void refuseFaultySparsemax(const Model& model, std::string_view version) {
    constexpr int mendedIn = 16;
    const std::vector<std::string_view> numbers = split(version, '.');
    if (numbers.size() >= 2 && (parseInteger(numbers[0]) > 3 || parseInteger(numbers[1]) >= mendedIn)) {
        return;
    }
    for (const Layer& layer : model.layers) {
        if (layer.activation.function == Function::Sparsemax) {
            fail("layer '{}' ({}): Keras before 3.16 computes sparsemax wrongly. Check the model in a newer Keras, and "
                 "save it there as .keras",
                 layer.name, layer.kind);
        }
    }
}

/// `openWeights` is only called for an architecture that is supported.
template <typename OpenWeights>
Model importSaved(std::string_view architectureText, const std::string& fileVersion, const OpenWeights& openWeights) {
    const Json json = parseJson(architectureText);
    const Value architecture(json, "model");
    const std::string version = architecture["keras_version"].text(fileVersion);
    const Framework framework = frameworkOf(version, architecture);
    keras::SavedLayer saved = keras::readArchitecture(architecture, framework);
    Notices notices = keras::checkSupport(saved, framework);
    keras::loadWeights(saved, openWeights(), framework, version);
    Model model = keras::buildModel(saved, framework);
    keras::typeProxyWeights(model);
    refuseFaultySparsemax(model, version);
    std::erase_if(notices, [&](const std::string& notice) { return std::ranges::count(model.notices, notice) > 0; });
    model.notices.insert(model.notices.begin(), notices.begin(), notices.end());
    return model;
}

std::string versionIn(std::string_view metadata) {
    const Json json = parseJson(metadata);
    return Value(json, "metadata")["keras_version"].text("");
}

std::string rootAttribute(const Hdf5File& file, const std::string& name) {
    const auto texts = file.textAttribute("", name);
    return texts && !texts->empty() ? texts->front() : "";
}

} // namespace

Model importKerasHdf5(std::string_view bytes) {
    Hdf5File file = Hdf5File::fromBytes(bytes);
    const std::string architecture = rootAttribute(file, "model_config");
    if (architecture.empty() && keras::holdsKerasWeights(file)) {
        fail("it holds only weights, without the model's layers. Open the JSON file of model.to_json() and give this "
             "file as its weights, or save the whole model with model.save(\"model.keras\")");
    }
    if (architecture.empty()) {
        fail("it is an HDF5 file, but not a Keras model; if it holds samples, give it as data");
    }
    return importSaved(architecture, rootAttribute(file, "keras_version"), [&] { return file; });
}

Model importKerasArchive(std::string_view bytes) {
    const ZipReader archive(bytes);
    if (!archive.contains("config.json")) {
        fail("it is a zip archive, but not a Keras model: it has no config.json");
    }
    const std::string version =
        archive.contains("metadata.json") ? versionIn(archive.read("metadata.json", maxJsonBytes)) : "";
    return importSaved(archive.read("config.json", maxJsonBytes), version, [&] {
        if (!archive.contains("model.weights.h5")) {
            fail("the archive has no model.weights.h5; save the model again with model.save(\"model.keras\")");
        }
        return Hdf5File::fromBytes(archive.read("model.weights.h5"));
    });
}

Model importKerasJson(std::string_view architecture, std::string_view weights, std::string_view metadata) {
    return importSaved(architecture, versionIn(metadata), [&] {
        try {
            Hdf5File file = Hdf5File::fromBytes(weights);
            if (!keras::holdsKerasWeights(file)) {
                fail("it holds no Keras weights");
            }
            return file;
        } catch (const Error& error) {
            fail("its weights file cannot be used: {}", error.what());
        }
    });
}

} // namespace lutra
