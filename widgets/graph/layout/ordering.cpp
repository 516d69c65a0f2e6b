#include "widgets/graph/layout/ordering.hpp"

#include "core/base/utility.hpp"
#include "widgets/graph/layout/level_graph.hpp"

#include <algorithm>
#include <limits>

namespace lutra::layout {
namespace {

/// The neighbours of a vertex in one of the two adjacent rows.
using Side = std::vector<int> LevelGraph::Vertex::*;
constexpr Side above = &LevelGraph::Vertex::above;
constexpr Side below = &LevelGraph::Vertex::below;

class Orderer {
public:
    explicit Orderer(LevelGraph& graph) : graph_(graph) {}

    /// Depth first, which keeps each branch together and puts every skip connection on the same side.
    void startFromWalk(Side toward) {
        const Side back = toward == below ? above : below;
        for (std::vector<int>& row : graph_.rows) {
            row.clear();
        }
        std::vector<int> pending;
        for (int vertex = sizeOf(graph_.vertices) - 1; vertex >= 0; --vertex) {
            if (neighbours(vertex, back).empty()) {
                pending.push_back(vertex);
            }
        }
        std::vector<bool> isPlaced(graph_.vertices.size());
        while (!pending.empty()) {
            const int vertex = pending.back();
            pending.pop_back();
            if (!isPlaced[vertex]) {
                isPlaced[vertex] = true;
                graph_.rows[graph_.vertices[vertex].rank].push_back(vertex);
                pending.insert(pending.end(), neighbours(vertex, toward).rbegin(), neighbours(vertex, toward).rend());
            }
        }
        places_ = graph_.places();
    }

    void sweep(bool downward, bool swapsTies) {
        const int count = sizeOf(graph_.rows);
        for (int step = 0; step < count; ++step) {
            sortByNeighbours(graph_.rows[downward ? step : count - 1 - step], downward ? above : below);
        }
        for (std::vector<int>& row : graph_.rows) {
            swapNeighbours(row, swapsTies);
        }
    }

    long long crossings() const {
        long long total = 0;
        // A Fenwick tree of the places in the lower row at which the links so far end.
        std::vector<int> ends;
        for (int rank = 0; rank + 1 < sizeOf(graph_.rows); ++rank) {
            const int width = sizeOf(graph_.rows[rank + 1]);
            ends.assign(width + 1, 0);
            for (const int vertex : graph_.rows[rank]) {
                for (const int lower : neighbours(vertex, below)) {
                    for (int i = width - places_[lower] - 1; i > 0; i -= i & -i) {
                        total += ends[i];
                    }
                }
                for (const int lower : neighbours(vertex, below)) {
                    for (int i = width - places_[lower]; i <= width; i += i & -i) {
                        ++ends[i];
                    }
                }
            }
        }
        return total;
    }

private:
    const std::vector<int>& neighbours(int vertex, Side side) const { return graph_.vertices[vertex].*side; }

    /// By the mean place of their neighbours. Vertices that have none stay where they are.
    void sortByNeighbours(std::vector<int>& row, Side side) {
        std::vector<std::pair<double, int>> movable;
        for (const int vertex : row) {
            double sum = 0;
            for (const int neighbour : neighbours(vertex, side)) {
                sum += places_[neighbour];
            }
            if (!neighbours(vertex, side).empty()) {
                movable.emplace_back(sum / sizeOf(neighbours(vertex, side)), places_[vertex]);
            }
        }
        std::sort(movable.begin(), movable.end());
        const std::vector<int> before = row;
        auto next = movable.begin();
        for (int place = 0; place < sizeOf(row); ++place) {
            if (!neighbours(before[place], side).empty()) {
                row[place] = before[(next++)->second];
                places_[row[place]] = place;
            }
        }
    }

    /// Swapping where it makes no difference leads out of some local minima.
    void swapNeighbours(std::vector<int>& row, bool swapsTies) {
        for (int place = 0; place + 1 < sizeOf(row); ++place) {
            const int now = crossingsOf(row[place], row[place + 1]);
            if (now > 0 && crossingsOf(row[place + 1], row[place]) < now + (swapsTies ? 1 : 0)) {
                std::swap(places_[row[place]], places_[row[place + 1]]);
                std::swap(row[place], row[place + 1]);
            }
        }
    }

    int crossingsOf(int left, int right) const {
        int count = 0;
        for (const Side side : {above, below}) {
            for (const int ofLeft : neighbours(left, side)) {
                for (const int ofRight : neighbours(right, side)) {
                    count += places_[ofLeft] > places_[ofRight] ? 1 : 0;
                }
            }
        }
        return count;
    }

    LevelGraph& graph_;
    std::vector<int> places_;
};

} // namespace

long long orderRows(LevelGraph& graph) {
    constexpr int vertexVisits = 200000;
    const int sweeps = std::clamp(vertexVisits / std::max(1, sizeOf(graph.vertices)), 2, 16);
    Orderer orderer(graph);
    std::vector<std::vector<int>> best;
    long long fewest = std::numeric_limits<long long>::max();
    const auto keepIfBest = [&] {
        if (const long long crossings = orderer.crossings(); crossings < fewest) {
            fewest = crossings;
            best = graph.rows;
        }
    };
    for (const Side toward : {below, above}) {
        orderer.startFromWalk(toward);
        keepIfBest();
        for (int sweep = 0; sweep < sweeps && fewest > 0; ++sweep) {
            orderer.sweep((sweep % 2 == 0) == (toward == below), sweep % 4 >= 2);
            keepIfBest();
        }
    }
    graph.rows = std::move(best);
    return fewest;
}

} // namespace lutra::layout
