#include "core/hardware/adders/bit_heap.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/adders/chain_tally.hpp"

#include <algorithm>
#include <limits>

namespace lutra::adders {

namespace {

/// How many bits of a column are looked at for one that suits better than the first.
constexpr int bitsLookedAt = 48;

constexpr int anyDepth = std::numeric_limits<int>::max();
constexpr Bit constantOne{.inverted = true};

bool isZero(const Bit& bit) {
    return bit.isConstant() && !bit.inverted;
}

bool needsInverter(const Bit& bit) {
    return !bit.isConstant() && bit.inverted;
}

int bitsIn(const ChainColumn& column) {
    return 3 - static_cast<int>(std::ranges::count_if(column, isZero));
}

bool varies(const ChainColumn& column) {
    return !std::ranges::all_of(column, &Bit::isConstant);
}

/// The bits of the greatest sum.
int sumWidth(std::span<const ChainColumn> columns, const Bit& carry) {
    int width = 0;
    for (int carried = isZero(carry) ? 0 : 1, column = 0; column < sizeOf(columns) || carried > 0; ++column) {
        carried += column < sizeOf(columns) ? bitsIn(columns[column]) : 0;
        width = carried > 0 ? column + 1 : width;
        carried /= 2;
    }
    return width;
}

/// Moves the bits to the first two rows. The first row feeds the carry logic directly, so it gets the plain bits.
void packTwoRows(std::span<ChainColumn> columns, Bit& carry) {
    if (bitsIn(columns[0]) == 3) {
        std::swap(carry, *std::ranges::min_element(columns[0], {}, needsInverter));
    }
    for (ChainColumn& column : columns) {
        std::swap(column[2], *std::ranges::find_if(column, isZero));
        if (needsInverter(column[0]) && !needsInverter(column[1])) {
            std::swap(column[0], column[1]);
        }
    }
}

/// A column needs a LUT if it has a signal, or if the majority of the three rows in the column below is one.
int lutsOf(std::span<const ChainColumn> columns, int rows) {
    int luts = 0;
    bool majority = false;
    for (const ChainColumn& column : columns) {
        luts += varies(column) || majority ? 1 : 0;
        majority = rows == 3 && varies(column) && bitsIn(column) > 1;
    }
    return luts;
}

CarryChain chainOf(std::vector<ChainColumn> columns, Bit carry, int mostWidth) {
    CarryChain chain{.width = std::min(sumWidth(columns, carry), mostWidth)};
    columns.resize(chain.width);
    const bool twoRows = (isZero(carry) || bitsIn(columns[0]) < 3) &&
                         std::all_of(columns.begin() + 1, columns.end(), [](auto& bits) { return bitsIn(bits) < 3; });
    if (twoRows) {
        packTwoRows(columns, carry);
    }
    chain.carry = rowOf({&carry, 1}).front();
    chain.depth = carry.depth + 1;
    for (int row = 0; row < (twoRows ? 2 : 3); ++row) {
        std::vector<Bit> bits;
        for (const ChainColumn& column : columns) {
            bits.push_back(column[row]);
            chain.depth = std::max(chain.depth, column[row].depth + 1);
        }
        chain.rows.push_back(rowOf(bits));
    }
    chain.luts = lutsOf(columns, sizeOf(chain.rows));
    return chain;
}

} // namespace

BitRow rowOf(std::span<const Bit> bits) {
    BitRow row;
    for (const Bit& bit : bits) {
        if (!row.empty() && row.back().word == bit.word && row.back().inverted == bit.inverted &&
            (bit.isConstant() || row.back().from + row.back().width == bit.index)) {
            ++row.back().width;
        } else {
            row.push_back({bit.word, bit.index, 1, bit.inverted});
        }
    }
    return row;
}

void BitHeap::add(int column, const Bit& bit) {
    if (column < sizeOf(columns_) && bit.isConstant()) {
        ones_ += UnsignedWide{bit.inverted} << column;
    } else if (column < sizeOf(columns_)) {
        std::deque<Bit>& bits = columns_[column];
        bits.insert(std::ranges::upper_bound(bits, bit.depth, {}, &Bit::depth), bit);
    }
}

int BitHeap::heightAt(int column) const {
    return column < sizeOf(columns_) ? sizeOf(columns_[column]) : 0;
}

bool BitHeap::hasOne(int column) const {
    return (ones_ >> column & 1) != 0;
}

bool BitHeap::takeOne(int column) {
    const bool one = hasOne(column);
    ones_ &= ~(UnsignedWide{1} << column);
    return one;
}

/// Moves the lowest one for which no chain has room, if any: b + 1 is the inverse of b, with b in the column above.
bool BitHeap::moveCrowdedOne() {
    ChainTally tally;
    for (int column = 0; column < sizeOf(columns_); ++column) {
        tally.step(heightAt(column), heightAt(column + 1));
        if (tally.room == 0 && heightAt(column) > 0 && takeOne(column)) {
            Bit& bit = columns_[column].front();
            add(column + 1, bit);
            bit = ~bit;
            return true;
        }
    }
    return false;
}

/// The innermost chain of the cheapest plan. Short chains go first, so that the long ones can take their results.
std::optional<BitHeap::Stretch> BitHeap::nextStretch() const {
    ChainTally tally;
    Stretch stretch;
    int mostRunning = 0;
    for (; stretch.to < sizeOf(columns_); ++stretch.to) {
        tally.step(heightAt(stretch.to), heightAt(stretch.to + 1));
        mostRunning = std::max(mostRunning, tally.running);
        if (tally.ended > 0) {
            break;
        }
        if (tally.started > 0) {
            stretch.from = stretch.to;
            stretch.depth = 0;
        }
        // The chain waits only for the bits that later chains have no room for.
        const int needed = std::min(heightAt(stretch.to), (tally.started > 0 ? 4 : 3) - tally.room);
        if (needed > 0) {
            stretch.depth = std::max(stretch.depth, columns_[stretch.to][needed - 1].depth);
        }
    }
    if (mostRunning == 0) {
        return std::nullopt;
    }
    if (mostRunning == 1) {
        stretch.depth = anyDepth;
    }
    return stretch;
}

/// Shortens the last chain to the columns that need it, unless its loose carry would make the sum a bit longer.
bool BitHeap::stopShort(Stretch& stretch) const {
    int busy = 0;
    int top = 0;
    bool twoRows = true;
    for (int column = stretch.from; column < sizeOf(columns_); ++column) {
        busy = heightAt(column) > 1 ? column + 1 : busy;
        top = heightAt(column) > 0 ? column + 1 : top;
        twoRows = twoRows && heightAt(column) <= (column == stretch.from ? 3 : 2);
    }
    if (stretch.depth != anyDepth || busy > stretch.to || top == sizeOf(columns_) || busy + (twoRows ? 0 : 1) >= top) {
        return false;
    }
    stretch.to = busy;
    stretch.takesLast = !twoRows;
    return true;
}

/// A fourth bit of the first column. It passes through no LUT, so a plain one is best.
Bit BitHeap::takeCarry(const Stretch& stretch) {
    std::deque<Bit>& bits = columns_[stretch.from];
    if (bits.size() < 4 || bits[3].depth > stretch.depth) {
        return takeOne(stretch.from) ? constantOne : Bit{};
    }
    const auto end = bits.begin() + std::min(sizeOf(bits), bitsLookedAt);
    const auto best = std::min_element(bits.begin(), end, [&](const Bit& left, const Bit& right) {
        return std::pair(left.depth > stretch.depth, needsInverter(left)) <
               std::pair(right.depth > stretch.depth, needsInverter(right));
    });
    const Bit carry = *best;
    bits.erase(best);
    return carry;
}

/// The earliest bits of a column. Each row goes on with the word that it had below, to keep wires side by side.
ChainColumn BitHeap::takeSlots(int column, int count, int depth, const ChainColumn& below) {
    std::deque<Bit>& bits = columns_[column];
    ChainColumn slots;
    for (; count > 0 && !bits.empty() && bits.front().depth <= depth; --count) {
        auto chosen = bits.begin();
        auto slot = std::ranges::find_if(slots, isZero);
        const auto end = bits.begin() + std::min(sizeOf(bits), bitsLookedAt);
        bool found = false;
        for (auto bit = bits.begin(); !found && bit != end && bit->depth == bits.front().depth; ++bit) {
            for (int row = 0; !found && row < 3; ++row) {
                found = isZero(slots[row]) && below[row].word == bit->word && below[row].index + 1 == bit->index;
                if (found) {
                    chosen = bit;
                    slot = slots.begin() + row;
                }
            }
        }
        *slot = *chosen;
        bits.erase(chosen);
    }
    if (count > 0 && takeOne(column)) {
        *std::ranges::find_if(slots, isZero) = constantOne;
    }
    return slots;
}

CarryChain BitHeap::takeChain(const Stretch& stretch) {
    const Bit carry = takeCarry(stretch);
    std::vector<ChainColumn> taken;
    ChainColumn below;
    for (int column = stretch.from; column <= stretch.to && column < sizeOf(columns_); ++column) {
        const bool last = column == stretch.to && column + 1 < sizeOf(columns_);
        below = takeSlots(column, last ? (stretch.takesLast ? 1 : 0) : 3, stretch.depth, below);
        taken.push_back(below);
    }
    // Nothing is carried out of the top column, so a one there is free.
    if (stretch.to + 2 == sizeOf(columns_) && takeOne(stretch.to + 1)) {
        taken.push_back({constantOne});
    }
    return chainOf(std::move(taken), carry, sizeOf(columns_) - stretch.from);
}

BitHeap::Sum BitHeap::reduce(int firstWord, Finish finish) && {
    Sum sum;
    for (bool stopped = false; !stopped;) {
        if (moveCrowdedOne()) {
            continue;
        }
        std::optional<Stretch> stretch = nextStretch();
        if (!stretch) {
            break;
        }
        stopped = finish == Finish::LooseCarry && stopShort(*stretch);
        const int word = firstWord + sizeOf(sum.chains);
        const CarryChain& chain = sum.chains.emplace_back(takeChain(*stretch));
        for (int index = 0; index < chain.width; ++index) {
            add(stretch->from + index, {word, index, false, chain.depth});
        }
    }
    for (const std::deque<Bit>& bits : columns_) {
        if (bits.size() > 1) {
            sum.looseCarry = bits.back();
            sum.looseColumn = sizeOf(sum.bits);
        }
        sum.bits.push_back(bits.empty() ? Bit{.inverted = hasOne(sizeOf(sum.bits))} : bits.front());
    }
    while (sum.looseColumn > 0 && isZero(sum.bits.back())) {
        sum.bits.pop_back();
    }
    return sum;
}

} // namespace lutra::adders
