#pragma once

#include "core/base/hash.hpp"
#include "core/hardware/adders/adder_graph.hpp"

#include <list>
#include <mutex>
#include <unordered_map>

namespace lutra::adders {

/// Keeps the graphs that were used last, up to about a number of bytes, and always the newest. Any thread may call it.
class GraphCache {
public:
    explicit GraphCache(std::size_t mostBytes) : mostBytes_(mostBytes) {}

    std::shared_ptr<const AdderGraph> find(const AdderProblem& problem, AdderEffort effort);
    void keep(const AdderProblem& problem, AdderEffort effort, std::shared_ptr<const AdderGraph> graph);

private:
    struct Entry {
        Hash key = 0;
        std::shared_ptr<const AdderGraph> graph;
        std::size_t bytes = 0;
    };

    std::mutex mutex_;
    /// The last used comes first.
    std::list<Entry> entries_;
    std::unordered_map<Hash, std::list<Entry>::iterator> index_;
    std::size_t bytes_ = 0;
    std::size_t mostBytes_;
};

} // namespace lutra::adders
