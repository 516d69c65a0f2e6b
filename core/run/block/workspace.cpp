#include "core/run/block/workspace.hpp"

#include <algorithm>
#include <cstring>

namespace lutra {

Workspace::Workspace(std::size_t bytes) : storage_(std::make_unique<std::byte[]>(bytes + alignment)) {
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
    samples = static_cast<int>(std::min<std::size_t>(blockSamples, arrays.front().samples() - block * blockSamples));
}

Slot SlotAllocator::allocate(int rows, int laneBytes) {
    Slot slot{0, rows, laneBytes};
    const auto gap = std::find_if(gaps_.begin(), gaps_.end(), [&](const Gap& candidate) {
        return candidate.end - candidate.begin >= slot.bytes() || candidate.end == end_;
    });
    if (gap == gaps_.end()) {
        return allocateUntouched(rows, laneBytes);
    }
    slot.offset = gap->begin;
    gap->begin += slot.bytes();
    end_ = std::max(end_, gap->begin);
    if (gap->begin >= gap->end) {
        gaps_.erase(gap);
    }
    return slot;
}

Slot SlotAllocator::allocateUntouched(int rows, int laneBytes) {
    const Slot slot{end_, rows, laneBytes};
    end_ += slot.bytes();
    return slot;
}

void SlotAllocator::release(const Slot& slot) {
    Gap freed{slot.offset, slot.offset + slot.bytes()};
    auto next = std::find_if(gaps_.begin(), gaps_.end(), [&](const Gap& gap) { return gap.end >= freed.begin; });
    while (next != gaps_.end() && next->begin <= freed.end) {
        freed = {std::min(freed.begin, next->begin), std::max(freed.end, next->end)};
        next = gaps_.erase(next);
    }
    gaps_.insert(next, freed);
}

} // namespace lutra
