#include "core/model/model.hpp"

#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra {

const Shape& Model::shapeOf(const Operand& operand) const {
    if (operand.constant) {
        return operand.constant->values.shape();
    }
    if (operand.layer < 0 || operand.layer >= sizeOf(layers)) {
        fail("an operand refers to no earlier layer");
    }
    const Layer& source = layers[operand.layer];
    if (operand.output < 0 || operand.output >= sizeOf(source.outputShapes)) {
        fail("layer '{}' has no output {}", source.name, operand.output);
    }
    return source.outputShapes[operand.output];
}

std::vector<Shape> Model::inputShapes() const {
    std::vector<Shape> shapes;
    for (const LayerId input : inputs) {
        shapes.push_back(layers[input].outputShapes.front());
    }
    return shapes;
}

std::vector<Shape> Model::outputShapes() const {
    std::vector<Shape> shapes;
    for (const Operand& output : outputs) {
        shapes.push_back(shapeOf(output));
    }
    return shapes;
}

LayerId Model::find(std::string_view layerName) const {
    const auto found = std::find_if(layers.begin(), layers.end(), [&](const Layer& l) { return l.name == layerName; });
    return found == layers.end() ? noLayer : static_cast<LayerId>(found - layers.begin());
}

std::vector<std::vector<LayerId>> Model::consumers() const {
    std::vector<std::vector<LayerId>> readers(layers.size());
    for (LayerId id = 0; id < sizeOf(layers); ++id) {
        for (const Operand& operand : layers[id].operands) {
            if (!operand.constant) {
                readers[operand.layer].push_back(id);
            }
        }
    }
    return readers;
}

} // namespace lutra
