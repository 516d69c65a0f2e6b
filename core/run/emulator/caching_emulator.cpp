#include "core/run/emulator/caching_emulator.hpp"

#include "core/compile/program/node_queries.hpp"
#include "core/run/emulator/fixed_routine.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <list>
#include <mutex>
#include <unordered_map>

namespace lutra {
namespace {

/// The rows of one value for every block, in as few bytes a lane as its range allows.
class StoredValue {
public:
    StoredValue(const Plan& plan, ValueId value, std::size_t samples, int lanes)
        : hash(plan.values[value].hash), rows_(plan.program.sizeOf(value)), lanes_(lanes),
          blocks_(blockCount(samples, lanes)), lane_(storageLane(plan.typeOf(value))), kernels_(halfKernels(lanes)) {
        const CodeRange& range = plan.values[value].range;
        if (lane_ == Lane::Int32 && range.high - range.low <= std::numeric_limits<std::uint16_t>::max()) {
            base_ = static_cast<std::int32_t>(range.low);
        }
    }

    std::size_t bytes() const { return blocks_ * blockBytes(); }
    bool suits(const Plan& plan, ValueId value, int lanes) const {
        return hash == plan.values[value].hash && rows_ == plan.program.sizeOf(value) && lanes_ == lanes &&
               lane_ == storageLane(plan.typeOf(value));
    }

    /// Leaves the memory unset, since every block is saved before any is loaded.
    void allocate() { memory_ = std::make_unique_for_overwrite<std::byte[]>(bytes()); }

    void save(const Workspace& workspace, const Slot& slot) {
        std::byte* stored = memory_.get() + workspace.block * blockBytes();
        if (base_) {
            kernels_.narrow(workspace.at<std::int32_t>(slot), rows_, *base_, reinterpret_cast<std::uint16_t*>(stored));
        } else {
            std::memcpy(stored, workspace.at(slot), blockBytes());
        }
    }

    void load(const Workspace& workspace, const Slot& slot) const {
        const std::byte* stored = memory_.get() + workspace.block * blockBytes();
        if (base_) {
            kernels_.widen(reinterpret_cast<const std::uint16_t*>(stored), rows_, *base_,
                           workspace.at<std::int32_t>(slot));
        } else {
            std::memcpy(workspace.at(slot), stored, blockBytes());
        }
    }

    const Hash hash;

private:
    std::size_t blockBytes() const {
        return rows_ * (base_ ? sizeof(std::uint16_t) * lanes_ : rowBytesOf(lane_, lanes_));
    }

    int rows_;
    int lanes_;
    std::size_t blocks_;
    Lane lane_;
    HalfKernels kernels_;
    /// If there is one, lanes are stored as 16-bit distances from it.
    std::optional<std::int32_t> base_;
    std::unique_ptr<std::byte[]> memory_;
};

using Stored = std::shared_ptr<StoredValue>;

/// Roughly, in the time of one multiply-add for each sample.
std::int64_t workOf(const Program& program, const Node& node) {
    constexpr std::int64_t perResult = 8;
    if (const int steps = stepsOf(program, node); steps > 0) {
        std::int64_t step = 0;
        for (const Node& inner : bodyOf(node)) {
            step += workOf(program, inner);
        }
        return step * steps;
    }
    return (factorsOf(program, node).value_or(Factors()).depth + perResult) * program.sizeOf(node.output);
}

/// The outputs of layers that a run would compute anyway and that are worth keeping, the last first.
/// Writing a number to fresh memory takes as long as some forty multiply-adds, so a large output is kept only if it
/// saves several times that.
std::vector<ValueId> outputsWorthKeeping(const Program& program, const RoutineOptions& options, std::size_t blocks) {
    constexpr std::size_t fewNumbers = std::size_t{1} << 17;
    constexpr std::int64_t leastWorkPerNumber = 128;
    std::vector<bool> isLayerOutput(program.values.size());
    for (const std::vector<Port>& ports : program.layerOutputs) {
        for (const Port& port : ports) {
            isLayerOutput[port.value] = !options.given.contains(port.value);
        }
    }
    std::vector<ValueId> values;
    std::int64_t unsavedWork = 0;
    for (const Node* node : neededNodes(program, options)) {
        const std::int64_t work = unsavedWork += workOf(program, *node);
        for (const ValueId value : outputsOf(*node)) {
            const int size = program.sizeOf(value);
            if (isLayerOutput[value] &&
                (blocks * options.lanes * size <= fewNumbers || work >= leastWorkPerNumber * size)) {
                values.push_back(value);
                unsavedWork = 0;
            }
        }
    }
    std::ranges::reverse(values);
    return values;
}

} // namespace

/// Values by hash. Those that a run is still filling count against the budget too.
class CachingEmulator::Cache {
public:
    explicit Cache(std::size_t budget) : budget_(budget) {}

