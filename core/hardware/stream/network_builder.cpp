#include "core/hardware/stream/network_builder.hpp"

#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/machine/kernel_builder.hpp"
#include "core/hardware/schedule/axi_beats.hpp"
#include "core/hardware/schedule/slices.hpp"
#include "core/hardware/stream/piecewise_products.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>
#include <numeric>

namespace lutra::streaming {
namespace {

/// For each axis of the input, the positions that some window lies over, as often as one does.
std::vector<std::vector<int>> positionsUnder(const Window& window, const Shape& input) {
    std::vector<std::vector<int>> positions;
    const int outerAxes = sizeOf(input) - 1 - sizeOf(window);
    std::ranges::transform(std::span(input).first(outerAxes), std::back_inserter(positions), countingTo);
    for (const WindowAxis& axis : window) {
        positions.push_back(windowSources({input[positions.size()], 1}, {axis}));
    }
    return positions;
}

/// Whether the pixels of each window all arrive before any of the next.
bool comesWindowByWindow(const Window& window, const Shape& input) {
    const std::vector<int> pixels = windowSources(input, window);
    return !isPadded(window) && std::ranges::adjacent_find(pixels, std::greater_equal()) == pixels.end();
}

class NetworkBuilder {
public:
    NetworkBuilder(const Model& model, const Plan& plan, Schedule schedule, GraphEffort effort, const Job& job)
        : plan_(plan), program_(plan.program), schedule_(std::move(schedule)), job_(job),
          kernels_(model, plan, schedule_, effort, job.quiet()), channelOfLink_(schedule_.links.size()) {}

    StreamNetwork build() && {
        for (int port = 0; port < sizeOf(schedule_.inputs); ++port) {
            addInlet(port);
        }
        const std::vector<Stage> stages = joinedStages();
        for (int index = 0; index < sizeOf(stages); ++index) {
            job_.report(static_cast<double>(index) / sizeOf(stages));
            addStage(stages[index]);
        }
        for (int port = 0; port < sizeOf(schedule_.outputs); ++port) {
            addOutlet(port);
        }
        return std::move(network_);
    }

private:
    bool onlyReshapes(const Stage& stage) const {
        return stage.kind == Stage::Kind::Slices && stage.inputs.size() == 1 && stage.outputs.size() == 1 &&
               std::ranges::all_of(stage.nodesIn(program_),
                                   [&](const Node& node) { return isReshape(program_, node); });
    }

    /// A stage without products, such as an activation, needs no FIFO after the one whose slices it takes.
    bool extends(const Stage& stage, const Stage& before) const {
        const auto isQuick = [&](const Node& node) { return !factorsOf(program_, node) && bodyOf(node).empty(); };
        return stage.kind == Stage::Kind::Slices && !before.isFork() && before.kind != Stage::Kind::Scan &&
               !onlyReshapes(stage) && !onlyReshapes(before) && stage.inputs == before.outputs &&
               stage.firstNode == before.endNode && stage.trips == before.trips &&
               std::ranges::all_of(stage.nodesIn(program_), isQuick);
    }

    std::vector<Stage> joinedStages() const {
        std::vector<Stage> stages;
        for (const Stage& stage : schedule_.stages) {
            if (!stages.empty() && extends(stage, stages.back())) {
                stages.back().endNode = stage.endNode;
                stages.back().outputs = stage.outputs;
            } else {
                stages.push_back(stage);
            }
        }
        return stages;
    }

    StreamChannel fifoOf(ValueId value, int lanes) const {
        return {.value = value,
                .lanes = lanes,
                .laneBits = plan_.typeOf(value).width,
                .words = program_.sizeOf(value) / lanes,
                .depth = 1};
    }

    /// Returns the channels that it writes.
    std::vector<int> addUnit(StreamUnit unit, const std::vector<StreamChannel>& outputs) {
        for (const int input : unit.inputs) {
            network_.channels[input].to = sizeOf(network_.units);
        }
        for (const StreamChannel& output : outputs) {
            unit.outputs.push_back(sizeOf(network_.channels));
            network_.channels.emplace_back(output).from = sizeOf(network_.units);
        }
        return network_.units.emplace_back(std::move(unit)).outputs;
    }

    /// Of a unit that reads one channel, and writes words of the same elements to its own register.
    int addMover(StreamUnit unit, int lanes, int words) {
        StreamChannel output = network_.channels[unit.inputs.front()];
        output.lanes = lanes;
        output.words = words;
        output.depth = StreamChannel::direct;
        return addUnit(std::move(unit), {output}).front();
    }

    /// The channel that brings a link's elements, so many at a time.
    int wordsOf(int link, int lanes, LayerId layer) {
        int channel = channelOfLink_[link];
        const StreamChannel given = network_.channels[channel];
        const int common = std::gcd(given.lanes, lanes);
        const int steps = given.words * (given.lanes / common);
        if (common < given.lanes) {
            channel = addMover({Scatterer{given.lanes / common}, layer, steps, {channel}}, common, steps);
        }
        if (common < lanes) {
            channel = addMover({Gatherer{lanes / common}, layer, steps, {channel}}, lanes, steps / (lanes / common));
        }
        return channel;
    }

