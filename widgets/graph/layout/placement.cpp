#include "widgets/graph/layout/placement.hpp"

#include "core/base/utility.hpp"
#include "widgets/graph/layout/level_graph.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace lutra::layout {
namespace {

constexpr int none = -1;

/// The candidate with the highest score, or none if several share it.
template <typename Score>
int soleBest(const std::vector<int>& candidates, const Score& score) {
    int best = none;
    int highest = -1;
    for (const int candidate : candidates) {
        if (const int value = score(candidate); value >= highest) {
            best = value > highest ? candidate : none;
            highest = value;
        }
    }
    return best;
}

/// For each vertex, the one that stands straight above it, or none. No two such links cross.
std::vector<int> straightLinks(const LevelGraph& graph) {
    const std::vector<int> places = graph.places();
    std::vector<int> uppers(graph.vertices.size(), none);
    std::vector<int> deepestAbove;
    for (const LevelGraph::Vertex& lower : graph.vertices) {
        deepestAbove.push_back(soleBest(lower.above, [&](int vertex) { return graph.vertices[vertex].depth; }));
    }
    for (const std::vector<int>& row : graph.rows) {
        std::map<int, int> taken;
        for (const bool ofTrunks : {true, false}) {
            for (const int upper : row) {
                if (graph.isWaypoint(upper) != ofTrunks) {
                    continue;
                }
                const int lower = soleBest(graph.vertices[upper].below,
                                           [&](int vertex) { return graph.isWaypoint(vertex) == ofTrunks ? 1 : 0; });
                if (lower == none || upper != deepestAbove[lower]) {
                    continue;
                }
                const auto right = taken.upper_bound(places[upper]);
                if ((right == taken.end() || right->second > places[lower]) &&
                    (right == taken.begin() || std::prev(right)->second < places[lower])) {
                    taken.emplace(places[upper], places[lower]);
                    uppers[lower] = upper;
                }
            }
        }
    }
    return uppers;
}

/// Vertices joined by straight links form a column, which moves as one. Links between columns pull like springs.
class Columns {
public:
    Columns(const LevelGraph& graph, const std::vector<double>& widths) : columnOf_(graph.vertices.size()) {
        const std::vector<int> uppers = straightLinks(graph);
        for (const std::vector<int>& row : graph.rows) {
            for (int place = 0; place < sizeOf(row); ++place) {
                const int vertex = row[place];
                if (uppers[vertex] == none) {
                    columnOf_[vertex] = sizeOf(columns_);
                    columns_.emplace_back();
                } else {
                    columnOf_[vertex] = columnOf_[uppers[vertex]];
                }
                for (const int upper : graph.vertices[vertex].above) {
                    addSpring(columnOf_[upper], columnOf_[vertex]);
                }
                if (place > 0) {
                    const int before = row[place - 1];
                    keepApart(columnOf_[before], columnOf_[vertex], (widths[before] + widths[vertex]) / 2);
                }
            }
        }
    }

    /// Halfway between packing everything to the left and to the right.
    void centre() {
        const std::vector<double> fromLeft = packedAgainst(left);
        const std::vector<double> fromRight = packedAgainst(right);
        for (int column = 0; column < sizeOf(columns_); ++column) {
            columns_[column].x = (fromLeft[column] - fromRight[column]) / 2;
        }
    }

    void relax() {
        constexpr int mostRounds = 200;
        constexpr long long mostWork = 4000000;
        const int count = sizeOf(columns_);
        for (int round = 0; round < mostRounds; ++round) {
            double largestMove = 0;
            for (int step = 0; step < count && work_ < mostWork; ++step) {
                largestMove = std::max(largestMove, settle(round % 2 == 0 ? step : count - 1 - step));
            }
            if (largestMove < 0.05) {
                break;
            }
        }
    }

