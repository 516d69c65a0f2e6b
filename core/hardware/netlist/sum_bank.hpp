#pragma once

#include "core/base/job.hpp"
#include "core/hardware/adders/adder_graph.hpp"
#include "core/hardware/netlist/signal.hpp"
#include "core/hardware/schedule/parts.hpp"

namespace lutra::netlisting {

/// Where the cells of a lowering go, and what bounds its work.
struct Workshop {
    CellBuilder cells;
    DspPorts dspPorts;
    Job job;
};

/// A constant matrix, by output.
struct SumMatrix {
    struct Entry {
        int input = 0;
        Dyadic weight;
    };
    std::vector<std::vector<Entry>> outputs;
    AdderEffort effort = AdderEffort::Greedy;
    bool mayUseDsps = false;
};

/// The sums of one matrix at each of its uses, such as the pixels of a convolution. Nothing is built until the first
/// is read, so that the constants which follow, a bias or the half of a rounding, go into the same adders.
class SumBank {
public:
    struct Sum {
        /// Of the products of the inputs that vary. The others add up to `constantPart`.
        DyadicRange range;
        int fraction = Dyadic::coarsest;
        Dyadic constantPart;
        /// What the adders should add. Once they are built, what they do add.
        Dyadic offset;
        bool isNeeded = true;
        /// The products and the offset.
        Signal result;
    };

    SumBank(SumMatrix matrix, const CellSource& source) : matrix_(std::move(matrix)), source_(source) {}

    /// Gives the number of the use.
    int addUse(std::vector<Signal> inputs);
    Sum& at(int use, int output) { return uses_[use].sums[output]; }
    const CellSource& source() const { return source_; }
    bool isBuilt() const { return isBuilt_; }
    void build(Workshop& workshop);

private:
    struct Use {
        /// Constants are replaced by zero.
        std::vector<Signal> inputs;
        std::vector<Sum> sums;
    };
    /// Uses that are alike enough for one graph.
    struct Group {
        struct Input {
            DyadicRange range;
            int fraction = Dyadic::coarsest;
        };
        std::vector<int> uses;
        std::vector<Input> inputs;
    };

    std::vector<Group> groups() const;
    bool suits(const Group& group, const Use& use) const;
    void build(Workshop& workshop, const Group& group);

    SumMatrix matrix_;
    CellSource source_;
    std::vector<Use> uses_;
    bool isBuilt_ = false;
};

} // namespace lutra::netlisting
