#pragma once

#include "core/base/job.hpp"
#include "core/compile/program/plan.hpp"
#include "core/read/data/array.hpp"

namespace lutra {

/// Emulates one Plan after another on the same inputs. It keeps the outputs of layers, so that after an edit only the
/// first changed layer and those after it are computed. Any number of threads may use it at once.
class CachingEmulator {
public:
    static constexpr std::size_t defaultBudget = std::size_t{512} << 20;

    /// Whether a run adds to the cache. A design that is tried once, as in a sweep, is faster if it only reads.
    enum class Keep { Layers, Nothing };

    struct Result {
        /// As from emulate.
        std::vector<Array> outputs;
        /// The layers that had to be computed, in order.
        std::vector<int> computedLayers;
    };

    /// Keeps at most `budgetBytes`, dropping what has gone unused for longest.
    explicit CachingEmulator(std::vector<Array> inputs, std::size_t budgetBytes = defaultBudget);
    ~CachingEmulator();

    Result run(const Plan& plan, const Job& job = {}, Keep keep = Keep::Layers) const;
    std::size_t bytesKept() const;

private:
    class Cache;
    std::vector<Array> inputs_;
    std::unique_ptr<Cache> cache_;
};

} // namespace lutra
