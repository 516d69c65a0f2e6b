#include "core/model/ancestry.hpp"

#include "core/base/utility.hpp"

namespace lutra {

std::vector<bool> layersFeeding(const Model& model, std::span<const Operand> ends) {
    std::vector<bool> feeds(model.layers.size());
    const auto mark = [&](std::span<const Operand> operands) {
        for (const Operand& operand : operands) {
            if (!operand.constant) {
                feeds[operand.layer] = true;
            }
        }
    };
    mark(ends);
    for (LayerId id = sizeOf(model.layers) - 1; id >= 0; --id) {
        if (feeds[id]) {
            mark(model.layers[id].operands);
        }
    }
    return feeds;
}

} // namespace lutra
