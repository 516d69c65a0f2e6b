#include "core/read/model_source.hpp"

#include "core/base/files.hpp"
#include "core/read/containers/json.hpp"
#include "core/read/keras/keras_import.hpp"
#include "core/read/model_format.hpp"
#include "core/read/onnx/onnx_import.hpp"

#include <algorithm>
#include <array>
#include <fstream>

namespace lutra {
namespace fs = std::filesystem;
namespace {

/// Runs an action, and puts the file's name in front of its Error.
template <typename Action>
auto naming(const std::string& file, const Action& action) {
    try {
        return action();
    } catch (const Error& error) {
        fail("{}: {}", file, error.what());
    }
}

[[noreturn]] void refuseFolder(const fs::path& folder) {
    if (std::error_code ignored; fs::exists(folder / "saved_model.pb", ignored)) {
        fail("{}: it is a TensorFlow SavedModel. Save the Keras model with model.save(\"model.keras\"), or convert "
             "it: python -m tf2onnx.convert --saved-model FOLDER --output model.onnx",
             folder.string());
    }
    fail("{}: it is a folder; open the model file in it", folder.string());
}

constexpr std::array unzippedKerasFiles{"config.json", "model.weights.h5", "metadata.json"};

bool isUnzippedKeras(const fs::path& folder) {
    return std::ranges::all_of(unzippedKerasFiles, [&](const char* name) {
        std::error_code ignored;
        return fs::is_regular_file(folder / name, ignored);
    });
}

ModelSource readUnzippedKeras(const fs::path& folder) {
    ModelSource source;
    for (const std::string_view name : unzippedKerasFiles) {
        const fs::path path = folder / name;
        source.files.push_back(
            {std::string(name), readFile(path, name.ends_with(".json") ? maxJsonBytes : maxFileBytes), path});
    }
    // The first file's name is the model's, if that has none of its own.
    source.files.front().name = fs::absolute(folder / "x").lexically_normal().parent_path().stem().string() + ".json";
    return source;
}

/// JSON has a lower limit than other model files, and its first bytes show it.
std::uintmax_t sizeLimitOf(const fs::path& path) {
    std::string start(4096, '\0');
    if (std::error_code ignored; fs::is_regular_file(path, ignored)) {
        std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    }
    return looksLikeJson(start) ? maxJsonBytes : maxFileBytes;
}

fs::path weightsBeside(const fs::path& architecture, std::string_view text) {
    if (text.find("\"class_name\"") == std::string_view::npos) {
        fail("it is JSON, but does not describe a Keras model; a design is given with --config");
    }
    const auto sibling = [&](const char* end) { return architecture.parent_path() / (architecture.stem() += end); };
    for (const char* end : {"_weights.h5", ".weights.h5", ".h5"}) {
        if (std::error_code ignored; fs::is_regular_file(sibling(end), ignored)) {
            return sibling(end);
        }
    }
    fail(
        "it holds a Keras model's layers without their weights. Put those beside it as {}, or give them with --weights",
        sibling("_weights.h5").filename().string());
}

/// A model must not make Lutra read, and then embed in a project, a file from outside the model's folder.
fs::path externalPath(const fs::path& model, const std::string& name) {
    std::error_code error;
    const fs::path folder = fs::weakly_canonical(fs::absolute(model, error).parent_path(), error);
    fs::path path = fs::weakly_canonical(folder / name, error);
    const fs::path inside = path.lexically_relative(folder);
    if (error || fs::path(name).is_absolute() || name.find('\0') != std::string::npos || inside.empty() ||
        *inside.begin() == "..") {
        fail("its external data '{}' lies outside the model's folder; copy the file into that folder", name);
    }
    if (!fs::is_regular_file(path, error)) {
        fail("its external data '{}' is missing; keep that file beside the model", name);
    }
    return path;
}

void addCompanions(ModelSource& source, const fs::path& path, const fs::path& weights) {
    const ModelFormat format = modelFormatOf(source.files.front().bytes);
    if (format == ModelFormat::KerasJson) {
        const fs::path found = weights.empty() ? weightsBeside(path, source.files.front().bytes) : weights;
        source.files.push_back({found.filename().string(), readFile(found), found});
    } else if (!weights.empty()) {
        fail("it holds its own weights; a weights file goes only with a Keras model in JSON");
    } else if (format == ModelFormat::Onnx) {
        for (const std::string& name : onnxExternalFiles(source.files.front().bytes)) {
            const fs::path found = externalPath(path, name);
            source.files.push_back({name, readFile(found), found});
        }
    }
}

Model importFiles(const std::vector<ModelSource::File>& files) {
    const std::string& bytes = files.front().bytes;
    switch (modelFormatOf(bytes)) {
    case ModelFormat::KerasHdf5:
        return importKerasHdf5(bytes);
    case ModelFormat::KerasArchive:
        return importKerasArchive(bytes);
    case ModelFormat::KerasJson:
        if (files.size() < 2) {
            fail("its weights file is missing");
        }
        return importKerasJson(bytes, files[1].bytes, files.size() > 2 ? files[2].bytes : "{}");
    case ModelFormat::Onnx:
        break;
    }
    return importOnnx(bytes, [&](const std::string& name) {
        const auto file = std::ranges::find(files.begin() + 1, files.end(), name, &ModelSource::File::name);
        if (file == files.end()) {
            fail("its external data '{}' is missing", name);
        }
        return file->bytes;
    });
}

/// The names that frameworks give by default, with or without a number, say less than the file's.
bool isDefaultName(const std::string& name) {
    const std::string stem = name.substr(0, name.find_last_not_of("_0123456789") + 1);
    const auto defaults = {"",           "model",     "sequential",       "functional",
                           "main_graph", "torch_jit", "torch-jit-export", "tf2onnx"};
    return std::ranges::find(defaults, stem) != defaults.end();
}

} // namespace

ModelSource readModelSource(const fs::path& path, const fs::path& weights) {
    const fs::path folder = path.filename() == "config.json" ? path.parent_path() : path;
    if (weights.empty() && isUnzippedKeras(folder)) {
        return readUnzippedKeras(folder);
    }
    if (std::error_code ignored; fs::is_directory(path, ignored)) {
        refuseFolder(path);
    }
    ModelSource source;
    source.files.push_back({path.filename().string(), readFile(path, sizeLimitOf(path)), path});
    naming(path.string(), [&] { addCompanions(source, path, weights); });
    return source;
}

Model importModel(const ModelSource& source) {
    if (source.files.empty()) {
        fail("there is no model file");
    }
    const std::string& fileName = source.files.front().name;
    Model model = naming(fileName, [&] { return importFiles(source.files); });
    if (isDefaultName(model.name)) {
        model.name = fs::path(fileName).stem().string();
    }
    Hasher hasher;
    for (const ModelSource::File& file : source.files) {
        hasher.add(file.bytes);
        if (!file.path.empty()) {
            model.sourcePaths.push_back(fs::absolute(file.path).string());
        }
    }
    model.hash = hasher.value();
    return model;
}

} // namespace lutra
