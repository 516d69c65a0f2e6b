#include "core/run/block/workspace.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <cstring>

namespace lutra {

namespace {

/// What a slot takes up, so that the next one is aligned whatever its lanes hold.
std::size_t roomFor(const Slot& slot) {
    return ceilDivide(slot.bytes(), Workspace::alignment) * Workspace::alignment;
}

} // namespace

Workspace::Workspace(std::size_t bytes, int blockLanes)
    : lanes(blockLanes), storage_(std::make_unique<std::byte[]>(bytes + alignment)) {
    void* start = storage_.get();
    std::size_t space = bytes + alignment;
    memory_ = static_cast<std::byte*>(std::align(alignment, bytes, start, space));
}

void Workspace::copy(const Slot& from, const Slot& to) const {
    std::memcpy(at(to), at(from), to.bytes());
}

void Workspace::select(const std::vector<Array>& arrays, std::size_t newBlock) {
    inputs = &arrays;
    block = newBlock;
    samples = static_cast<int>(std::min<std::size_t>(lanes, arrays.front().samples() - block * lanes));
}

Slot SlotAllocator::allocate(int rows, int laneBytes) {
    Slot slot{0, rows, laneBytes, lanes_};
    const auto gap = std::find_if(gaps_.begin(), gaps_.end(), [&](const Gap& candidate) {
        return candidate.end - candidate.begin >= roomFor(slot) || candidate.end == end_;
    });
    if (gap == gaps_.end()) {
        return allocateUntouched(rows, laneBytes);
    }
    slot.offset = gap->begin;
    gap->begin += roomFor(slot);
    end_ = std::max(end_, gap->begin);
    if (gap->begin >= gap->end) {
        gaps_.erase(gap);
    }
    return slot;
}

Slot SlotAllocator::allocateUntouched(int rows, int laneBytes) {
    const Slot slot{end_, rows, laneBytes, lanes_};
    end_ += roomFor(slot);
    return slot;
}

void SlotAllocator::release(const Slot& slot) {
    Gap freed{slot.offset, slot.offset + roomFor(slot)};
    auto next = std::find_if(gaps_.begin(), gaps_.end(), [&](const Gap& gap) { return gap.end >= freed.begin; });
    while (next != gaps_.end() && next->begin <= freed.end) {
        freed = {std::min(freed.begin, next->begin), std::max(freed.end, next->end)};
        next = gaps_.erase(next);
    }
    gaps_.insert(next, freed);
}

} // namespace lutra
