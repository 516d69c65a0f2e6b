#include "core/hardware/netlist/netlist.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <ranges>

namespace lutra {
namespace {

/// The results of all cells in one cycle.
class CellWords {
public:
    explicit CellWords(const Netlist& netlist) : netlist_(netlist), words_(netlist.cells.size()) {}

    void feed(const PortCodes& sample) {
        for (int port = 0; port < sizeOf(sample); ++port) {
            for (int element = 0; element < sizeOf(sample[port]); ++element) {
                words_[netlist_.inputs[port].elements[element][0].cell] = sample[port][element];
            }
        }
    }

    void settle() {
        for (int cell = 0; cell < sizeOf(words_); ++cell) {
            if (!netlist_.cells[cell].isClocked()) {
                words_[cell] = resultOf(cell);
            }
        }
    }

    /// The last come first, so that each reads what its operands held before the edge.
    void clock() {
        for (int cell = sizeOf(words_) - 1; cell >= 0; --cell) {
            if (netlist_.cells[cell].isClocked()) {
                words_[cell] = resultOf(cell);
            }
        }
    }

    PortCodes outputs() const {
        PortCodes codes;
        for (const NetPort& port : netlist_.outputs) {
            codes.emplace_back();
            for (const NetRow& row : port.elements) {
                codes.back().push_back(static_cast<Wide>(valueOf(row, port.type.isSigned)));
            }
        }
        return codes;
    }

private:
    bool isSet(NetBit bit) const {
        return (!bit.isConstant() && (words_[bit.cell] >> bit.index & 1) != 0) != bit.inverted;
    }

    UnsignedWide valueOf(const NetRow& row, bool isSigned = false) const {
        UnsignedWide value = isSigned && isSet(row.back()) ? ~UnsignedWide{0} : 0;
        for (const NetBit bit : std::views::reverse(row)) {
            value = value << 1 | (isSet(bit) ? 1 : 0);
        }
        return value;
    }

    bool isLess(const NetRow& a, const NetRow& b) const {
        int bit = sizeOf(a) - 1;
        while (bit > 0 && isSet(a[bit]) == isSet(b[bit])) {
            --bit;
        }
        return !isSet(a[bit]) && isSet(b[bit]);
    }

    /// Bits above the cell's width are left as they come, since nothing reads them.
    UnsignedWide resultOf(int index) const {
        const NetCell& cell = netlist_.cells[index];
        const std::vector<NetRow>& rows = cell.operands;
        switch (cell.kind) {
            using enum NetCell::Kind;
        case Add:
            return valueOf(rows[0]) + valueOf(rows[1]) + valueOf(rows[2]) + (rows.size() > 3 ? valueOf(rows[3]) : 0);
        case Multiply:
            return valueOf(rows[0], true) * valueOf(rows[1], true);
        case Less:
            return isLess(rows[0], rows[1]) ? 1 : 0;
        case All:
            return std::ranges::all_of(rows[0], [&](NetBit bit) { return isSet(bit); }) ? 1 : 0;
        case Select:
            return valueOf(rows[isSet(rows[0][0]) ? 1 : 2]);
        case Lookup:
        case Memory:
            return netlist_.tables[cell.table][static_cast<std::size_t>(valueOf(rows[0]))];
        case Register:
            return valueOf(rows[0]);
        case Input:
            break;
        }
        return words_[index];
    }

    const Netlist& netlist_;
    std::vector<UnsignedWide> words_;
};

} // namespace

std::vector<PortCodes> runNetlist(const Netlist& netlist, std::span<const PortCodes> samples) {
    CellWords words(netlist);
    std::vector<PortCodes> results;
    for (int cycle = 0; results.size() < samples.size(); ++cycle) {
        if (cycle < sizeOf(samples)) {
            words.feed(samples[cycle]);
        }
        words.settle();
        if (cycle >= netlist.latency) {
            results.push_back(words.outputs());
        }
        words.clock();
    }
    return results;
}

} // namespace lutra
