#include "core/hardware/machine/kernel_tasks.hpp"

#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/machine/element_loops.hpp"
#include "core/hardware/machine/part_builder.hpp"
#include "core/hardware/schedule/products.hpp"
#include "core/hardware/schedule/slices.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace lutra::folding {

using namespace primitives;

namespace {

/// The tasks other than logic that something waits for. `theStates` is among them if it depends on a state.
using Awaited = std::set<int>;
constexpr int theStates = -1;

bool isMove(const Node& node) {
    return std::holds_alternative<Move>(node.primitive);
}

/// Whether the node is of a recurrent cell, and makes one element for each unit out of one of each variable.
bool worksOnUnits(const Program& program, const KernelOrder& order, const Node& node) {
    const auto hasUnits = [&](ValueId value) {
        return program.isConstant(value) || program.sizeOf(value) == program.sizeOf(order.states().front().current);
    };
    return order.scan != nullptr && worksOnElements(node) && hasUnits(node.output) &&
           std::ranges::all_of(inputsOf(node), hasUnits);
}

/// Those in which the gates of a recurrent cell serve its units. The order is of a Scan's body.
int passesOfGates(const Program& program, const Schedule& schedule, const KernelOrder& order) {
    int most = 1;
    for (const Node& node : order.nodes) {
        if (factorsOf(program, node) && schedule.productOf(node.output).recurrent) {
            most = std::max(most, schedule.productOf(node.output).reuse / productCyclesPerPass);
        }
    }
    const std::vector<int> divisors = divisorsOf(program.sizeOf(order.states().front().current));
    return *std::prev(std::ranges::upper_bound(divisors, most));
}

class TaskPlanner {
public:
    TaskPlanner(const KernelSite& site, const KernelOrder& order)
        : site_(site), program_(site.plan.program), schedule_(site.schedule), order_(order) {}

    KernelTasks run() && {
        for (const Scan::State& state : order_.states()) {
            homes_[state.current] = logicAfter({theStates});
            drafts_[homes_[state.current]].task.startsStates = true;
        }
        for (std::span<const Node> rest = order_.nodes; !rest.empty();) {
            rest = rest.subspan(place(rest));
        }
        std::vector<ValueId> results = order_.outputs;
        for (const Scan::State& state : order_.states()) {
            results.push_back(state.next);
        }
        std::ranges::for_each(results, [&](ValueId value) { giveHome(value); });
        shortenRecurrence(results);
        exportTo(-1, results);
        for (int index = 0; index < sizeOf(drafts_); ++index) {
            exportTo(index, readsOf(drafts_[index].task));
        }
        return {sortedTasks(), std::move(moves_)};
    }

private:
    struct Draft {
        KernelTask task;
        Awaited awaited;
    };

    /// The task that has the value or what it is moved from, or -1.
    int homeOf(ValueId value) const {
        const auto home = homes_.find(rootOf(value));
        return home == homes_.end() ? -1 : home->second;
    }

    ValueId rootOf(ValueId value) const {
        const auto move = moves_.find(value);
        return move == moves_.end() ? value : rootOf(streamedInputOf(*move->second));
    }

    Awaited awaitedBy(const std::vector<ValueId>& values) const {
        Awaited awaited;
        for (const ValueId value : values) {
            if (const int home = homeOf(value); home >= 0) {
                awaited.insert(drafts_[home].awaited.begin(), drafts_[home].awaited.end());
            }
        }
        return awaited;
    }

    int logicAfter(const Awaited& awaited) {
        const auto [found, isNew] = logic_.try_emplace(awaited, sizeOf(drafts_));
        if (isNew) {
            drafts_.push_back({.awaited = awaited});
        }
        return found->second;
    }

    int slowTask(KernelTask::Kind kind, const Node& head) {
        Awaited awaited = awaitedBy(inputsOf(head));
        awaited.insert(sizeOf(drafts_));
        drafts_.push_back({{.kind = kind}, std::move(awaited)});
        return sizeOf(drafts_) - 1;
    }

    void add(int task, const Node& node) {
        drafts_[task].task.nodes.push_back(&node);
        for (const ValueId value : outputsOf(node)) {
            homes_[value] = task;
        }
    }

    int loopOverElements(const Node& head, int passes) {
        const int task = slowTask(KernelTask::Kind::Loop, head);
        drafts_[task].task.passes = passes;
        return task;
    }

    void addAwaiting(int task, const Node& node) {
        drafts_[task].awaited.merge(awaitedBy(inputsOf(node)));
        add(task, node);
    }