    void addInlet(int port) {
        const Link& link = network_.ports.emplace_back(schedule_.links[schedule_.inputs[port]]);
        const AxiBeats beats = axiBeatsOf(plan_, link);
        std::vector<StreamChannel> outputs(port == 0 ? schedule_.outputs.size() + 1 : 1, {.depth = 1});
        outputs.front() = fifoOf(link.value, beats.lanes);
        Starter starter{.work = Inlet{port}, .turns = beats.count, .lastOnly = std::vector(outputs.size(), true)};
        starter.lastOnly.front() = false;
        channelOfLink_[schedule_.inputs[port]] = addUnit({std::move(starter), noLayer, beats.count}, outputs).front();
    }

    void addOutlet(int port) {
        const AxiBeats beats = axiBeatsOf(plan_, network_.ports.emplace_back(schedule_.links[schedule_.outputs[port]]));
        const int packetEnds = network_.units.front().outputs[port + 1];
        const int data = wordsOf(schedule_.outputs[port], beats.lanes, noLayer);
        addUnit({Outlet{port}, noLayer, beats.count, {data, packetEnds}}, {});
    }

    void addStarter(const Stage& stage, StreamUnit unit, const std::vector<StreamChannel>& outputs) {
        const std::vector<int> channels = addUnit(std::move(unit), outputs);
        for (int index = 0; index < sizeOf(channels); ++index) {
            channelOfLink_[stage.outputs[index]] = channels[index];
        }
    }

    void addFork(const Stage& stage) {
        const int input = channelOfLink_[stage.inputs.front()];
        StreamChannel copy = network_.channels[input];
        copy.depth = 1;
        const Starter starter{
            .work = Copier{}, .firstOnly = {false}, .lastOnly = std::vector(stage.outputs.size(), false)};
        addStarter(stage, {starter, stage.layer, copy.words, {input}}, std::vector(stage.outputs.size(), copy));
    }

    int windowsOf(const Stage& stage, const Kernel& kernel) {
        const Node& head = program_.nodes[stage.head];
        const Shape& shape = program_.shapeOf(streamedInputOf(head));
        const Window& window = *slidingWindowOf(head);
        const LineBuffer buffer = lineBufferOf(shape, window, paddingCodeOf(plan_, head), kernel.interval == 1);
        const int images = stage.trips / (buffer.rows.outputs() * buffer.columns.outputs());
        const int pixels = wordsOf(stage.inputs.front(), shape.back(), stage.layer);
        return addMover({buffer, stage.layer, images * buffer.steps(), {pixels}}, cellCount(window) * shape.back(),
                        stage.trips);
    }

    /// The stage's input with these positions on each of its axes but the last.
    int resampled(const Stage& stage, const std::vector<std::vector<int>>& positionsByAxis) {
        const Shape& shape = program_.shapeOf(streamedInputOf(program_.nodes[stage.head]));
        int channel = wordsOf(stage.inputs.front(), shape.back(), stage.layer);
        int repeats = 1;
        for (int axis = 0; axis + 1 < sizeOf(shape); ++axis) {
            const std::vector<int>& positions = positionsByAxis[axis];
            if (positions != countingTo(shape[axis])) {
                const Resampler resampler{resampleSteps(positions, shape[axis]),
                                          elementCount(shape, axis + 1, sizeOf(shape) - 1)};
                const int pixels = repeats * resampler.pixels;
                channel = addMover({resampler, stage.layer, pixels * sizeOf(resampler.places), {channel}}, shape.back(),
                                   pixels * sizeOf(positions));
            }
            repeats *= sizeOf(positions);
        }
        return channel;
    }

    int moved(const Stage& stage) {
        std::vector<std::vector<int>> positions;
        for (const auto& axis : std::get<primitives::Move>(program_.nodes[stage.head].primitive).axes) {
            positions.push_back(axis.positions);
        }
        return resampled(stage, positions);
    }

    std::vector<int> inputsOfKernel(const Stage& stage, const Kernel& kernel) {
        if (stage.kind == Stage::Kind::LineBuffer) {
            return {windowsOf(stage, kernel)};
        }
        if (stage.kind == Stage::Kind::Resample) {
            return {moved(stage)};
        }
        if (stage.kind == Stage::Kind::Fold) {
            const Node& head = program_.nodes[stage.head];
            return {resampled(stage, positionsUnder(*slidingWindowOf(head), program_.shapeOf(streamedInputOf(head))))};
        }
        std::vector<int> channels;
        for (int index = 0; index < sizeOf(stage.inputs); ++index) {
            channels.push_back(wordsOf(stage.inputs[index], kernel.buses[kernel.inputs[index]].lanes, stage.layer));
        }
        return channels;
    }

    Kernel kernelOf(const Stage& stage) { return kernels_.ofStage(stage, {.inputsStay = true}); }

