#include "core/hardware/netlist/sequencer.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <unordered_map>

namespace lutra::netlisting {
namespace {

/// The widest port of a pair of block RAMs.
constexpr int bankColumns = 72;

/// The shortest start of the codes that they repeat.
std::span<const Wide> periodOf(std::span<const Wide> codes) {
    std::size_t period = 1;
    while (codes.size() % period != 0 || !std::equal(codes.begin() + period, codes.end(), codes.begin())) {
        ++period;
    }
    return codes.first(period);
}

CodeRange rangeOfCodes(std::span<const Wide> codes) {
    const auto [low, high] = std::ranges::minmax(codes);
    return {low, high};
}

} // namespace

NetRow Sequencer::bitsOf(const NetCounter& counter) {
    if (counter.modulo == 1) {
        return {};
    }
    const auto [found, isNew] = counters_.try_emplace(counter);
    if (isNew) {
        found->second = cells_.input(ceilLog2(counter.modulo));
    }
    return found->second;
}

Signal Sequencer::cycling(std::span<const Wide> codes, int fraction, int every) {
    const std::span<const Wide> period = periodOf(codes);
    return period.size() == 1 ? Signal(Dyadic(codes[0], fraction))
                              : memoryOf({{period.begin(), period.end()}}, fraction, every)[0];
}

std::vector<Signal> Sequencer::memoryOf(const std::vector<std::vector<Wide>>& lists, int fraction, int every) {
    const int rows = sizeOf(lists.front());
    // Equal columns are stored once. With few rows that leaves next to nothing.
    std::unordered_map<Column, int> numbers{{Column(rows, false), 0}, {Column(rows, true), 1}};
    NetRow bits{zeroBit, oneBit};
    std::vector<const Column*> columns;
    std::vector<std::vector<int>> columnsOfList;
    for (const std::vector<Wide>& codes : lists) {
        std::vector<int>& own = columnsOfList.emplace_back(netlisting::bitsOf(rangeOfCodes(codes)));
        for (int bit = 0; bit < sizeOf(own); ++bit) {
            Column column(rows);
            std::transform(codes.begin(), codes.end(), column.begin(),
                           [&](Wide code) { return (code >> bit & 1) != 0; });
            const auto [found, isNew] = numbers.try_emplace(std::move(column), sizeOf(numbers));
            own[bit] = found->second;
            if (isNew) {
                columns.push_back(&found->first);
            }
        }
    }
    for (std::span<const Column* const> rest = columns; !rest.empty();) {
        const int count = std::min(bankColumns, sizeOf(rest));
        std::ranges::copy(read(rest.first(count), bitsOf({every, rows})), std::back_inserter(bits));
        rest = rest.subspan(count);
    }
    std::vector<Signal> signals;
    for (int list = 0; list < sizeOf(lists); ++list) {
        NetRow row;
        for (const int column : columnsOfList[list]) {
            row.push_back(bits[column]);
        }
        signals.emplace_back(std::move(row), fraction, rangeOfCodes(lists[list]));
    }
    return signals;
}

NetRow Sequencer::read(std::span<const Column* const> columns, const NetRow& address) {
    NetTable entries(std::size_t{1} << address.size());
    const int rows = sizeOf(*columns.front());
    for (int row = 0; row < rows; ++row) {
        for (int bit = 0; bit < sizeOf(columns); ++bit) {
            entries[row] |= static_cast<UnsignedWide>((*columns[bit])[row]) << bit;
        }
    }
    // A row that is never read repeats its twin in the other half, which saves logic.
    for (int row = rows; row < sizeOf(entries); ++row) {
        entries[row] = entries[row - sizeOf(entries) / 2];
    }
    return cells_.lookup(cells_.formOf(entries, sizeOf(columns)), address);
}

Signal Sequencer::picked(const NetRow& index, std::span<const Signal> signals) {
    if (signals.size() == 1) {
        return signals[0];
    }
    const int bit = ceilLog2(sizeOf(signals)) - 1;
    const Signal low = picked(index, signals.first(1 << bit));
    const Signal high = picked(index, signals.subspan(1 << bit));
    const DyadicRange range = low.range().joined(high.range());
    return range.low == range.high ? low : choose(cells_, index[bit], high, low, range);
}

} // namespace lutra::netlisting