    /// Puts the output of a Move, or a constant, on a bus of its own.
    void giveHome(ValueId value) {
        if (const auto move = moves_.find(value); move != moves_.end()) {
            add(logicAfter(awaitedBy({value})), *move->second);
            moves_.erase(move);
        } else if (program_.isConstant(value)) {
            homes_[value] = logicAfter({});
        }
    }

    /// Places the first node, and gives the number of nodes that have gone with it.
    int place(std::span<const Node> nodes) {
        const Node& node = nodes.front();
        const ProductFold fold = foldOf(program_, schedule_, order_.slicing, node);
        if (std::ranges::count(order_.inputs, node.output) > 0) {
            return 1;
        }
        if (worksOnUnits(program_, order_, node) && passesOfGates(program_, schedule_, order_) > 1) {
            return placeGates(nodes);
        }
        if (const ElementLoop loop = elementLoopOf(site_, order_, nodes); loop.passes > 1) {
            const int task = loopOverElements(node, loop.passes);
            std::ranges::for_each(nodes.first(loop.length), [&](const Node& inner) { addAwaiting(task, inner); });
            return loop.length;
        }
        if (const auto* scan = std::get_if<Scan>(&node.primitive)) {
            if (program_.isConstant(rootOf(scan->sequence))) {
                giveHome(scan->sequence);
            }
            add(slowTask(KernelTask::Kind::Loop, node), node);
        } else if (fold.passes * fold.rounds > 1) {
            const int task = slowTask(KernelTask::Kind::Loop, node);
            for (const Node& inner : nodes.first(lengthOfLoop(nodes, fold))) {
                add(task, inner);
            }
            return sizeOf(drafts_[task].task.nodes);
        } else if (fold.steps > 1 || order_.carriesOn(node)) {
            const int task = slowTask(KernelTask::Kind::Steps, node);
            drafts_[task].task.nodes = {&node};
            homes_[accumulatorOf(node)] = task;
            add(logicAfter(Awaited(drafts_[task].awaited)), node);
        } else if (isMove(node) && !program_.isConstant(streamedInputOf(node))) {
            moves_[node.output] = &node;
        } else {
            add(logicAfter(awaitedBy(inputsOf(node))), node);
        }
        return 1;
    }

    /// One loop takes all that works on the cell's units one by one. It is fed what Moves pick out for it meanwhile.
    int placeGates(std::span<const Node> nodes) {
        const int task = loopOverElements(nodes.front(), passesOfGates(program_, schedule_, order_));
        int length = 0;
        for (const Node& node : nodes) {
            if (isMove(node) && homeOf(streamedInputOf(node)) != task && !program_.isConstant(streamedInputOf(node))) {
                moves_[node.output] = &node;
            } else if (worksOnUnits(program_, order_, node)) {
                addAwaiting(task, node);
            } else {
                break;
            }
            ++length;
        }
        return length;
    }

    /// Whether a node can work on each slice of a product's output as it comes.
    bool follows(const Node& node, const Node& head, const ProductFold& fold) const {
        if (fold.rounds > 1) {
            return followsRounds(program_, node, head);
        }
        return slicesOf(program_, node) % (order_.slicing.turns * fold.passes) == 0 &&
               (!factorsOf(program_, node) || foldOf(program_, schedule_, order_.slicing, node).passes == fold.passes);
    }

    int lengthOfLoop(std::span<const Node> nodes, const ProductFold& fold) const {
        std::set<ValueId> inside{nodes.front().output};
        const auto isAtHand = [&](ValueId value) { return inside.contains(value) || program_.isConstant(value); };
        int length = 1;
        for (int index = 1; index < sizeOf(nodes) && std::ranges::all_of(inputsOf(nodes[index]), isAtHand) &&
                            follows(nodes[index], nodes.front(), fold);
             ++index) {
            inside.insert(nodes[index].output);
            length = isMove(nodes[index]) ? length : index + 1;
        }
        return length;
    }

    std::vector<ValueId> readsOf(const KernelTask& task) const {
        std::vector<ValueId> reads;
        for (const Node* node : task.nodes) {
            const bool finishes = task.kind == KernelTask::Kind::Logic && homes_.contains(accumulatorOf(*node));
            std::ranges::copy(finishes ? std::vector{accumulatorOf(*node)} : inputsOf(*node),
                              std::back_inserter(reads));
        }
        for (const Scan::State& state : task.startsStates ? order_.states() : std::span<const Scan::State>()) {
            reads.push_back(state.initial);
        }
        return reads;
    }

