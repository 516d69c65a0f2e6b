#include "core/read/keras/file/saved_layer.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/read/keras/file/nodes.hpp"

namespace lutra::keras {
namespace {

using Form = SavedLayer::Form;

Form formOf(const std::string& className) {
    if (className == "Sequential" || className == "Functional" || className == "Model") {
        return Form::Model;
    }
    if (className == "InputLayer") {
        return Form::Input;
    }
    if (className == "TimeDistributed") {
        return Form::TimeDistributed;
    }
    return className == "PruneLowMagnitude" ? Form::Pruned : Form::Plain;
}

/// As Keras spells it: "QConv2DBatchnorm" is "q_conv2d_batchnorm", and "PReLU" is "p_re_lu".
std::string snakeCase(std::string_view name) {
    const auto isLower = [&](std::size_t i) { return i < name.size() && name[i] >= 'a' && name[i] <= 'z'; };
    std::string spaced;
    for (std::size_t i = 0; i < name.size(); ++i) {
        if (i > 0 && name[i] >= 'A' && name[i] <= 'Z' && (isLower(i - 1) || isLower(i + 1))) {
            spaced += '_';
        }
        spaced += name[i];
    }
    return lowered(spaced);
}

Value batchShapeIn(const Value& options) {
    return options["batch_input_shape"].orElse(options["batch_shape"]);
}

/// The input that a Sequential leaves implicit, whose shape its first layer or one inside that states.
SavedLayer implicitInput(const SavedLayer& model, const Value& buildConfig) {
    SavedLayer input{.form = Form::Input, .className = "InputLayer", .name = model.inner.front().name + "_input"};
    for (const SavedLayer* first = &model; input.batchShape.isNull() && !first->inner.empty();) {
        first = &first->inner.front();
        input.batchShape = first->batchShape;
        input.dataType = first->options["input_dtype"].orElse(first->dataType);
    }
    input.batchShape = input.batchShape.orElse(model.options["build_input_shape"]).orElse(buildConfig["input_shape"]);
    return input;
}

void chainMembers(SavedLayer& model, const Value& buildConfig) {
    if (model.inner.front().form != Form::Input) {
        model.inner.insert(model.inner.begin(), implicitInput(model, buildConfig));
    }
    for (int i = 1; i < sizeOf(model.inner); ++i) {
        model.inner[i].nodes = {{SavedArgument{.sources = {{.member = i - 1}}}}};
    }
    model.inputs = {{.member = 0}};
    model.outputs = {{.member = sizeOf(model.inner) - 1}};
}

class ArchitectureReader {
public:
    explicit ArchitectureReader(Framework framework) : framework_(framework) {}

    SavedLayer read(const Value& entry, std::string attribute) {
        if (++layers_ > maxLayers) {
            fail("the model has more than {} layers, which is the limit", maxLayers);
        }
        SavedLayer layer{.className = classNameOf(entry), .options = entry["config"]};
        layer.attribute = std::move(attribute);
        layer.form = formOf(layer.className);
        layer.name = entry["name"].orElse(layer.options["name"]).text(snakeCase(layer.className));
        layer.batchShape = batchShapeIn(layer.options);
        layer.dataType = layer.options["dtype"];
        if (layer.form == Form::Model) {
            readMembers(layer, entry["build_config"]);
        } else if (layer.form == Form::TimeDistributed || layer.form == Form::Pruned) {
            layer.inner.push_back(read(layer.options["layer"], "layer"));
        } else if (layer.className == "Bidirectional" || layer.className == "QBidirectional") {
            const Value forward = layer.options["layer"];
            layer.inner.push_back(read(forward, "forward_layer"));
            layer.inner.push_back(read(layer.options["backward_layer"].orElse(forward), "backward_layer"));
        } else if (layer.className == "RNN") {
            layer.inner.push_back(read(layer.options["cell"], ""));
        } else if (const Value own = layer.options["activation"];
                   own.isObject() && own["class_name"].text("") == "PReLU") {
            layer.inner.push_back(read(own, "activation"));
        }
        return layer;
    }

private:
    void readMembers(SavedLayer& model, const Value& buildConfig) {
        // Before Keras 2.2.3, a Sequential's configuration is the bare list.
        const std::vector<Value> entries = (model.options.isList() ? model.options : model.options["layers"]).items();
        if (entries.empty()) {
            fail("the model '{}' has no layers", model.name);
        }
        std::map<std::string, int> seen;
        for (const Value& entry : entries) {
            const std::string key = snakeCase(withoutPackage(classNameOf(entry)));
            const int number = seen[key]++;
            model.inner.push_back(read(entry, "layers/" + (number == 0 ? key : fmt::format("{}_{}", key, number))));
        }
        if (model.className == "Sequential") {
            chainMembers(model, buildConfig);
        } else {
            connectMembers(model, entries, framework_);
        }
    }

    Framework framework_;
    int layers_ = 0;
};

} // namespace

const Tensor& SavedLayer::weight(const std::string& role) const {
    const auto found = weights.find(role);
    if (found == weights.end()) {
        fail("its {} is missing", role);
    }
    return found->second;
}

Tensor SavedLayer::weight(const std::string& role, const Shape& expected) const {
    const Tensor& tensor = weight(role);
    if (tensor.shape() != expected) {
        fail("its {} has the shape {}, but its options and input call for {}; the weights may be another model's", role,
             toString(tensor.shape()), toString(expected));
    }
    return tensor;
}

SavedLayer readArchitecture(const Value& model, Framework framework) {
    if (!model["class_name"].isText() || model["config"].isNull()) {
        fail("the JSON does not describe a Keras model: it has no 'class_name' and 'config'");
    }
    if (formOf(classNameOf(model)) != Form::Model) {
        fail("the model is of the class {}, whose layers are connected by Python code that is not in the file; "
             "rebuild it as a Sequential or Functional model",
             classNameOf(model));
    }
    return ArchitectureReader(framework).read(model, "");
}

std::string classNameOf(const Value& object) {
    const std::string registered = object["registered_name"].text("");
    const std::string name = registered.find('>') != std::string::npos ? registered : object["class_name"].text();
    return lowered(name).starts_with("qkeras>") ? withoutPackage(name) : name;
}

std::string withoutPackage(const std::string& className) {
    return className.substr(className.find('>') + 1);
}

} // namespace lutra::keras