    std::size_t bytes() const { return bytes_; }

    Stored find(const Plan& plan, ValueId value, int lanes) {
        const std::lock_guard lock(mutex_);
        const auto place = places_.find(plan.values[value].hash);
        if (place == places_.end() || !(*place->second)->suits(plan, value, lanes)) {
            return nullptr;
        }
        entries_.splice(entries_.end(), entries_, place->second);
        return *place->second;
    }

    /// Memory for a value, or null if it would not fit even without the entries that no run is using.
    Stored makeRoom(const Plan& plan, ValueId value, std::size_t samples, int lanes) {
        auto stored = std::make_unique<StoredValue>(plan, value, samples, lanes);
        const std::size_t needed = stored->bytes();
        const std::lock_guard lock(mutex_);
        std::size_t unused = 0;
        for (auto entry = entries_.begin(); entry != entries_.end() && bytes_ + needed > budget_ + unused; ++entry) {
            unused += isUnused(*entry) ? (*entry)->bytes() : 0;
        }
        if (bytes_ + needed > budget_ + unused) {
            return nullptr;
        }
        while (bytes_ + needed > budget_) {
            drop((*std::ranges::find_if(entries_, isUnused))->hash);
        }
        stored->allocate();
        bytes_ += needed;
        return {stored.release(), [this, needed](const StoredValue* dropped) {
                    delete dropped;
                    bytes_ -= needed;
                }};
    }

    /// Offers a value whose blocks have all been saved.
    void publish(const Stored& stored) {
        const std::lock_guard lock(mutex_);
        drop(stored->hash);
        places_[stored->hash] = entries_.insert(entries_.end(), stored);
    }

private:
    static bool isUnused(const Stored& entry) { return entry.use_count() == 1; }

    void drop(Hash hash) {
        if (const auto place = places_.extract(hash)) {
            entries_.erase(place.mapped());
        }
    }

    std::size_t budget_;
    std::atomic<std::size_t> bytes_ = 0;
    std::mutex mutex_;
    /// The one used longest ago comes first.
    std::list<Stored> entries_;
    std::unordered_map<Hash, std::list<Stored>::iterator> places_;
};

CachingEmulator::CachingEmulator(std::vector<Array> inputs, std::size_t budgetBytes)
    : inputs_(std::move(inputs)), cache_(std::make_unique<Cache>(budgetBytes)) {}

CachingEmulator::~CachingEmulator() = default;

CachingEmulator::Result CachingEmulator::run(const Plan& plan, const Job& job, Keep keep) const {
    const std::size_t samples = checkInputs(plan.program, inputs_);
    RoutineOptions options{.lanes = lanesFor(plan.program, samples)};
    const std::size_t blocks = blockCount(samples, options.lanes);
    for (const std::vector<Port>& ports : plan.program.layerOutputs) {
        for (const Port& port : ports) {
            if (const Stored stored = cache_->find(plan, port.value, options.lanes)) {
                options.given[port.value] = [stored](Workspace& workspace, const Slot& slot) {
                    stored->load(workspace, slot);
                };
            }
        }
    }
    // Later layers get room first, since each saves more work.
    std::map<ValueId, Stored> fresh;
    for (const ValueId value :
         keep == Keep::Layers ? outputsWorthKeeping(plan.program, options, blocks) : std::vector<ValueId>()) {
        if (Stored stored = cache_->makeRoom(plan, value, samples, options.lanes)) {
            fresh[value] = std::move(stored);
            options.kept.push_back(value);
        }
    }
    Routine routine = makeFixedRoutine(plan, options);
    for (const auto& [value, stored] : fresh) {
        routine.tasks.push_back({.step = [target = stored, slot = routine.slots[value]](Workspace& workspace) {
            target->save(workspace, slot);
        }});
    }
    Result result{runRoutine(routine, plan.program, inputs_, job), routine.layers};
    for (const auto& [value, stored] : fresh) {
        cache_->publish(stored);
    }
    return result;
}

std::size_t CachingEmulator::bytesKept() const {
    return cache_->bytes();
}

} // namespace lutra
