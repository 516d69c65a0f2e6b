#include "core/hardware/netlist/min_cut.hpp"

#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra::netlisting {

int MinCut::addNode() {
    firstEdges_.push_back(-1);
    return sizeOf(firstEdges_) - 1;
}

void MinCut::addEdge(int from, int to, int capacity) {
    edges_.push_back({to, firstEdges_[from], capacity});
    firstEdges_[from] = sizeOf(edges_) - 1;
    edges_.push_back({from, firstEdges_[to], 0});
    firstEdges_[to] = sizeOf(edges_) - 1;
}

std::int64_t MinCut::solve() {
    std::int64_t flow = 0;
    while (findLevels()) {
        flow += pushBlockingFlow();
    }
    return flow;
}

bool MinCut::findLevels() {
    levels_.assign(firstEdges_.size(), -1);
    levels_[source] = 0;
    std::vector<int> queue{source};
    for (std::size_t i = 0; i < queue.size() && levels_[sink] < 0; ++i) {
        for (int edge = firstEdges_[queue[i]]; edge >= 0; edge = edges_[edge].next) {
            if (const int to = edges_[edge].to; edges_[edge].capacity > 0 && levels_[to] < 0) {
                levels_[to] = levels_[queue[i]] + 1;
                queue.push_back(to);
            }
        }
    }
    return levels_[sink] >= 0;
}

std::int64_t MinCut::pushBlockingFlow() {
    std::vector<int> untried = firstEdges_;
    std::vector<int> path;
    std::int64_t flow = 0;
    while (untried[source] >= 0) {
        const int node = path.empty() ? source : edges_[path.back()].to;
        if (node == sink) {
            const auto narrowest = std::ranges::min_element(path, {}, [&](int edge) { return edges_[edge].capacity; });
            const int amount = edges_[*narrowest].capacity;
            for (const int edge : path) {
                edges_[edge].capacity -= amount;
                edges_[edge ^ 1].capacity += amount;
            }
            flow += amount;
            path.erase(narrowest, path.end());
        } else if (const int edge = untried[node]; edge < 0) {
            levels_[node] = -1;
            path.pop_back();
        } else if (edges_[edge].capacity > 0 && levels_[edges_[edge].to] == levels_[node] + 1) {
            path.push_back(edge);
        } else {
            untried[node] = edges_[edge].next;
        }
    }
    return flow;
}

} // namespace lutra::netlisting
