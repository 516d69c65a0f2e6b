#include "core/read/keras/file/nodes.hpp"

#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra::keras {
namespace {

constexpr std::string_view constantMark = "_CONSTANT_VALUE";

/// Whether the value is [layer name, node, output], which Keras 2 may follow with keyword arguments.
bool isReference(const Value& value) {
    const std::vector<Value> items = value.isList() ? value.items() : std::vector<Value>();
    return (items.size() == 3 || items.size() == 4) && items[0].isText() && items[1].isNumber();
}

class NodeReader {
public:
    explicit NodeReader(const std::vector<std::string>& names) {
        for (const std::string& name : names) {
            if (!members_.emplace(name, sizeOf(members_)).second) {
                fail("two layers of one model are named '{}'", name);
            }
        }
    }

    SavedNode node(const Value& value) const {
        SavedNode arguments;
        const bool spelledOut = value.has("args");
        if (!spelledOut) {
            arguments.push_back(argument("", value));
        }
        for (const Value& positional : value["args"].items()) {
            arguments.push_back(argument("", positional));
        }
        for (const Value& named : (spelledOut ? value["kwargs"] : keywordsOf(value)).items()) {
            arguments.push_back(argument(named.key(), named));
        }
        return arguments;
    }

    SavedArgument argument(const std::string& keyword, const Value& value) const {
        SavedArgument result{keyword};
        std::vector<Value> constants;
        collect(value, result.sources, constants);
        if (!result.sources.empty() && !constants.empty()) {
            fail("a list that mixes tensors and constants is not supported");
        }
        if (result.sources.empty()) {
            const bool marked = constants.size() == 1 && isReference(constants[0]);
            result.value = marked ? constants[0].items()[2] : value;
        }
        return result;
    }

private:
    /// Keras 2 repeats the keyword arguments after each tensor of the first argument.
    static Value keywordsOf(const Value& value) {
        const std::vector<Value> items = value.items();
        if (isReference(value)) {
            return items.size() == 4 ? items[3] : Value();
        }
        return items.empty() ? Value() : keywordsOf(items[0]);
    }

    void collect(const Value& value, std::vector<TensorSource>& sources, std::vector<Value>& constants) const {
        if (value.isObject() && value["config"].has("keras_history")) {
            collect(value["config"]["keras_history"], sources, constants);
        } else if (isReference(value) && value.items()[0].text() != constantMark) {
            sources.push_back(source(value.items()));
        } else if ((value.isList() || value.isObject()) && !isReference(value)) {
            for (const Value& item : value.items()) {
                collect(item, sources, constants);
            }
        } else if (!value.isNull()) {
            constants.push_back(value);
        }
    }

    TensorSource source(const std::vector<Value>& reference) const {
        const auto member = members_.find(reference[0].text());
        if (member == members_.end()) {
            fail("it refers to a layer '{}', which the model does not have", reference[0].text());
        }
        return {member->second, reference[1].integer(), reference[2].integer()};
    }

    std::map<std::string, int> members_;
};

template <typename Visit>
void forEachSource(SavedLayer& layer, const Visit& visit) {
    for (SavedNode& node : layer.nodes) {
        for (SavedArgument& argument : node) {
            std::ranges::for_each(argument.sources, visit);
        }
    }
}

/// A nested model has a first node of its own, which is not saved. Whether references count it depends on the
/// vintage and on how the model was built; but each saved node is referred to, so the least reference tells.
void discountOwnNodes(SavedLayer& model, Framework framework) {
    std::vector<int> offsets;
    for (const SavedLayer& member : model.inner) {
        const bool counted =
            framework == Framework::Keras2 ? member.form == SavedLayer::Form::Model : member.className == "Functional";
        offsets.push_back(counted ? 1 : 0);
    }
    if (framework == Framework::Keras3) {
        // Here only the list of outputs counts it.
        for (TensorSource& output : model.outputs) {
            output.node = std::max(output.node - offsets[output.member], 0);
        }
        return;
    }
    const auto forAll = [&](const auto& visit) {
        std::ranges::for_each(model.outputs, visit);
        for (SavedLayer& member : model.inner) {
            forEachSource(member, visit);
        }
    };
    forAll([&](const TensorSource& source) { offsets[source.member] &= source.node > 0 ? 1 : 0; });
    forAll([&](TensorSource& source) { source.node -= offsets[source.member]; });
}

void markUsedMembers(SavedLayer& model) {
    for (SavedLayer& member : model.inner) {
        member.isUsed = false;
    }
    std::vector<TensorSource> pending = model.outputs;
    while (!pending.empty()) {
        SavedLayer& member = model.inner[pending.back().member];
        pending.pop_back();
        if (!member.isUsed) {
            member.isUsed = true;
            forEachSource(member, [&](const TensorSource& source) { pending.push_back(source); });
        }
    }
}

} // namespace

void connectMembers(SavedLayer& model, const std::vector<Value>& entries, Framework framework) {
    std::vector<std::string> names;
    for (const SavedLayer& member : model.inner) {
        names.push_back(member.name);
    }
    const NodeReader reader(names);
    for (int i = 0; i < sizeOf(entries); ++i) {
        try {
            for (const Value& node : entries[i]["inbound_nodes"].items()) {
                model.inner[i].nodes.push_back(reader.node(node));
            }
        } catch (const Error& error) {
            fail("layer '{}' ({}): {}", names[i], model.inner[i].className, error.what());
        }
    }
    model.inputs = reader.argument("", model.options["input_layers"]).sources;
    model.outputs = reader.argument("", model.options["output_layers"]).sources;
    discountOwnNodes(model, framework);
    markUsedMembers(model);
}

} // namespace lutra::keras
