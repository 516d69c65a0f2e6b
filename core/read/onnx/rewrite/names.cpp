#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/read/onnx/rewrite/rewrite.hpp"

#include <algorithm>
#include <set>

namespace lutra::onnx {
namespace {

constexpr std::string_view digits = "0123456789";

/// The module of a PyTorch node: "layer1.0.conv" for "/layer1/layer1.0/conv/Conv".
std::string moduleOfPath(std::string_view name) {
    std::vector<std::string> modules;
    const std::vector<std::string_view> parts = split(name.substr(1), '/');
    for (int i = 0; i + 1 < sizeOf(parts); ++i) {
        if (!modules.empty() && parts[i].starts_with(modules.back() + '.')) {
            modules.pop_back();
        }
        if (parts[i] != "export_handler") {
            modules.emplace_back(parts[i]);
        }
    }
    return join(modules, ".");
}

/// The Keras layer of a TensorFlow node: "conv2d" for "sequential/conv2d/BiasAdd".
std::string layerOfPath(std::string_view name) {
    std::vector<std::string_view> parts = split(name, '/');
    parts.pop_back();
    std::erase_if(parts, [](std::string_view part) { return part.ends_with("PartitionedCall"); });
    return parts.empty() ? "" : std::string(parts[parts.size() > 1 ? 1 : 0]);
}

/// Whether an exporter made the name up from the operator, as in "Gemm_12", "node_relu_1", "n3" or "LSTM__30".
bool isMadeUp(std::string_view name, std::string_view op) {
    const std::size_t last = name.find_last_not_of("_0123456789");
    return last == std::string_view::npos || name.starts_with("node_") || name.starts_with('_') ||
           name.substr(0, last + 1) == op || name.substr(0, last + 1) == "n";
}

/// What the user called the layer that a node belongs to, or nothing.
std::string ownerOf(const Node& node) {
    if (node.name.starts_with('/')) {
        return moduleOfPath(node.name);
    }
    if (node.name.find('/') != std::string::npos) {
        return layerOfPath(node.name);
    }
    if (!isMadeUp(node.name, node.op)) {
        return node.name;
    }
    for (const std::string& input : node.inputs) {
        if (input.ends_with(".weight") || input.ends_with(".bias")) {
            return input.substr(0, input.rfind('.'));
        }
    }
    return "";
}

void collectOwners(const Graph& graph, std::map<std::string, std::string>& owners) {
    // A product's weights may have lost their name, which the bias that is added to it still has.
    std::map<std::string, std::string> products;
    for (const Node& node : graph.nodes) {
        const std::string& owner = owners[node.name] = ownerOf(node);
        if (node.op == "MatMul" && owner.empty()) {
            products[node.outputs.front()] = node.name;
        }
        for (const std::string& input : node.inputs) {
            if (node.op == "Add" && products.contains(input)) {
                owners[products[input]] = owner;
            }
        }
        for (const auto& [key, attribute] : node.attributes) {
            if (attribute.graph) {
                collectOwners(*attribute.graph, owners);
            }
        }
    }
}

/// "x" for "x:0"; "input" for "input.1", "0" and "onnx::Gemm_0".
std::string inputName(const std::string& name) {
    const std::string stem = name.substr(0, name.find_first_of(":."));
    return stem == "onnx" || stem.find_first_not_of(digits) == std::string::npos ? "input" : stem;
}

/// Layers of a lower rank have the first claim on their owner's bare name.
int rankOf(const Layer& layer) {
    using namespace layers;
    if (as<Input>(&layer) != nullptr) {
        return 0;
    }
    if (as<Dense>(&layer) != nullptr || as<Convolution>(&layer) != nullptr || as<Recurrent>(&layer) != nullptr ||
        as<Attention>(&layer) != nullptr || as<Embedding>(&layer) != nullptr) {
        return 1;
    }
    return as<Rearrange>(&layer) != nullptr ? 3 : 2;
}

std::string stemOf(const std::string& owner, const std::string& kind, bool isBare) {
    if (owner.empty()) {
        return kind;
    }
    // The members of an nn.Sequential are only numbered.
    if (owner.find_first_not_of(digits) == std::string::npos) {
        return fmt::format("{}_{}", kind, owner);
    }
    return isBare ? owner : fmt::format("{}_{}", owner, kind);
}

} // namespace

void nameLayers(Model& model, const Graph& graph) {
    std::map<std::string, std::string> owners;
    collectOwners(graph, owners);
    std::vector<Layer*> ranked;
    std::map<std::string, int> members;
    for (Layer& layer : model.layers) {
        members[owners[layer.sourceName]] += rankOf(layer) == 3 ? 0 : 1;
        ranked.push_back(&layer);
    }
    std::ranges::stable_sort(ranked, {}, [](const Layer* layer) { return rankOf(*layer); });
    std::set<std::string> taken;
    std::map<std::string, int> numbers;
    for (Layer* layer : ranked) {
        const std::string owner = rankOf(*layer) == 0 ? inputName(layer->sourceName) : owners[layer->sourceName];
        const bool standsForOwner = rankOf(*layer) <= 1 || members[owner] <= 1;
        const std::string stem =
            stemOf(owner, lowered(layer->kind), rankOf(*layer) == 0 || (standsForOwner && !taken.contains(owner)));
        for (layer->name = stem; !taken.insert(layer->name).second;) {
            layer->name = fmt::format("{}_{}", stem, ++numbers[stem]);
        }
        if (layer->sourceName == layer->name) {
            layer->sourceName.clear();
        }
    }
}

} // namespace lutra::onnx
