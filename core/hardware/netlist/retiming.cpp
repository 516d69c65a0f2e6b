#include "core/hardware/netlist/retiming.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/netlist/min_cut.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace lutra::netlisting {
namespace {

/// Large netlists get fewer starts and fewer sweeps, so that together these visit about so many cells.
constexpr int cellVisits = 200'000;
constexpr int mostSweeps = 8;

class BorderMover {
public:
    BorderMover(const TimingGraph& graph, int period, int stageCount, CellStages stages)
        : graph_(graph), period_(period), stages_(std::move(stages)), members_(stageCount), times_(stages_.size()),
          nodes_(stages_.size()), visits_(graph.bundles.size()) {
        for (int cell = 0; cell < sizeOf(stages_); ++cell) {
            members_[stages_[cell]].push_back(cell);
        }
    }

    CellStages settled(int sweeps, const Job& job) {
        // Border n lies before stage n. It is looked at again once a neighbour has moved.
        const int count = sizeOf(members_);
        std::vector<bool> isOpen(count + 1, true);
        for (int sweep = 0; sweep < sweeps; ++sweep) {
            for (int step = 1; step < count; ++step) {
                job.throwIfStopped();
                const int border = sweep % 2 == 0 ? step : count - step;
                if (isOpen[border] && move(border)) {
                    isOpen[border - 1] = isOpen[border + 1] = true;
                }
                isOpen[border] = false;
            }
        }
        return stages_;
    }

private:
    bool isBeside(int cell) const { return stages_[cell] == border_ - 1 || stages_[cell] == border_; }

    /// The cell's node in the cut: the source if it has to come before the border, and the sink if after it.
    int nodeOf(int cell) const {
        return isBeside(cell) ? nodes_[cell] : stages_[cell] < border_ ? MinCut::source : MinCut::sink;
    }

    /// Notes the longest path through the two stages up to the cell, or on from it. Tells whether that fits in one.
    bool fits(int cell, bool looksBack) {
        const TimingGraph::Vertex& vertex = graph_.vertices[cell];
        int longest = 0;
        for (const int other : looksBack ? vertex.drivers : vertex.readers) {
            if (isBeside(other)) {
                const bool needsBorder = graph_.vertices[looksBack ? cell : other].isMemory;
                longest = std::max(longest, needsBorder ? period_ + 1 : times_[other]);
            }
        }
        times_[cell] = longest + std::min(vertex.delay, period_);
        return times_[cell] <= period_;
    }

    /// Gives the register bits that the bundle now has at the border, if they can change.
    int addBundle(MinCut& cut, const TimingGraph::Bundle& bundle) const {
        const int driver = nodeOf(bundle.driver);
        bool mustCross = bundle.isOutput;
        bool crosses = bundle.isOutput;
        std::vector<int> readers;
        for (const int reader : bundle.readers) {
            mustCross = mustCross || nodeOf(reader) == MinCut::sink;
            crosses = crosses || stages_[reader] >= border_;
            if (nodeOf(reader) > MinCut::sink) {
                readers.push_back(nodeOf(reader));
            }
        }
        if (driver == MinCut::sink || (mustCross ? driver == MinCut::source : readers.empty())) {
            return 0;
        }
        if (mustCross || readers.size() == 1) {
            cut.addEdge(driver, mustCross ? MinCut::sink : readers[0], bundle.bits);
        } else {
            // One register serves all readers.
            const int fork = cut.addNode();
            cut.addEdge(driver, fork, bundle.bits);
            for (const int reader : readers) {
                cut.addEdge(fork, reader, MinCut::unbounded);
            }
        }
        return crosses && stages_[bundle.driver] < border_ ? bundle.bits : 0;
    }

    /// Whether it saved any bits.
    bool move(int border) {
        border_ = border;
        ++visit_;
        std::vector<int> cells;
        std::ranges::merge(members_[border - 1], members_[border], std::back_inserter(cells));
        MinCut cut;
        for (const int cell : cells) {
            nodes_[cell] = fits(cell, true) ? MinCut::source : MinCut::sink;
        }
        std::vector<int> free;
        for (const int cell : cells | std::views::reverse) {
            if (fits(cell, false) && nodes_[cell] == MinCut::source && !graph_.vertices[cell].isInput) {
                nodes_[cell] = cut.addNode();
                free.push_back(cell);
            }
        }
        std::int64_t bits = 0;
        for (const int cell : free) {
            for (const int driver : graph_.vertices[cell].drivers) {
                if (nodeOf(driver) != MinCut::source) {
                    cut.addEdge(nodes_[cell], nodes_[driver], MinCut::unbounded);
                }
            }
            for (const int bundle : graph_.vertices[cell].bundles) {
                bits += std::exchange(visits_[bundle], visit_) == visit_ ? 0 : addBundle(cut, graph_.bundles[bundle]);
            }
        }
        if (cut.solve() >= bits) {
            return false;
        }
        members_[border - 1].clear();
        members_[border].clear();
        for (const int cell : cells) {
            stages_[cell] = cut.isWithSource(nodes_[cell]) ? border - 1 : border;
            members_[stages_[cell]].push_back(cell);
        }
        return true;
    }

    const TimingGraph& graph_;
    int period_;
    CellStages stages_;
    /// The cells of each stage, in order.
    std::vector<std::vector<int>> members_;
    int border_ = 0;
    /// By cell, for those beside the border.
    std::vector<int> times_;
    std::vector<int> nodes_;
    /// By bundle, the last move that has counted it.
    std::vector<int> visits_;
    int visit_ = 0;
};

} // namespace

CellStages stagesWithFewRegisters(const TimingGraph& graph, int period, int stageCount, const Job& job) {
    const CellStages earliest = graph.earliest(period);
    const CellStages latest = graph.latest(period, stageCount);
    const int needed = 1 + std::ranges::max(earliest);
    const int sweeps = std::clamp(cellVisits / sizeOf(earliest), 2, mostSweeps);
    const int starts = std::clamp(cellVisits / sweeps / sizeOf(earliest), 1, needed + 1);
    std::vector<CellStages> results(starts);
    parallelFor(starts, job, [&](std::size_t start, int) {
        // Cells are early up to a stage, and late from there on.
        const int turn = static_cast<int>(2 * start + 1) * (needed + 1) / (2 * starts);
        CellStages stages(earliest.size());
        std::ranges::transform(earliest, latest, stages.begin(),
                               [&](int early, int late) { return early < turn ? early : late; });
        results[start] = BorderMover(graph, period, stageCount, std::move(stages)).settled(sweeps, job);
    });
    return *std::ranges::min_element(results, {},
                                     [&](const CellStages& stages) { return graph.registerBits(stages, stageCount); });
}

} // namespace lutra::netlisting
