#include "core/hardware/estimate/fabric.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/schedule/slices.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

constexpr double vitisClockMargin = 0.27;
constexpr double vivadoClockMargin = 0.125;

/// The tools build a multiplier in LUTs if neither operand is wider than this, or one is no wider than that.
constexpr int widestFabricOperands = 10;
constexpr int widestTrivialOperand = 4;

/// Each further block takes the bits of an operand that did not fit, less the sign.
int dspBlocks(int wide, int narrow, DspPorts ports) {
    return ceilDivide(std::max(1, wide - 1), ports.wide - 1) * ceilDivide(std::max(1, narrow - 1), ports.narrow - 1);
}

} // namespace

double blockRams(double bits, double words) {
    // A block is 36 bits by 512 words, or 18 by 1024, or 9 by 2048.
    const double blockWords = bits > 18 ? 512 : (bits > 9 ? 1024 : 2048);
    return std::ceil(bits / 36) * std::ceil(words / blockWords);
}

void Cost::addResources(const Cost& other, double times) {
    lut += other.lut * times;
    ff += other.ff * times;
    dsp += other.dsp * times;
    bram18 += other.bram18 * times;
}

Fabric::Fabric(const Circuit& circuit, const CostConstants& constants)
    : constants_(constants), flow_(circuit.flow), multipliers_(circuit.multipliers),
      ports_(portsOf(circuit.target.part.family)), isVitis_(circuit.target.backend == Backend::Vitis),
      isSeries7_(circuit.target.part.family == DspFamily::Dsp48E1),
      usableNs_(circuit.target.clockNs *
                (1 - circuit.clockMargin.value_or(isVitis_ ? vitisClockMargin : vivadoClockMargin))) {}

double Fabric::cycles(double delayNs) const {
    const double share = delayNs / usableNs_;
    return share * (1 + constants_.chainingLoss * std::min(share, 1.0));
}

double Fabric::logicCycles(double delayNs) const {
    return cycles(delayNs * (isSeries7_ ? constants_.series7Logic : 1));
}

Cost Fabric::adder(double bits) const {
    // Carry chains are fast: four times the bits take twice the time.
    return {.depth = logicCycles(constants_.adderDelay * (2 + bits / 16) / 3),
            .lut = (constants_.adderLutPerBit * bits + constants_.adderLut) * (isVitis_ ? constants_.vitisLogic : 1)};
}

Cost Fabric::selector(double bits) const {
    return {.depth = logicCycles(constants_.selectDelay),
            .lut = constants_.selectLutPerBit * bits * (isVitis_ ? constants_.vitisLogic : 1)};
}

bool Fabric::takesDsp(int bits, int factorBits) const {
    if (multipliers_ != circuit::Multipliers::Auto) {
        return multipliers_ == circuit::Multipliers::Dsp;
    }
    return std::max(bits, factorBits) > widestFabricOperands && std::min(bits, factorBits) > widestTrivialOperand;
}

Cost Fabric::multiplier(int bits, int factorBits) const {
    const double size = (1 + (bits + factorBits) / 16.0) / 3;
    Cost cost;
    if (takesDsp(bits, factorBits)) {
        cost.dsp = std::min(dspBlocks(bits, factorBits, ports_), dspBlocks(factorBits, bits, ports_));
        cost.lut = constants_.dspLut * cost.dsp;
        cost.depth = cycles(size * constants_.dspDelay * (isSeries7_ ? constants_.series7Dsp : 1));
    } else {
        cost.lut = constants_.fabricLutPerBitPair * bits * factorBits;
        cost.depth = logicCycles(size * constants_.fabricMultiplyDelay);
    }
    cost.ff = constants_.dspFfPerBit * (bits + factorBits) * std::max(0.0, cost.depth - 1);
    return cost;
}

Cost Fabric::divider(int bits, int divisorBits) const {
    // Each cycle tries to subtract the divisor from the remainder, and passes both on with the rest of the dividend.
    const int cycles = dividerCycles(bits);
    return {.depth = 1.0 * cycles,
            .lut = bits * (adder(divisorBits).lut + divisorBits),
            .ff = 1.0 * cycles * (bits + 2 * divisorBits)};
}

Cost Fabric::constantProducts(int bits, const WeightStatistics& constants, double limit) const {
    const double hard = constants.hard();
    const double built = std::min(hard, limit);
    Cost cost{.depth = constants.shiftAdds > 0 ? adder(bits).depth : 0,
              .interval = hard > built ? std::ceil(hard / built) : 1,
              .lut = constants.shiftAdds * constants_.shiftAddLutPerBit * bits};
    for (const auto& [width, count] : constants.hardByWidth) {
        if (count > 0) {
            const Cost one = multiplier(bits, width);
            cost.addResources(one, count * built / hard);
            cost.lut += count * (1 - built / hard) * constants_.sharingLutPerBit * (bits + width);
            cost.depth = std::max(cost.depth, one.depth);
        }
    }
    return cost;
}

Cost Fabric::memory(double bits, double words) const {
    return {.bram18 = memoryStorageOf(bits, words) == Storage::BlockRam ? blockRams(bits, words) : 0};
}

Cost Fabric::window(const circuit::WindowBuffer& buffer) const {
    return {.lut = constants_.windowLut + buffer.lineBits * std::ceil(buffer.lineLength / shiftRegisterWords),
            .ff = constants_.windowFfPerBit * buffer.registerBits};
}

} // namespace lutra
