#include "core/hardware/estimate/circuit.hpp"

#include "core/base/utility.hpp"

namespace lutra {

using namespace circuit;

WindowBuffer windowBufferOf(const Shape& input, const Window& window, int bits) {
    const double pixelBits = static_cast<double>(input.back()) * bits;
    WindowBuffer buffer{.registerBits = pixelBits * cellCount(window)};
    if (window.size() > 1) {
        const int rank = sizeOf(input);
        buffer.lineBits = pixelBits * (window.front().span() - 1);
        buffer.lineLength = elementCount(input, rank - sizeOf(window), rank - 1);
    }
    return buffer;
}

std::vector<const Unit*> allUnits(const Circuit& circuit) {
    std::vector<const Unit*> units;
    for (const CircuitStage& stage : circuit.stages) {
        for (const Unit& unit : stage.units) {
            units.push_back(&unit);
            if (const auto* loop = std::get_if<Loop>(&unit.work)) {
                for (const Unit& inner : loop->body) {
                    units.push_back(&inner);
                }
            }
        }
    }
    return units;
}

} // namespace lutra
