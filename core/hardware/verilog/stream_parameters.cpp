#include "core/hardware/verilog/stream_parameters.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/verilog/module_text.hpp"

#include <algorithm>

namespace lutra::verilog {
namespace {

using namespace streaming;
using Parameter = std::pair<std::string, std::string>;

Parameter numberParameter(const char* name, int value) {
    return {name, std::to_string(value)};
}

/// A bit for each item, the first in the lowest. No items give one bit, as a module has at least one port of each kind.
template <typename Items, typename Test = std::identity>
Parameter maskParameter(const char* name, const Items& items, Test test = {}) {
    constexpr int bitsInPiece = 128;
    std::vector<std::string> pieces;
    for (int first = 0; first < sizeOf(items); first += bitsInPiece) {
        const int count = std::min(bitsInPiece, sizeOf(items) - first);
        UnsignedWide bits = 0;
        for (int bit = 0; bit < count; ++bit) {
            bits |= static_cast<UnsignedWide>(std::invoke(test, items[first + bit])) << bit;
        }
        pieces.insert(pieces.begin(), literalOf(bits, count));
    }
    return {name, pieces.empty() ? "1'b0" : pieces.size() == 1 ? pieces.front() : '{' + join(pieces, ", ") + '}'};
}

Parameter styleParameter(int words, int bits) {
    return {"STYLE", isInBlockRam(words, bits) ? "\"block\"" : "\"distributed\""};
}

StreamModule starterModule(const Starter& starter) {
    return {"starter",
            {numberParameter("INPUTS", std::max(sizeOf(starter.firstOnly), 1)),
             numberParameter("OUTPUTS", std::max(sizeOf(starter.lastOnly), 1)),
             numberParameter("INTERVAL", starter.interval), numberParameter("HOLD", starter.hold),
             numberParameter("TURNS", starter.turns), maskParameter("FIRST_ONLY", starter.firstOnly),
             maskParameter("LAST_ONLY", starter.lastOnly)}};
}

StreamModule lineBufferModule(const LineBuffer& buffer, const StreamChannel& pixel) {
    const auto& [rows, columns, pitch, padding] = buffer;
    const int lastStep = buffer.steps() - 1;
    const int lastColumn = columns.outputs() - 1;
    const auto code = static_cast<UnsignedWide>(padding & (shiftLeft(1, pixel.laneBits) - 1));
    const int rowGap = rows.outputs() > 1 ? buffer.stepOf(1, 0) - buffer.stepOf(0, lastColumn) - 1 : 0;
    return {
        "line_buffer",
        {numberParameter("BITS", pixel.bits()),
         {"PADDING", code == 0 ? "0" : fmt::format("{{{}{{{}}}}}", pixel.lanes, literalOf(code, pixel.laneBits))},
         numberParameter("ROWS", rows.window.size),
         numberParameter("COLUMNS", columns.window.size),
         numberParameter("ROW_DILATION", rows.window.dilation),
         numberParameter("COLUMN_DILATION", columns.window.dilation),
         numberParameter("TOP", rows.lead()),
         numberParameter("LEFT", columns.lead()),
         numberParameter("HEIGHT", rows.length),
         numberParameter("WIDTH", columns.length),
         numberParameter("PITCH", pitch),
         numberParameter("END_Y", lastStep / pitch),
         numberParameter("END_X", lastStep % pitch),
         numberParameter("OVERLAP", buffer.overlap()),
         numberParameter("OUT_ROWS", rows.outputs()),
         numberParameter("OUT_COLUMNS", columns.outputs()),
         numberParameter("FIRST_GAP", buffer.stepOf(0, 0)),
         numberParameter("COLUMN_GAP", columns.window.stride - 1),
         numberParameter("ROW_GAP", rowGap),
         numberParameter("IMAGE_GAP", lastStep - buffer.stepOf(rows.outputs() - 1, lastColumn) + buffer.stepOf(0, 0)),
         styleParameter(pitch * rows.window.dilation - 1, (rows.window.size - 1) * pixel.bits())},
        {"counter", "delay"}};
}

StreamModule resamplerModule(const Resampler& resampler, const StreamChannel& pixel) {
    const auto isZero = [](const ResampleStep& place) { return place.action == ResampleStep::Action::Zero; };
    return {"resampler",
            {numberParameter("BITS", pixel.bits()), numberParameter("PLACES", sizeOf(resampler.places)),
             numberParameter("PIXELS", resampler.pixels),
             maskParameter("READS", resampler.places, &ResampleStep::reads),
             maskParameter("WRITES", resampler.places, &ResampleStep::writes),
             maskParameter("ZEROS", resampler.places, isZero), styleParameter(resampler.pixels - 1, pixel.bits())},
            {"counter", "delay"}};
}

} // namespace

StreamModule moduleOf(const StreamNetwork& network, const StreamUnit& unit) {
    const auto input = [&]() -> const StreamChannel& { return network.channels[unit.inputs.front()]; };
    const auto regrouping = [](const char* name, int bits, int words) {
        return StreamModule{name, {numberParameter("BITS", bits), numberParameter("WORDS", words)}};
    };
    return std::visit(
        Overloaded{[](const Starter& starter) { return starterModule(starter); },
                   [&](const Gatherer& g) { return regrouping("gatherer", input().bits(), g.words); },
                   [&](const Scatterer& s) { return regrouping("scatterer", input().bits() / s.words, s.words); },
                   [&](const LineBuffer& buffer) { return lineBufferModule(buffer, input()); },
                   [&](const Resampler& resampler) { return resamplerModule(resampler, input()); },
                   [&](const Outlet&) { return StreamModule{"outlet", {numberParameter("BEATS", unit.steps)}}; }},
        unit.kind);
}

StreamModule moduleOf(const StreamChannel& fifo) {
    return {"fifo",
            {numberParameter("BITS", fifo.bits()), numberParameter("DEPTH", fifo.depth),
             styleParameter(fifo.depth, fifo.bits())}};
}

} // namespace lutra::verilog
