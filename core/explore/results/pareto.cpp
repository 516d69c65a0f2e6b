#include "core/explore/results/pareto.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

double costOf(const Objective& objective, int row) {
    return objective.higherIsBetter ? -objective.values[row] : objective.values[row];
}

bool dominates(const std::vector<Objective>& objectives, int row, int other) {
    bool better = false;
    for (const Objective& objective : objectives) {
        if (costOf(objective, row) > costOf(objective, other)) {
            return false;
        }
        better = better || costOf(objective, row) < costOf(objective, other);
    }
    return better;
}

} // namespace

std::vector<int> paretoFront(const std::vector<Objective>& objectives, std::vector<int> rows) {
    for (const Objective& objective : objectives) {
        std::erase_if(rows, [&](int row) { return std::isnan(objective.values[row]); });
    }
    std::sort(rows.begin(), rows.end(), [&](int a, int b) {
        for (const Objective& objective : objectives) {
            if (objective.values[a] != objective.values[b]) {
                return costOf(objective, a) < costOf(objective, b);
            }
        }
        return a < b;
    });
    // In this order only an earlier row can beat a later one; with two objectives, the last of the front does if any.
    std::vector<int> front;
    for (const int row : rows) {
        const auto end = objectives.size() <= 2 && !front.empty() ? front.rbegin() + 1 : front.rend();
        if (std::none_of(front.rbegin(), end, [&](int member) { return dominates(objectives, member, row); })) {
            front.push_back(row);
        }
    }
    return front;
}

} // namespace lutra
