#pragma once

#include "core/base/hash.hpp"
#include "core/base/job.hpp"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <set>

namespace lutra {

/// Remembers the values last used. Threads that ask for the same key at once share one computation.
template <typename Value>
class Memo {
public:
    explicit Memo(std::size_t capacity) : capacity_(capacity) {}

    /// A computation that throws leaves nothing behind, and a thread that waited for it then tries its own.
    template <typename Compute>
    Value get(Hash key, const Job& job, const Compute& compute) {
        std::unique_lock lock(mutex_);
        if (!finished_.wait(lock, job.stop, [&] { return !running_.contains(key); })) {
            throw Cancelled();
        }
        if (const auto found = entries_.find(key); found != entries_.end()) {
            found->second.lastUse = ++uses_;
            return found->second.value;
        }
        running_.insert(key);
        lock.unlock();
        try {
            Value value = compute();
            finish(key, &value);
            return value;
        } catch (...) {
            finish(key, nullptr);
            throw;
        }
    }

private:
    struct Entry {
        Value value;
        std::uint64_t lastUse = 0;
    };

    void finish(Hash key, const Value* value) {
        const std::scoped_lock lock(mutex_);
        running_.erase(key);
        finished_.notify_all();
        if (value) {
            entries_.emplace(key, Entry{*value, ++uses_});
        }
        if (entries_.size() > capacity_) {
            entries_.erase(std::min_element(entries_.begin(), entries_.end(), [](const auto& a, const auto& b) {
                return a.second.lastUse < b.second.lastUse;
            }));
        }
    }

    std::size_t capacity_;
    std::mutex mutex_;
    std::condition_variable_any finished_;
    std::map<Hash, Entry> entries_;
    std::set<Hash> running_;
    std::uint64_t uses_ = 0;
};

} // namespace lutra
