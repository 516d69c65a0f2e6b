#include "core/hardware/stream/stream_count.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/netlist/table_cost.hpp"
#include "core/hardware/stream/rhythm.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::streaming {
namespace {

using netlisting::bitsInLut;

/// The gates of a unit's valid and ready.
constexpr CellCount handshake{.lut = 3, .ff = 1};

int liveBitsOf(const StreamChannel& channel) {
    return static_cast<int>(std::lround(channel.bits() * channel.liveShare));
}

/// Each bit has a place in a carry chain, and a third of a LUT in the comparisons.
CellCount countersTo(std::initializer_list<int> counts) {
    CellCount cells;
    for (const int count : counts) {
        const int bits = ceilLog2(count);
        cells += {.lut = bits == 0 ? 0 : bits + ceilDivide(bits, 3), .ff = bits};
    }
    return cells;
}

/// With the register that it is read into. The memory holds constant bits too, but that register does not.
CellCount memoryOf(int words, const StreamChannel& word, int copies, bool hasTwoAddresses) {
    const int bits = word.bits() * copies;
    if (isInBlockRam(words, bits)) {
        return {.bram18 = netlisting::blockRamsOf(words, bits)};
    }
    const int liveBits = liveBitsOf(word) * copies;
    const int banks = ceilDivide(words, bitsInLut);
    const int choosers = hasTwoAddresses ? ceilDivide(banks - 1, 3) : 0;
    return {.lut = netlisting::lutsOfMemory(words, bits, hasTwoAddresses) + liveBits * choosers, .ff = liveBits};
}

CellCount delayLineOf(int steps, const StreamChannel& word, int copies) {
    if (steps <= 2) {
        return {.ff = steps * liveBitsOf(word) * copies};
    }
    return memoryOf(steps - 1, word, copies, false) += countersTo({steps - 1});
}

CellCount fifoCellsOf(const StreamChannel& fifo) {
    CellCount cells = fifo.depth == 1 ? CellCount{.ff = liveBitsOf(fifo)} : memoryOf(fifo.depth, fifo, 1, true);
    cells += countersTo({fifo.depth, fifo.depth, fifo.depth + 1});
    return cells += handshake;
}

CellCount lineBufferCellsOf(const LineBuffer& buffer, const StreamChannel& pixel) {
    const WindowAxis& down = buffer.rows.window;
    const int columnBits = down.size * liveBitsOf(pixel);
    // Each row of the window is compared with the image's ends, and has a reset for its first cell.
    CellCount cells{.lut = buffer.overlap() * columnBits + 2 * down.size,
                    .ff = buffer.columns.window.span() * columnBits + buffer.overlap()};
    cells += countersTo({buffer.pitch, ceilDivide(buffer.steps(), buffer.pitch), buffer.rows.outputs(),
                         buffer.columns.outputs(), buffer.stepOf(0, 0) + 2, buffer.stepOf(0, 0) + 2});
    return down.size > 1 ? cells += delayLineOf(buffer.pitch * down.dilation, pixel, down.size - 1) : cells;
}

CellCount resamplerCellsOf(const Resampler& resampler, const StreamChannel& pixel) {
    CellCount cells = countersTo({resampler.pixels, sizeOf(resampler.places)});
    cells += {.lut = 3 * ceilDivide(sizeOf(resampler.places), bitsInLut), .ff = liveBitsOf(pixel)};
    if (std::ranges::count(resampler.places, ResampleStep::Action::Repeat, &ResampleStep::action) > 0) {
        cells += delayLineOf(resampler.pixels, pixel, 1);
        cells.lut += liveBitsOf(pixel);
    }
    return cells;
}

CellCount unitCellsOf(const StreamNetwork& network, const StreamUnit& unit) {
    const auto input = [&]() -> const StreamChannel& { return network.channels[unit.inputs.front()]; };
    CellCount cells = std::visit(
        Overloaded{[](const Starter& starter) { return countersTo({starter.interval, starter.turns, starter.turns}); },
                   [&](const Gatherer& g) { return countersTo({g.words}) += {.ff = g.words * liveBitsOf(input())}; },
                   [&](const Scatterer& s) {
                       const int bits = liveBitsOf(input());
                       return countersTo({s.words}) += {.lut = bits - bits / s.words, .ff = bits};
                   },
                   [&](const LineBuffer& buffer) { return lineBufferCellsOf(buffer, input()); },
                   [&](const Resampler& resampler) { return resamplerCellsOf(resampler, input()); },
                   [&](const Outlet&) { return countersTo({unit.steps}); }},
        unit.kind);
    for (const int channel : unit.inputs) {
        cells += network.channels[channel].hasFifo() ? fifoCellsOf(network.channels[channel]) : CellCount();
    }
    return cells += handshake;
}

} // namespace

NetlistCount countNetwork(const StreamNetwork& network) {
    NetlistCount count;
    for (const StreamUnit& unit : network.units) {
        NetlistCount own;
        if (const Kernel* kernel = unit.kernel()) {
            own = countKernel(*kernel);
            for (auto& [id, layer] : own.layers) {
                layer.interval *= unit.steps;
                layer.latency = 0;
            }
        }
        own.add(unit.layer, unitCellsOf(network, unit));
        if (unit.layer != noLayer && unit.kernel() == nullptr) {
            own.layers[unit.layer].interval = busyCyclesOf(network, unit);
        }
        count += own;
    }
    return count;
}

} // namespace lutra::streaming
