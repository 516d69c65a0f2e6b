#include "core/hardware/schedule/stages.hpp"

#include "core/base/one_of.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/schedule/slices.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

namespace lutra {

using namespace primitives;

namespace {

using Kind = Stage::Kind;

constexpr int mostLineBufferAxes = 2;

bool fitsLineBuffer(const Window& window) {
    return sizeOf(window) <= mostLineBufferAxes &&
           std::all_of(window.begin(), window.end(), [](const auto& a) { return a.padBefore >= 0 && a.padAfter >= 0; });
}

bool runsForwards(const Program& program, const Scan& scan) {
    return !scan.readsBackwards && (!scan.writesBackwards || scan.emitted == noValue) &&
           sizeOf(program.shapeOf(scan.sequence)) > 1 &&
           std::none_of(scan.states.begin(), scan.states.end(),
                        [&](const Scan::State& state) { return state.initial == scan.sequence; });
}

/// The kind of stage that a node needs in order not to hold much more than `pixel` elements at once.
Kind kindOf(const Program& program, const Node& node, int pixel) {
    const ValueId input = streamedInputOf(node);
    if (input == noValue || program.isConstant(input) || program.sizeOf(input) / slicesOf(program, node) <= pixel) {
        return Kind::Slices;
    }
    const Shape& shape = program.shapeOf(input);
    const auto slide = [](const Window& window) { return fitsLineBuffer(window) ? Kind::LineBuffer : Kind::Slices; };
    return std::visit(
        Overloaded{[&](const Scan& scan) { return runsForwards(program, scan) ? Kind::Scan : Kind::Slices; },
                   [&](const Move& move) { return isMonotonic(move, shape) ? Kind::Resample : Kind::Slices; },
                   [&](const Reduce& p) { return coversWholeAxes(p.window, shape) ? Kind::Fold : slide(p.window); },
                   [&](const Contract& p) { return slide(p.window); },
                   [](const OneOf<Elementwise, MatMul, Table, Concat, Gather> auto&) { return Kind::Slices; }},
        node.primitive);
}

int tripsOfHead(const Program& program, const Node& head, Kind kind) {
    const ValueId input = streamedInputOf(head);
    if (kind == Kind::Scan) {
        return program.shapeOf(input).front();
    }
    return program.sizeOf(head.output) / pixelSizeOf(program, kind == Kind::Resample ? input : head.output);
}

class StageBuilder {
public:
    StageBuilder(const Plan& plan, Schedule& schedule)
        : plan_(plan), program_(plan.program), schedule_(schedule), streams_(schedule.target.io == IoType::Stream),
          lanes_(program_.values.size()), lastReader_(program_.values.size(), -1), unread_(program_.values.size()) {
        for (int index = 0; index < sizeOf(program_.nodes); ++index) {
            for (const ValueId value : inputsOf(program_.nodes[index])) {
                lastReader_[value] = index;
            }
        }
        for (const Port& port : program_.outputs) {
            lastReader_[port.value] = sizeOf(program_.nodes);
        }
        for (const Port& port : program_.inputs) {
            chooseLanes(port.value, 1);
        }
        for (int first = 0; first < sizeOf(program_.nodes);) {
            const int end = first + sizeOf(firstLayerOf(std::span(program_.nodes).subspan(first)));
            addLayer({.layer = program_.nodes[first].layer, .firstNode = first, .endNode = end, .head = first});
            first = end;
        }
    }

    void connect() && {
        std::vector<int> readers(program_.values.size());
        for (const Stage& stage : stages_) {
            for (const ValueId value : valuesReadBy(stage)) {
                ++readers[value];
            }
        }
        std::vector<bool> isOutput(program_.values.size());
        for (const Port& port : program_.outputs) {
            ++readers[port.value];
            isOutput[port.value] = true;
        }
        for (const Port& port : program_.inputs) {
            schedule_.inputs.push_back(addLink(port.value, noStage));
            distribute(schedule_.inputs.back(), readers[port.value], isOutput[port.value]);
        }
        std::vector<int> written;
        for (int index = 0; index < sizeOf(stages_); ++index) {
            for (const int link : addStage(stages_[index])) {
                unread_[schedule_.links[link].value] = {link};
                written.push_back(link);
            }
            // Forks wait for the layer's last stage, so that its stages stay together.
            if (index + 1 == sizeOf(stages_) || stages_[index + 1].layer != stages_[index].layer) {
                for (const int link : std::exchange(written, {})) {
                    if (schedule_.links[link].to == noStage) {
                        distribute(link, readers[schedule_.links[link].value], false);
                    }
                }
            }
        }
        for (const Port& port : program_.outputs) {
            schedule_.outputs.push_back(takeLink(port.value, noStage));
        }
        for (Stage& stage : schedule_.stages) {
            if (stage.layer == noLayer) {
                stage.layer = program_.values[schedule_.links[stage.inputs.front()].value].layer;
            }
        }
    }

private:
    std::vector<ValueId> valuesMadeBy(int firstNode, int endNode) const {
        std::vector<ValueId> made;
        for (int index = firstNode; index < endNode; ++index) {
            const std::vector<ValueId> outputs = outputsOf(program_.nodes[index]);
            made.insert(made.end(), outputs.begin(), outputs.end());
        }
        return made;
    }

