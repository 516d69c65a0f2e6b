#include "core/read/keras/graph.hpp"

#include "core/base/utility.hpp"
#include "core/read/keras/layers/layer_call.hpp"
#include "core/read/keras/layers/layer_kind.hpp"

#include <algorithm>

namespace lutra::keras {
namespace {

using Form = SavedLayer::Form;
/// A member of a model, and one of its nodes.
using NodeId = std::pair<int, int>;

/// Where in the nest of models and wrappers a layer is called.
struct Scope {
    /// The names of the nested models around it, each followed by a slash.
    std::string path;
    int repeats = 0;
    /// The TimeDistributed directly around it, whose name it takes.
    const SavedLayer* wrapper = nullptr;
    bool isPruned = false;
};

/// The nodes that must be evaluated before one: its operands', and the earlier call of the same layer.
std::vector<NodeId> prerequisites(const SavedLayer& model, NodeId id) {
    const SavedLayer& member = model.inner[id.first];
    if (member.form == Form::Input) {
        fail("the input layer '{}' is not among the model's inputs", member.name);
    }
    if (id.second < 0 || id.second >= sizeOf(member.nodes)) {
        fail("the model refers to call {} of layer '{}', which has {}", id.second + 1, member.name,
             member.nodes.size());
    }
    std::vector<NodeId> needed;
    if (id.second > 0) {
        needed.emplace_back(id.first, id.second - 1);
    }
    for (const SavedArgument& argument : member.nodes[id.second]) {
        for (const TensorSource& source : argument.sources) {
            needed.emplace_back(source.member, source.node);
        }
    }
    return needed;
}

/// The calls of a model's used members, each after its operands and otherwise in the file's order.
std::vector<NodeId> evaluationOrder(const SavedLayer& model) {
    std::set<NodeId> done;
    for (const TensorSource& input : model.inputs) {
        done.emplace(input.member, input.node);
    }
    std::vector<NodeId> pending;
    for (int member = sizeOf(model.inner) - 1; member >= 0; --member) {
        for (int node = sizeOf(model.inner[member].nodes) - 1; model.inner[member].isUsed && node >= 0; --node) {
            pending.emplace_back(member, node);
        }
    }
    std::vector<NodeId> order;
    std::set<NodeId> started;
    while (!pending.empty()) {
        const NodeId id = pending.back();
        if (!done.contains(id) && started.insert(id).second) {
            for (const NodeId& needed : prerequisites(model, id)) {
                if (started.contains(needed) && !done.contains(needed)) {
                    fail("the layers form a cycle through '{}'", model.inner[needed.first].name);
                }
                pending.push_back(needed);
            }
            continue;
        }
        pending.pop_back();
        if (done.insert(id).second) {
            order.push_back(id);
        }
    }
    return order;
}

layers::Input inputOf(const SavedLayer& layer) {
    const std::vector<Value> extents = layer.batchShape.items();
    if (extents.empty()) {
        fail("the model does not state the shape of its input; start it with keras.Input(shape=...) and save it again");
    }
    layers::Input input;
    for (int axis = 1; axis < sizeOf(extents); ++axis) {
        if (extents[axis].isNull()) {
            fail("the input '{}' has the shape {}, whose axis {} has no fixed length. Hardware needs one: give the "
                 "length in keras.Input(shape=...) and save the model again",
                 layer.name, layer.batchShape.spelling(), axis);
        }
        input.shape.push_back(extents[axis].integer());
    }
    const std::string type = layer.dataType.isText() ? layer.dataType.text() : "";
    input.integral = type.starts_with("int") || type.starts_with("uint") || type == "bool";
    return input;
}

class GraphBuilder {
public:
    GraphBuilder(const SavedLayer& root, Framework framework) : root_(root), builder_(root.name, framework) {
        countNames(root);
    }

    Model build() && {
        Operands inputs;
        for (const TensorSource& source : root_.inputs) {
            const SavedLayer& input = root_.inner[source.member];
            inputs.push_back(builder_.add({.name = input.name, .kind = "InputLayer", .operation = inputOf(input)}));
        }
        Operands outputs = callModel(root_, inputs, {});
        return std::move(builder_).finish(std::move(outputs));
    }

private:
    void countNames(const SavedLayer& layer) {
        for (const SavedLayer& inner : layer.inner) {
            const bool takesName = inner.form != Form::Model && (inner.form != Form::Input || &layer == &root_);
            nameUses_[inner.name] += takesName && inner.name != layer.name ? 1 : 0;
            countNames(inner);
        }
    }