    /// A pool whose windows come one after another needs only a running result, if that keeps up with the pixels.
    void addWindows(const Stage& stage) {
        constexpr int mostCellsSideBySide = 4;
        const Node& head = program_.nodes[stage.head];
        const Window& window = *slidingWindowOf(head);
        if (!factorsOf(program_, head) && cellCount(window) > mostCellsSideBySide &&
            comesWindowByWindow(window, program_.shapeOf(streamedInputOf(head)))) {
            Stage fold = stage;
            fold.kind = Stage::Kind::Fold;
            if (Kernel kernel = kernelOf(fold); kernel.interval == 1) {
                addKernel(fold, std::move(kernel));
                return;
            }
        }
        addKernel(stage, kernelOf(stage));
    }

    /// Some of a stage's nodes, which read these links and hand on the output of the last.
    Stage partOf(const Stage& whole, int firstNode, int endNode, std::vector<int> inputs) {
        Stage part{.layer = program_.nodes[firstNode].layer,
                   .firstNode = firstNode,
                   .endNode = endNode,
                   .head = firstNode,
                   .inputs = std::move(inputs),
                   .outputs = whole.outputs};
        if (endNode < whole.endNode) {
            part.outputs = {sizeOf(schedule_.links)};
            schedule_.links.push_back({.value = program_.nodes[endNode - 1].output});
            channelOfLink_.emplace_back();
        }
        return part;
    }

    const StreamChannel& channelOf(int link) const { return network_.channels[channelOfLink_[link]]; }

    /// The nodes before the product, and those that wait for its finished sums, become stages of their own.
    void addPiecewise(const Stage& whole, const PiecewiseProduct& product) {
        std::vector<int> links = whole.inputs;
        if (product.head > whole.head) {
            Stage before = partOf(whole, whole.head, product.head, links);
            before.trips = channelOf(links.front()).words;
            addStage(before);
            links = before.outputs;
        }
        // Without a FIFO, the product would idle while a crop drops pixels.
        if (!channelOf(links.front()).hasFifo()) {
            addFork({.layer = program_.nodes[product.head].layer, .inputs = links, .outputs = links});
        }
        const Stage sums = partOf(whole, product.head, product.endNode, links);
        addKernel(sums,
                  kernels_.ofPieces(sums.nodesIn(program_), product.pieces, {.inputsStay = !product.copiesPieces}),
                  product.pieces);
        if (sums.endNode < whole.endNode) {
            addStage(partOf(whole, sums.endNode, whole.endNode, sums.outputs));
        }
    }

    std::optional<PiecewiseProduct> piecewise(const Stage& stage) const {
        return stage.inputs.size() == 1 ? piecewiseProductOf(plan_, schedule_, stage, channelOf(stage.inputs.front()))
                                        : std::nullopt;
    }

    void addKernel(const Stage& stage, Kernel kernel, int pieces = 1) {
        const int cells =
            stage.kind == Stage::Kind::Fold ? cellCount(*slidingWindowOf(program_.nodes[stage.head])) : pieces;
        const int steps = stage.trips * cells;
        Starter starter{.interval = kernel.interval,
                        .hold = kernel.inputCycles,
                        .latency = kernel.latency,
                        .turns = stage.kind == Stage::Kind::Scan ? steps : cells};
        const std::vector<int> inputs = inputsOfKernel(stage, kernel);
        for (const int input : inputs) {
            starter.firstOnly.push_back(network_.channels[input].words < steps);
        }
        std::vector<StreamChannel> outputs;
        for (int index = 0; index < sizeOf(stage.outputs); ++index) {
            const Bus& bus = kernel.buses[kernel.outputs[index]];
            StreamChannel& output =
                outputs.emplace_back(fifoOf(schedule_.links[stage.outputs[index]].value, bus.lanes));
            output.liveShare = static_cast<double>(bus.liveBits) / bus.bits();
            starter.lastOnly.push_back(output.words < steps);
        }
        starter.work = std::move(kernel);
        addStarter(stage, {std::move(starter), stage.layer, steps, inputs}, outputs);
    }

    void addStage(const Stage& stage) {
        if (stage.isFork()) {
            addFork(stage);
        } else if (onlyReshapes(stage)) {
            channelOfLink_[stage.outputs.front()] = channelOfLink_[stage.inputs.front()];
        } else if (stage.kind == Stage::Kind::Resample && stage.endNode == stage.head + 1 &&
                   stage.outputs.size() == 1) {
            channelOfLink_[stage.outputs.front()] = moved(stage);
        } else if (const std::optional<PiecewiseProduct> product = piecewise(stage)) {
            addPiecewise(stage, *product);
        } else if (stage.kind == Stage::Kind::LineBuffer) {
            addWindows(stage);
        } else {
            addKernel(stage, kernelOf(stage));
        }
    }

    const Plan& plan_;
    const Program& program_;
    /// A copy, since a stage that is cut up needs more links.
    Schedule schedule_;
    const Job& job_;
    KernelBuilder kernels_;
    StreamNetwork network_;
    std::vector<int> channelOfLink_;
};

} // namespace

StreamNetwork buildNetwork(const Model& model, const Plan& plan, const Schedule& schedule, GraphEffort effort,
                           const Job& job) {
    return NetworkBuilder(model, plan, schedule, effort, job).build();
}

} // namespace lutra::streaming
