#pragma once

#include "core/read/data/array.hpp"
#include "core/run/block/block.hpp"

#include <functional>

namespace lutra {

/// Where some consecutive rows lie in a Workspace.
struct Slot {
    std::size_t offset = 0;
    int rows = 0;
    /// The size of one sample's number.
    int laneBytes = 0;
    int lanes = 0;

    std::size_t rowBytes() const { return static_cast<std::size_t>(laneBytes) * lanes; }
    std::size_t bytes() const { return rows * rowBytes(); }
    Slot part(int firstRow, int count) const { return {offset + firstRow * rowBytes(), count, laneBytes, lanes}; }
};

/// All the memory that one thread needs to run a block, and the block that it is running.
class Workspace {
public:
    static constexpr std::size_t alignment = 64;

    /// The memory starts as zeros.
    Workspace(std::size_t bytes, int blockLanes);

    template <typename Lane = std::byte>
    Lane* at(const Slot& slot, int row = 0) const {
        return reinterpret_cast<Lane*>(memory_ + slot.offset + row * slot.rowBytes());
    }
    /// The two slots have the same size.
    void copy(const Slot& from, const Slot& to) const;
    /// A view of a slot of doubles.
    BlockValues valuesAt(const Slot& slot) const { return {at<double>(slot), slot.rows, samples, lanes}; }

    void select(const std::vector<Array>& arrays, std::size_t newBlock);

    int lanes;
    const std::vector<Array>* inputs = nullptr;
    std::size_t block = 0;
    int samples = 0;

private:
    std::unique_ptr<std::byte[]> storage_;
    std::byte* memory_;
};

/// A part of the work on one block. It allocates nothing.
using Step = std::function<void(Workspace&)>;

/// Lays out a Workspace before anything runs. Released memory is used again, so that a block stays in cache.
class SlotAllocator {
public:
    explicit SlotAllocator(int lanes) : lanes_(lanes) {}

    Slot allocate(int rows, int laneBytes);
    /// A slot that no earlier one has overlapped, so that it can be filled once for all blocks.
    Slot allocateUntouched(int rows, int laneBytes);
    void release(const Slot& slot);
    std::size_t bytes() const { return end_; }

private:
    struct Gap {
        std::size_t begin;
        std::size_t end;
    };
    int lanes_;
    /// In order, and never adjacent.
    std::vector<Gap> gaps_;
    std::size_t end_ = 0;
};

} // namespace lutra