    double xOf(int vertex) const { return columns_[columnOf_[vertex]].x; }

private:
    static constexpr int left = 0;
    static constexpr int right = 1;
    struct Neighbour {
        int column = 0;
        double distance = 0;
    };
    struct Column {
        double x = 0;
        std::vector<int> springs;
        std::array<std::vector<Neighbour>, 2> beside;
        bool isMoving = false;
    };

    void addSpring(int one, int other) {
        if (one != other) {
            columns_[one].springs.push_back(other);
            columns_[other].springs.push_back(one);
        }
    }

    void keepApart(int leftColumn, int rightColumn, double distance) {
        const auto add = [distance](std::vector<Neighbour>& neighbours, int column) {
            if (neighbours.empty() || neighbours.back().column != column) {
                neighbours.push_back({column, distance});
            }
            neighbours.back().distance = std::max(neighbours.back().distance, distance);
        };
        add(columns_[leftColumn].beside[right], rightColumn);
        add(columns_[rightColumn].beside[left], leftColumn);
    }

    /// Each column's least distance from a wall on one side.
    std::vector<double> packedAgainst(int wall) const {
        std::vector<std::size_t> waitsFor(columns_.size());
        for (const Column& column : columns_) {
            for (const Neighbour& next : column.beside[1 - wall]) {
                ++waitsFor[next.column];
            }
        }
        std::vector<int> ready;
        for (int column = 0; column < sizeOf(columns_); ++column) {
            if (waitsFor[column] == 0) {
                ready.push_back(column);
            }
        }
        std::vector<double> distances(columns_.size());
        while (!ready.empty()) {
            const int column = ready.back();
            ready.pop_back();
            for (const Neighbour& next : columns_[column].beside[1 - wall]) {
                distances[next.column] = std::max(distances[next.column], distances[column] + next.distance);
                if (--waitsFor[next.column] == 0) {
                    ready.push_back(next.column);
                }
            }
        }
        return distances;
    }

    /// How far the group would move if nothing were in its way.
    double pullOn(const std::vector<int>& group) {
        double sum = 0;
        int count = 0;
        for (const int member : group) {
            work_ += sizeOf(columns_[member].springs) + 1;
            for (const int other : columns_[member].springs) {
                if (!columns_[other].isMoving) {
                    sum += columns_[other].x - columns_[member].x;
                    ++count;
                }
            }
        }
        return count > 0 ? sum / count : 0;
    }

    /// Moves a column the way that it is pulled, together with those that it pushes, and returns how far.
    double settle(int column) {
        std::vector<int> group{column};
        columns_[column].isMoving = true;
        const int side = pullOn(group) < 0 ? left : right;
        const double sign = side == left ? -1 : 1;
        const auto roomBetween = [&](int member, const Neighbour& next) {
            return sign * (columns_[next.column].x - columns_[member].x) - next.distance;
        };
        for (std::size_t i = 0; i < group.size(); ++i) {
            for (const Neighbour& next : columns_[group[i]].beside[side]) {
                if (!columns_[next.column].isMoving && roomBetween(group[i], next) < 0.01) {
                    columns_[next.column].isMoving = true;
                    group.push_back(next.column);
                }
            }
        }
        double move = std::max(0.0, sign * pullOn(group));
        for (const int member : group) {
            for (const Neighbour& next : columns_[member].beside[side]) {
                move = columns_[next.column].isMoving ? move : std::min(move, roomBetween(member, next));
            }
        }
        for (const int member : group) {
            columns_[member].x += sign * move;
            columns_[member].isMoving = false;
        }
        return move;
    }

    std::vector<int> columnOf_;
    std::vector<Column> columns_;
    long long work_ = 0;
};

} // namespace

std::vector<double> placeAcross(const LevelGraph& graph, const std::vector<double>& widths) {
    Columns columns(graph, widths);
    columns.centre();
    columns.relax();
    std::vector<double> centres(graph.vertices.size());
    for (int vertex = 0; vertex < sizeOf(centres); ++vertex) {
        centres[vertex] = std::round(columns.xOf(vertex));
    }
    return centres;
}

} // namespace lutra::layout
