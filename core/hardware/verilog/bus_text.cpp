#include "core/hardware/verilog/bus_text.hpp"

#include "core/base/number/wide.hpp"
#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra::verilog {
namespace {

/// Simulators are slow to read a long concatenation.
constexpr std::size_t unusedInOneWire = 32;

} // namespace

std::string writeCounter(SourceText& code, const std::string& name, int modulo, const std::string& enable) {
    if (modulo == 1) {
        return enable;
    }
    const int bits = ceilLog2(modulo);
    const std::string wraps = fmt::format("{} && {} == {}'d{}", enable, name, bits, modulo - 1);
    code.line("reg [{}:0] {};", bits - 1, name);
    code.line("always @(posedge clk)");
    code.line("    if ({}) {} <= {}'d0;", modulo == 1 << bits ? "rst" : "rst || " + wraps, name, bits);
    code.line("    else if ({0}) {1} <= {1} + {2}'d1;", enable, name, bits);
    return wraps;
}

std::string LaneVector::slice(int first, int count) const {
    return count == lanes ? name : fmt::format("{}[{}:{}]", name, (first + count) * width - 1, first * width);
}

std::vector<std::string> writeWiring(SourceText& code, const LaneVector& to, const LaneVector& from,
                                     std::span<const int> sources) {
    std::vector<bool> isRead(from.lanes);
    for (int first = 0, count = 1; first < sizeOf(sources); first += count) {
        const int source = sources[first];
        for (count = 1; first + count < sizeOf(sources); ++count) {
            if (sources[first + count] != (source < 0 ? source : source + count)) {
                break;
            }
        }
        code.line("assign {} = {};", to.slice(first, count),
                  source < 0 ? fmt::format("{}'d0", count * to.width) : from.slice(source, count));
        std::fill_n(isRead.begin() + std::max(source, 0), source < 0 ? 0 : count, true);
    }
    std::vector<std::string> unread;
    for (auto low = std::ranges::find(isRead, false); low != isRead.end();) {
        const auto high = std::find(low, isRead.end(), true);
        unread.push_back(from.slice(static_cast<int>(low - isRead.begin()), static_cast<int>(high - low)));
        low = std::find(high, isRead.end(), false);
    }
    return unread;
}

void writeUnusedSignals(SourceText& code, const std::vector<std::string>& signals) {
    if (!signals.empty()) {
        code.blank();
        code.line("// Nothing needs these bits.");
    }
    for (std::size_t first = 0; first < signals.size(); first += unusedInOneWire) {
        const std::size_t end = std::min(signals.size(), first + unusedInOneWire);
        code.list({signals.begin() + first, signals.begin() + end},
                  fmt::format("wire unused{} = &{{1'b0, ", first / unusedInOneWire), "};");
    }
}

} // namespace lutra::verilog