    std::vector<ValueId> valuesReadBy(const Stage& stage) const {
        const std::vector<ValueId> made = valuesMadeBy(stage.firstNode, stage.endNode);
        std::set<ValueId> known(made.begin(), made.end());
        std::vector<ValueId> read;
        for (int index = stage.firstNode; index < stage.endNode; ++index) {
            for (const ValueId value : inputsOf(program_.nodes[index])) {
                if (!program_.isConstant(value) && known.insert(value).second) {
                    read.push_back(value);
                }
            }
        }
        return read;
    }

    std::vector<ValueId> valuesWrittenBy(const Stage& stage) const {
        std::vector<ValueId> written = valuesMadeBy(stage.firstNode, stage.endNode);
        std::erase_if(written, [&](ValueId value) { return lastReader_[value] < stage.endNode; });
        return written;
    }

    /// A word is the widest part of a pixel that one trip fills and that the tools take.
    void chooseLanes(ValueId value, int trips) {
        if (!streams_) {
            lanes_[value] = program_.sizeOf(value);
            return;
        }
        const int whole = std::gcd(pixelSizeOf(program_, value), program_.sizeOf(value) / trips);
        int lanes = std::min(whole, maxWordBits / plan_.typeOf(value).width);
        while (whole % lanes != 0) {
            --lanes;
        }
        lanes_[value] = lanes;
    }

    /// Whether the stage only reshapes a value from outside for `head`, into pixels that are made of whole words.
    bool onlyReshapesFor(const Stage& stage, const Node& head) const {
        ValueId value = streamedInputOf(head);
        const int pixel = pixelSizeOf(program_, value);
        for (int index = stage.endNode - 1; index >= stage.firstNode; --index) {
            const Node& node = program_.nodes[index];
            if (!isReshape(program_, node) || node.output != value || lastReader_[value] != index + 1) {
                return false;
            }
            value = streamedInputOf(node);
        }
        return !std::holds_alternative<Scan>(head.primitive) && lanes_[value] > 0 && pixel % lanes_[value] == 0;
    }

    bool canJoin(const Stage& stage, const Node& node) const {
        if (stage.kind == Kind::Slices || stage.kind == Kind::Scan) {
            return stage.kind == Kind::Slices;
        }
        const std::vector<ValueId> made = valuesMadeBy(stage.head, stage.endNode);
        const std::vector<ValueId> inputs = inputsOf(node);
        return slicesOf(program_, node) % stage.trips == 0 &&
               std::all_of(inputs.begin(), inputs.end(), [&](ValueId value) {
                   return program_.isConstant(value) || std::ranges::count(made, value) > 0;
               });
    }

    std::vector<Stage> cutIntoStages(const Stage& whole) const {
        std::vector<Stage> stages;
        int pixel = 1;
        for (int index = whole.firstNode; index < whole.endNode; ++index) {
            const Node& node = program_.nodes[index];
            for (const ValueId value : inputsOf(node)) {
                pixel = program_.isConstant(value) ? pixel : std::max(pixel, pixelSizeOf(program_, value));
            }
            const Kind kind = kindOf(program_, node, pixel);
            if (kind == Kind::Slices && !stages.empty() && canJoin(stages.back(), node)) {
                ++stages.back().endNode;
                continue;
            }
            Stage stage{.kind = kind, .layer = whole.layer, .firstNode = index, .endNode = index + 1, .head = index};
            if (kind != Kind::Slices) {
                stage.trips = tripsOfHead(program_, node, kind);
                if (!stages.empty() && onlyReshapesFor(stages.back(), node)) {
                    stage.firstNode = stages.back().firstNode;
                    stages.pop_back();
                }
            }
            stages.push_back(stage);
        }
        return stages;
    }