    /// Each netlist ends in a register, so logic in the loop joins its reader if that is the only one.
    void shortenRecurrence(const std::vector<ValueId>& results) {
        for (const auto& [awaited, index] : logic_) {
            const auto isFromIt = [&, home = index](ValueId value) { return homeOf(value) == home; };
            if (!awaited.contains(theStates) || std::ranges::any_of(results, isFromIt)) {
                continue;
            }
            std::vector<int> readers;
            for (int other = 0; other < sizeOf(drafts_); ++other) {
                if (other != index && std::ranges::any_of(readsOf(drafts_[other].task), isFromIt)) {
                    readers.push_back(other);
                }
            }
            if (readers.size() == 1 && drafts_[readers[0]].task.kind == KernelTask::Kind::Logic) {
                merge(index, readers[0]);
            }
        }
    }

    void merge(int from, int into) {
        const KernelTask task = std::exchange(drafts_[from].task, {});
        std::ranges::copy(task.nodes, std::back_inserter(drafts_[into].task.nodes));
        drafts_[into].task.startsStates |= task.startsStates;
        for (auto& [value, home] : homes_) {
            home = home == from ? into : home;
        }
    }

    void exportTo(int reader, const std::vector<ValueId>& values) {
        for (const ValueId value : values) {
            if (const int home = homeOf(value); home >= 0 && home != reader) {
                std::vector<ValueId>& exports = drafts_[home].task.exports;
                if (std::ranges::count(exports, rootOf(value)) == 0) {
                    exports.push_back(rootOf(value));
                }
            }
        }
    }

    std::vector<KernelTask> sortedTasks() {
        std::ranges::stable_sort(drafts_, {}, [](const Draft& draft) {
            return std::pair(draft.awaited.size(), draft.task.kind == KernelTask::Kind::Logic);
        });
        std::vector<KernelTask> tasks;
        for (Draft& draft : drafts_) {
            if (!draft.task.exports.empty()) {
                std::ranges::sort(draft.task.nodes);
                tasks.push_back(std::move(draft.task));
            }
        }
        return tasks;
    }

    const KernelSite& site_;
    const Program& program_;
    const Schedule& schedule_;
    const KernelOrder& order_;
    std::vector<Draft> drafts_;
    /// Indices into `drafts_`.
    std::map<Awaited, int> logic_;
    std::map<ValueId, int> homes_;
    std::map<ValueId, const Node*> moves_;
};

} // namespace

std::span<const Scan::State> KernelOrder::states() const {
    return scan == nullptr ? std::span<const Scan::State>() : std::get<Scan>(scan->primitive).states;
}

std::vector<int> variableSidesOf(const Program& program, const Node& node) {
    const std::optional<Factors> factors = factorsOf(program, node);
    std::vector<int> sides;
    if (!factors || !program.isConstant(factors->left)) {
        sides.push_back(0);
    }
    if (factors && !program.isConstant(factors->right)) {
        sides.push_back(1);
    }
    return sides;
}

bool followsRounds(const Program& program, const Node& node, const Node& product) {
    return (worksOnElements(node) || isReshape(program, node)) &&
           program.sizeOf(node.output) == program.sizeOf(product.output);
}

ProductFold foldOf(const Program& program, const Schedule& schedule, const netlisting::Slicing& slicing,
                   const Node& node) {
    if (!factorsOf(program, node) || variableSidesOf(program, node).empty()) {
        return {};
    }
    const ProductSchedule& product = schedule.productOf(node.output);
    const bool isGraph = product.strategy == Strategy::Distributed;
    // What follows a Fold is started too often to loop.
    if (slicing.feeds > 1) {
        return {.steps = isGraph ? product.reuse : std::min(product.reuse, product.inputs)};
    }
    // Rounds go before steps, since the nodes that follow then shrink too, and the inputs need no multiplexers.
    const int rounds = isGraph ? 1 : std::gcd(product.reuse, product.outputs);
    const int steps = product.reuse / rounds / slicing.pieces;
    if (slicing.rounds > 1) {
        return {.steps = steps};
    }
    const int passes = product.positions / slicing.turns / product.parallel;
    return passes > 1 ? ProductFold{.passes = passes} : ProductFold{.rounds = rounds, .steps = steps};
}

KernelTasks tasksOf(const KernelSite& site, const KernelOrder& order) {
    return TaskPlanner(site, order).run();
}

} // namespace lutra::folding
