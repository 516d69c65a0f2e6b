#include "core/read/keras/file/saved_weights.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/read/keras/layers/layer_kind.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace lutra::keras {
namespace {

using Form = SavedLayer::Form;

/// A place for one variable of the file.
struct Slot {
    SavedLayer* owner;
    std::string role;
    /// The group that holds it in the tree layout.
    std::string group;
    bool isTrainable;
    /// A pruning mask, which is multiplied into the weight of this role.
    bool isMask = false;
    /// The pruning wrapper, if the variable is among its own.
    const SavedLayer* wrapper = nullptr;
    bool isOptional = false;
};

std::string joinPath(const std::string& parent, std::string_view child) {
    return parent.empty() || child.empty() ? parent + std::string(child) : fmt::format("{}/{}", parent, child);
}

std::string_view lastPart(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

std::string_view parentPart(std::string_view path) {
    const std::size_t slash = path.rfind('/');
    return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

bool isPrunable(const Slot& slot) {
    const std::string_view role = lastPart(slot.role);
    return role == "depthwise_kernel" ? slot.owner->isQuantised() : role.ends_with("kernel") || role == "embeddings";
}

void addPruningSlots(SavedLayer& wrapper, const std::string& group, std::vector<Slot>& slots) {
    for (const Slot& slot : std::vector(slots)) {
        if (isPrunable(slot)) {
            slots.push_back({slot.owner, slot.role, group, false, true, &wrapper});
            slots.push_back({&wrapper, "threshold", group, false});
        }
    }
    slots.push_back({&wrapper, "pruning_step", group, false});
}

/// A layer's group in the tree layout. An attribute that starts with a slash is a whole path.
std::string groupOf(const SavedLayer& layer, const std::string& parentGroup) {
    return layer.attribute.starts_with('/') ? layer.attribute.substr(1) : joinPath(parentGroup, layer.attribute);
}

/// The variables of a layer and of all inside it, in the order in which Keras creates them.
std::vector<Slot> slotsOf(SavedLayer& layer, const std::string& parentGroup, Framework framework) {
    const std::string group = groupOf(layer, parentGroup);
    std::vector<Slot> slots;
    if (const LayerKind* kind = findKind(layer); kind != nullptr && kind->weights != nullptr) {
        for (const WeightRole& role : kind->weights(layer)) {
            slots.push_back({&layer, role.name, joinPath(group, parentPart(role.name)), role.isTrainable});
            slots.back().isOptional = role.isOptional;
        }
    }
    for (SavedLayer& inner : layer.inner) {
        std::ranges::move(slotsOf(inner, group, framework), std::back_inserter(slots));
    }
    if (layer.form == Form::Pruned) {
        addPruningSlots(layer, group, slots);
    }
    // A frozen Keras 2 model still orders its weights by its members' own flags.
    if (!layer.options["trainable"].flag(true) && (layer.form != Form::Model || framework == Framework::Keras3)) {
        for (Slot& slot : slots) {
            slot.isTrainable = false;
        }
    }
    return slots;
}

/// Whether a variable, named as a role or as in a file ("dense/mask_1:0"), only records the state of training.
bool isTrainingState(std::string_view name) {
    name = lastPart(name);
    return name.starts_with("mask") || name.starts_with("threshold") || name.starts_with("pruning_step") ||
           name.starts_with("iteration") || name.starts_with("i_decay_speed");
}

Tensor readTensor(const Hdf5File& file, const std::string& path) {
    Shape shape;
    for (const std::int64_t extent : file.describe(path).shape) {
        shape.push_back(static_cast<int>(std::min<std::int64_t>(extent, maxTensorElements + 1)));
    }
    elementCount(shape);
    return {shape, file.readNumbers(path)};
}

void fill(const Slot& slot, const Hdf5File& file, const std::string& path) {
    if (isTrainingState(slot.role)) {
        return;
    }
    Tensor tensor = readTensor(file, path);
    if (!std::ranges::all_of(tensor.values(), [](double value) { return std::isfinite(value); })) {
        fail("layer '{}' ({}): its {} holds NaN or infinity, as after training that diverged", slot.owner->name,
             slot.owner->className, slot.role);
    }
    if (slot.isMask) {
        const Tensor weight = slot.owner->weight(slot.role, tensor.shape());
        std::vector<double> kept(weight.size());
        std::ranges::transform(weight.values(), tensor.values(), kept.begin(), std::multiplies());
        tensor = Tensor(weight.shape(), std::move(kept));
    }
    slot.owner->weights[slot.role] = std::move(tensor);
}

/// A list of names, which Keras splits into NAME0, NAME1, ... when it is too long for one attribute.
std::vector<std::string> nameList(const Hdf5File& file, const std::string& group, const std::string& attribute) {
    std::vector<std::string> names = file.textAttribute(group, attribute).value_or(std::vector<std::string>());
    for (int i = 0; const auto part = file.textAttribute(group, attribute + std::to_string(i)); ++i) {
        names.insert(names.end(), part->begin(), part->end());
    }
    return names;
}

std::string listRoot(const Hdf5File& file) {
    return file.hasGroup("model_weights") ? "model_weights" : "";
}

/// Keras lists a layer's weights with the trainable ones first, and their names cannot be relied on.
void fillFromList(const SavedLayer& member, std::vector<Slot> slots, const Hdf5File& file, const std::string& group) {
    std::vector<std::string> names = nameList(file, group, "weight_names");
    if (names.size() < slots.size()) {
        std::erase_if(slots, [](const Slot& slot) { return slot.isOptional; });
    }
    if (names.size() != slots.size()) {
        fail("layer '{}' ({}) needs {} weights, and the file has {} for it", member.name, member.className,
             slots.size(), names.size());
    }
    std::ranges::stable_partition(slots, &Slot::isTrainable);
    // Where the state of training stands among the weights differs between versions.
    std::ranges::stable_partition(slots, [](const Slot& slot) { return !slot.isMask && !isTrainingState(slot.role); });
    std::ranges::stable_partition(names, [](const std::string& name) { return !isTrainingState(name); });
    for (int i = 0; i < sizeOf(slots); ++i) {
        fill(slots[i], file, joinPath(group, names[i]));
    }
}

void loadLists(SavedLayer& model, const Hdf5File& file, Framework framework) {
    const std::string root = listRoot(file);
    std::vector<std::string> groups = nameList(file, root, "layer_names");
    std::erase_if(groups,
                  [&](const auto& name) { return nameList(file, joinPath(root, name), "weight_names").empty(); });

    std::vector<std::pair<SavedLayer*, std::vector<Slot>>> members;
    bool namesMatch = true;
    for (SavedLayer& member : model.inner) {
        if (std::vector<Slot> slots = slotsOf(member, "", framework); !slots.empty()) {
            members.emplace_back(&member, std::move(slots));
            namesMatch = namesMatch && std::ranges::find(groups, member.name) != groups.end();
        }
    }
    // Weights that were saved apart from the architecture may be under other names. Keras then goes by order.
    if (!namesMatch && groups.size() != members.size()) {
        fail("the model has {} layers with weights, but there are weights for {}; they may be another model's",
             members.size(), groups.size());
    }
    for (int i = 0; i < sizeOf(members); ++i) {
        const auto& [member, slots] = members[i];
        if (member->isUsed) {
            fillFromList(*member, slots, file, joinPath(root, namesMatch ? member->name : groups[i]));
        }
    }
}

/// A path of the tree layout as current Keras writes it on Linux.
std::string canonicalPath(std::string path) {
    std::ranges::replace(path, '\\', '/');
    std::string canonical;
    for (const std::string_view part : split(path, '/')) {
        const bool listsLayers = part == "_layer_checkpoint_dependencies";
        canonical = joinPath(canonical, listsLayers ? "layers" : part.substr(part.starts_with('_') ? 1 : 0));
    }
    return canonical;
}

/// Until 2.13, Keras walks a list that has each member with weights twice, and counts both: dense, dense_2, dense_4.
void countWeightedLayersTwice(SavedLayer& parent) {
    struct Count {
        std::string first;
        int next = 0;
    };
    std::map<std::string, Count> counts;
    for (SavedLayer& layer : parent.inner) {
        if (parent.form == Form::Model) {
            Count& count = counts.try_emplace(layer.className, Count{layer.attribute}).first->second;
            layer.attribute = count.next == 0 ? count.first : fmt::format("{}_{}", count.first, count.next);
            count.next += slotsOf(layer, "", Framework::Keras2).empty() ? 1 : 2;
        }
        countWeightedLayersTwice(layer);
    }
}

/// A layer that several models or wrappers share is listed in each, but stored only under the first.
class SharedLayerFinder {
public:
    SharedLayerFinder(const std::map<std::string, std::string>& paths, Framework framework, bool numbersShared)
        : paths_(paths), framework_(framework), numbersShared_(numbersShared) {}

    /// Points the later uses of such layers at the group of the first.
    void redirectWithin(SavedLayer& parent, const std::string& parentGroup) {
        const bool renumbers = parent.form == Form::Model && !numbersShared_;
        // By class: the attributes that the configuration implies, and how many weighted layers have no group.
        std::map<std::string, std::vector<std::string>> attributes;
        std::map<std::string, int> missing;
        for (SavedLayer& layer : parent.inner) {
            attributes[layer.className].push_back(layer.attribute);
            missing[layer.className] += (hasWeights(layer) ? 1 : 0) - (isStored(groupOf(layer, parentGroup)) ? 1 : 0);
        }
        std::map<std::string, int> numbers;
        std::map<std::string, int> taken;
        for (SavedLayer& layer : parent.inner) {
            // Where a shared layer gets no number, the gap is at the end, wherever the layer stands.
            if (renumbers) {
                layer.attribute = attributes[layer.className][numbers[layer.className]];
            }
            const bool isAbsent = renumbers ? missing[layer.className] > 0 : !isStored(groupOf(layer, parentGroup));
            std::set<std::string>& namesakes = groups_[{layer.className, layer.name}];
            if (isAbsent && namesakes.size() == 1 && hasWeights(layer)) {
                layer.attribute = '/' + *namesakes.begin();
                // Had more layers a namesake than lack a group, there would be no telling which are shared.
                if (renumbers && ++taken[layer.className] > missing[layer.className]) {
                    fail("layer '{}' ({}): the file does not tell whether it is shared with another layer of that "
                         "name; give the layers distinct names, or save the model as .h5",
                         layer.name, layer.className);
                }
            } else {
                ++numbers[layer.className];
            }
            const std::string group = groupOf(layer, parentGroup);
            if (isStored(group)) {
                namesakes.insert(group);
            }
            redirectWithin(layer, group);
        }
    }

private:
    bool hasWeights(SavedLayer& layer) const { return !slotsOf(layer, "", framework_).empty(); }

    bool isStored(const std::string& group) const {
        const auto next = paths_.lower_bound(group + '/');
        return next != paths_.end() && next->first.starts_with(group + '/');
    }

    const std::map<std::string, std::string>& paths_;
    Framework framework_;
    /// Whether a later use of a shared layer takes up a number, as in all versions but the last ones of Keras 2.
    bool numbersShared_;
    /// Where layers of a class and a name are stored.
    std::map<std::pair<std::string, std::string>, std::set<std::string>> groups_;
};

void loadTree(SavedLayer& model, const Hdf5File& file, Framework framework, std::string_view version) {
    std::map<std::string, std::string> paths;
    for (const Hdf5DataSet& dataSet : file.dataSets()) {
        paths.emplace(canonicalPath(dataSet.path), dataSet.path);
    }
    const bool countsTwice = version.starts_with("2.12.") || version.starts_with("2.13.");
    if (countsTwice) {
        countWeightedLayersTwice(model);
    }
    SharedLayerFinder(paths, framework, countsTwice || framework == Framework::Keras3).redirectWithin(model, "");
    const std::vector<Slot> slots = slotsOf(model, "", framework);
    std::map<std::pair<const SavedLayer*, std::string>, int> filled;
    const auto filledOf = [&](const Slot& slot) -> int& {
        return filled[{slot.isMask ? slot.wrapper : slot.owner, slot.group}];
    };
    // A pruning wrapper's variables start with a copy of each weight that it prunes.
    for (const Slot& slot : slots) {
        filledOf(slot) += slot.isMask ? 1 : 0;
    }
    for (const Slot& slot : slots) {
        const auto path = paths.find(fmt::format("{}/vars/{}", slot.group, filledOf(slot)++));
        if (path != paths.end()) {
            fill(slot, file, path->second);
        } else if (!slot.isOptional) {
            fail("layer '{}' ({}): the file has no {} for it under '{}'", slot.owner->name, slot.owner->className,
                 slot.role, slot.group);
        }
    }
}

bool hasLists(const Hdf5File& file) {
    return !nameList(file, listRoot(file), "layer_names").empty();
}

} // namespace

bool holdsKerasWeights(const Hdf5File& file) {
    return hasLists(file) || std::ranges::any_of(file.members(""), [](const std::string& name) {
               return name == "vars" || canonicalPath(name).starts_with("layers");
           });
}

void loadWeights(SavedLayer& model, const Hdf5File& file, Framework framework, std::string_view version) {
    if (hasLists(file)) {
        loadLists(model, file, framework);
    } else {
        loadTree(model, file, framework, version);
    }
}

} // namespace lutra::keras