    /// Whether some value would need a fork inside the layer.
    bool branches(const std::vector<Stage>& stages, const Stage& whole) const {
        const std::vector<ValueId> made = valuesMadeBy(whole.firstNode, whole.endNode);
        std::set<ValueId> seen;
        for (const Stage& stage : stages) {
            for (const ValueId value : valuesReadBy(stage)) {
                if (!seen.insert(value).second ||
                    (lastReader_[value] >= whole.endNode && std::ranges::count(made, value) > 0)) {
                    return true;
                }
            }
        }
        return false;
    }

    int tripsOfSlices(const Stage& stage) const {
        int trips = 0;
        for (int index = stage.firstNode; index < stage.endNode; ++index) {
            trips = std::gcd(trips, slicesOf(program_, program_.nodes[index]));
        }
        for (const ValueId value : valuesReadBy(stage)) {
            trips = std::gcd(trips, program_.sizeOf(value) / lanes_[value]);
        }
        return streams_ ? trips : 1;
    }

    /// `whole` is the layer as one stage.
    void addLayer(const Stage& whole) {
        std::vector<Stage> stages = streams_ ? cutIntoStages(whole) : std::vector<Stage>{};
        if (stages.empty() || branches(stages, whole)) {
            stages = {whole};
        }
        for (Stage& stage : stages) {
            if (stage.kind == Kind::Slices) {
                stage.trips = tripsOfSlices(stage);
            }
            for (const ValueId value : valuesWrittenBy(stage)) {
                const bool isLastState = stage.kind == Kind::Scan && value != program_.nodes[stage.head].output;
                chooseLanes(value, isLastState ? 1 : stage.trips);
            }
            stages_.push_back(stage);
        }
    }

    int addLink(ValueId value, int from) {
        schedule_.links.push_back(
            {.value = value, .from = from, .lanes = lanes_[value], .words = program_.sizeOf(value) / lanes_[value]});
        return sizeOf(schedule_.links) - 1;
    }

    int takeLink(ValueId value, int to) {
        const int link = unread_[value].back();
        unread_[value].pop_back();
        schedule_.links[link].to = to;
        return link;
    }

    /// Returns the links that it writes.
    std::vector<int> addStage(Stage stage) {
        const int index = sizeOf(schedule_.stages);
        for (const ValueId value : valuesReadBy(stage)) {
            stage.inputs.push_back(takeLink(value, index));
            const int from = schedule_.links[stage.inputs.back()].from;
            if (from != noStage && schedule_.stages[from].layer == noLayer) {
                schedule_.stages[from].layer = stage.layer;
            }
        }
        for (const ValueId value : valuesWrittenBy(stage)) {
            stage.outputs.push_back(addLink(value, index));
        }
        schedule_.stages.push_back(stage);
        return stage.outputs;
    }

    /// Gives each reader a link of its own. A fork also drains an unused input, and carries an input to an output.
    void distribute(int link, int readers, bool needsFork) {
        const ValueId value = schedule_.links[link].value;
        if (readers == 1 && !needsFork) {
            unread_[value] = {link};
            return;
        }
        const int index = sizeOf(schedule_.stages);
        schedule_.links[link].to = index;
        Stage fork{.kind = Kind::Fork, .trips = schedule_.links[link].words, .inputs = {link}};
        for (int reader = 0; reader < readers; ++reader) {
            fork.outputs.push_back(addLink(value, index));
        }
        unread_[value].assign(fork.outputs.rbegin(), fork.outputs.rend());
        schedule_.stages.push_back(std::move(fork));
    }

    const Plan& plan_;
    const Program& program_;
    Schedule& schedule_;
    bool streams_;
    /// By value; 0 for one that no link carries.
    std::vector<int> lanes_;
    /// By value, the last node that reads it; beyond all nodes for an output.
    std::vector<int> lastReader_;
    /// By value, the links that still wait for their reader, the next one last.
    std::vector<std::vector<int>> unread_;
    /// The layers' stages, before they are linked.
    std::vector<Stage> stages_;
};

} // namespace

void addStages(const Plan& plan, Schedule& schedule) {
    StageBuilder(plan, schedule).connect();
}

} // namespace lutra
