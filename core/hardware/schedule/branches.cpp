#include "core/hardware/schedule/branches.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace lutra {
namespace {

/// Groups the stages that circles of links join, whichever way each link points.
class Circles {
public:
    explicit Circles(const Schedule& schedule)
        : parents_(schedule.stages.size(), noStage), levels_(parents_.size(), -1), groups_(parents_.size()),
          isInTree_(schedule.links.size()) {
        std::iota(groups_.begin(), groups_.end(), 0);
        for (int root = 0; root < sizeOf(parents_); ++root) {
            if (levels_[root] < 0) {
                growTree(schedule, root);
            }
        }
        // Each link outside the trees closes a circle with the two paths up to where they meet.
        for (int index = 0; index < sizeOf(schedule.links); ++index) {
            if (const Link& link = schedule.links[index]; link.joinsStages() && !isInTree_[index]) {
                for (int a = groupOf(link.from), b = groupOf(link.to); a != b; a = groupOf(a), b = groupOf(b)) {
                    const int lower = levels_[a] > levels_[b] ? a : b;
                    groups_[lower] = parents_[lower];
                }
            }
        }
    }

    int groupOf(int stage) {
        while (groups_[stage] != stage) {
            stage = groups_[stage] = groups_[groups_[stage]];
        }
        return stage;
    }

private:
    void growTree(const Schedule& schedule, int root) {
        levels_[root] = 0;
        for (std::vector<int> open{root}; !open.empty();) {
            const int stage = open.back();
            open.pop_back();
            for (const int index : schedule.stages[stage].links()) {
                const int other = schedule.links[index].otherEnd(stage);
                if (other != noStage && levels_[other] < 0) {
                    parents_[other] = stage;
                    levels_[other] = levels_[stage] + 1;
                    isInTree_[index] = true;
                    open.push_back(other);
                }
            }
        }
    }

    std::vector<int> parents_;
    std::vector<int> levels_;
    std::vector<int> groups_;
    std::vector<bool> isInTree_;
};

/// Whether two links, drawn as arcs over the stages in their order, cross.
bool anyCross(const Schedule& schedule, std::vector<int> links) {
    std::ranges::sort(links, {},
                      [&](int index) { return std::pair(schedule.links[index].from, -schedule.links[index].to); });
    std::vector<int> openEnds;
    for (const int index : links) {
        const Link& link = schedule.links[index];
        while (!openEnds.empty() && openEnds.back() <= link.from) {
            openEnds.pop_back();
        }
        if (!openEnds.empty() && openEnds.back() < link.to) {
            return true;
        }
        openEnds.push_back(link.to);
    }
    return false;
}

} // namespace

std::vector<int> linksOfRivalBranches(const Schedule& schedule) {
    Circles circles(schedule);
    std::map<int, std::vector<int>> linksOfGroup;
    for (int index = 0; index < sizeOf(schedule.links); ++index) {
        const Link& link = schedule.links[index];
        if (link.joinsStages() && circles.groupOf(link.from) == circles.groupOf(link.to)) {
            linksOfGroup[circles.groupOf(link.from)].push_back(index);
        }
    }
    std::vector<int> rivals;
    for (const auto& [group, links] : linksOfGroup) {
        if (anyCross(schedule, links)) {
            rivals.insert(rivals.end(), links.begin(), links.end());
        }
    }
    return rivals;
}

} // namespace lutra