    Operands callModel(const SavedLayer& model, const Operands& inputs, const Scope& scope) {
        if (inputs.size() != model.inputs.size()) {
            fail("the model '{}' has {} inputs, but is called with {}", model.name, model.inputs.size(), inputs.size());
        }
        std::map<NodeId, Operands> results;
        for (int i = 0; i < sizeOf(inputs); ++i) {
            results[{model.inputs[i].member, model.inputs[i].node}] = {inputs[i]};
        }
        const auto resolve = [&](const std::vector<TensorSource>& sources) {
            Operands tensors;
            for (const TensorSource& source : sources) {
                const Operands& outputs = results[{source.member, source.node}];
                if (source.output < 0 || source.output >= sizeOf(outputs)) {
                    fail("the model refers to output {} of call {} of layer '{}', which does not exist",
                         source.output + 1, source.node + 1, model.inner[source.member].name);
                }
                tensors.push_back(outputs[source.output]);
            }
            return tensors;
        };
        for (const NodeId& id : evaluationOrder(model)) {
            const SavedLayer& member = model.inner[id.first];
            std::vector<Argument> arguments;
            for (const SavedArgument& argument : member.nodes[id.second]) {
                arguments.push_back({argument.keyword, argument.value, resolve(argument.sources)});
            }
            results[id] = call(member, arguments, scope);
        }
        return resolve(model.outputs);
    }

    Operands call(const SavedLayer& layer, const std::vector<Argument>& arguments, Scope scope) {
        // Nested models that call each other many times multiply.
        if (++totalCalls_ > 4 * maxLayers) {
            fail("the model has more than {} layers, which is the limit", maxLayers);
        }
        switch (layer.form) {
        case Form::Input:
            fail("the input layer '{}' stands behind another layer", layer.name);
        case Form::Model:
            return callModel(layer, findArgument(arguments, 0, "inputs").tensors,
                             {.path = scope.path + layer.name + '/', .repeats = scope.repeats});
        case Form::TimeDistributed:
            ++scope.repeats;
            scope.wrapper = scope.wrapper != nullptr ? scope.wrapper : &layer;
            return call(layer.inner.front(), arguments, scope);
        case Form::Pruned:
            scope.isPruned = true;
            return call(layer.inner.front(), arguments, scope);
        case Form::Plain:
            break;
        }
        return convert(layer, arguments, scope);
    }

    Operands convert(const SavedLayer& layer, const std::vector<Argument>& arguments, const Scope& scope) {
        const Layer label = labelOf(layer, scope);
        try {
            LayerCall layerCall(layer, arguments, scope.repeats, label, builder_);
            return findKind(layer)->convert(layerCall);
        } catch (const Error& error) {
            if (std::string_view(error.what()).starts_with("layer '")) {
                throw;
            }
            fail("layer '{}' ({}): {}", label.name, label.kind, error.what());
        }
    }

    /// The names and the note of the next call of a layer.
    Layer labelOf(const SavedLayer& layer, const Scope& scope) {
        const std::string& ownName = scope.wrapper != nullptr ? scope.wrapper->name : layer.name;
        Layer label{.name = nameUses_[ownName] > 1 ? scope.path + ownName : ownName,
                    .kind = withoutPackage(layer.className)};
        label.call = calls_[&layer]++;
        if (label.call > 0) {
            label.name += fmt::format("#{}", label.call + 1);
        }
        label.sourceName = label.name != ownName ? ownName : "";
        label.wrappedName = scope.wrapper != nullptr ? layer.name : "";
        if (scope.repeats > 0) {
            appendNote(label.note, "Applied to each step (TimeDistributed).");
        }
        if (scope.isPruned) {
            appendNote(label.note, "Pruned; the mask is applied to the weights.");
        }
        return label;
    }

    const SavedLayer& root_;
    ModelBuilder builder_;
    std::map<std::string, int> nameUses_;
    std::map<const SavedLayer*, int> calls_;
    int totalCalls_ = 0;
};

} // namespace

Model buildModel(const SavedLayer& saved, Framework framework) {
    return GraphBuilder(saved, framework).build();
}

} // namespace lutra::keras
