#include "core/project/config/config_weights.hpp"

#include "core/base/text.hpp"
#include "core/project/config/vocabulary.hpp"

#include <charconv>
#include <cmath>
#include <limits>

namespace lutra::config {
namespace {

constexpr const char* retrainedKey = "Retrained";
constexpr const char* madeForKey = "MadeFor";

std::string spaced(const auto& numbers) {
    std::string text;
    for (const auto number : numbers) {
        text.append(text.empty() ? "" : " ").append(fmt::format("{}", number + 0));
    }
    return text;
}

const ConfigTree& requiredIn(const ConfigTree& section, const char* key) {
    const ConfigTree* member = section.find(key);
    if (member == nullptr) {
        fail("'{}' lacks its {}", section.key, key);
    }
    return *member;
}

std::vector<double> numbersIn(const ConfigTree& entry) {
    std::vector<double> numbers;
    for (const std::string_view word : split(entry.scalar(), ' ')) {
        const std::optional<double> number = parseReal(word);
        if (number && std::isfinite(*number)) {
            numbers.push_back(*number);
        } else if (!word.empty()) {
            fail("'{}' in its {} is no finite number", word, entry.key);
        }
    }
    return numbers;
}

Tensor tensorIn(const ConfigTree& slot) {
    Shape shape;
    for (const double extent : numbersIn(requiredIn(slot, "Shape"))) {
        if (extent < 1 || extent > std::numeric_limits<int>::max() || extent != std::floor(extent)) {
            fail("{} in its Shape is no number of elements", extent);
        }
        shape.push_back(static_cast<int>(extent));
    }
    return {shape, numbersIn(requiredIn(slot, "Values"))};
}

OwnWeights weightsIn(const ConfigTree& retrained) {
    const std::string& hex = requiredIn(retrained, madeForKey).scalar();
    Hash madeFor = 0;
    std::from_chars(hex.data(), hex.data() + hex.size(), madeFor, 16);
    OwnWeights::Tensors tensors;
    for (const ConfigTree& layer : requiredIn(retrained, "LayerName").entries()) {
        for (const ConfigTree& slot : layer.entries()) {
            try {
                tensors[{layer.key, slot.key}] = tensorIn(slot);
            } catch (const Error& error) {
                fail("{} of {}: {}", slot.key, layer.key, error.what());
            }
        }
    }
    return {madeFor, std::move(tensors)};
}

} // namespace

void writeWeights(ConfigTree& file, const OwnWeights& weights, WeightsAs form) {
    ConfigTree& retrained = file[retrainedKey];
    if (form == WeightsAs::Name) {
        retrained.setText(toHex(weights.hash()));
        return;
    }
    retrained[madeForKey].setText(toHex(weights.madeFor()));
    ConfigTree& layers = retrained["LayerName"];
    layers.kind = ConfigTree::Kind::Map;
    for (const auto& [place, tensor] : weights.tensors()) {
        ConfigTree& slot = layers[place.layer][place.slot];
        slot["Shape"].setText(spaced(tensor.shape()));
        slot["Values"].setText(spaced(tensor.values()));
    }
}

std::optional<OwnWeights> takeWeights(ConfigTree& file, const std::optional<OwnWeights>& named) {
    const ConfigTree* retrained = file.find(lutraMark) != nullptr ? file.find(retrainedKey) : nullptr;
    if (retrained == nullptr) {
        return std::nullopt;
    }
    try {
        const bool isName = retrained->kind == ConfigTree::Kind::Text;
        if (isName && (!named || toHex(named->hash()) != retrained->text)) {
            fail("it names the weights '{}', but does not hold them; `lutra-cli results PROJECT --design KEY` writes "
                 "a project's design with its weights",
                 retrained->text);
        }
        OwnWeights weights = isName ? *named : weightsIn(*retrained);
        std::erase_if(file.members, [](const ConfigTree& member) { return member.key == retrainedKey; });
        return weights;
    } catch (const Error& error) {
        fail("{}: {}", retrainedKey, error.what());
    }
}

} // namespace lutra::config

namespace lutra {

std::string toText(const OwnWeights& weights) {
    ConfigTree file;
    file[config::lutraMark].setSetting(config::lutraVersion);
    config::writeWeights(file, weights, WeightsAs::Values);
    return toText(file, ConfigSyntax::Json);
}

OwnWeights parseOwnWeights(std::string_view text) {
    ConfigTree file = parseConfigTree(text);
    std::optional<OwnWeights> weights = config::takeWeights(file, {});
    if (!weights) {
        fail("the text holds no retrained weights");
    }
    return *std::move(weights);
}

} // namespace lutra
