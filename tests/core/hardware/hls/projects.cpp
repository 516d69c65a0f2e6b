#include "tests/core/hardware/hls/projects.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/hardware/export/process.hpp"
#include "core/hardware/export/project_folder.hpp"
#include "core/model/model_builder.hpp"
#include "tests/support/files.hpp"
#include "tests/support/random_models.hpp"

#include <cstdlib>
#include <set>

namespace lutra::testing {
namespace {

using namespace layers;

class Graph {
public:
    Operand add(const char* name, Operation operation, std::vector<Operand> operands = {},
                Function function = Function::Linear) {
        return builder_.add({name, name, std::move(operation), std::move(operands), Activation::of(function)});
    }
    Weights weights(const Shape& shape) { return {dice_.tensor(shape, 0.5)}; }
    Convolution convolution(const Window& window, int channels, int filters, int groups = 1) {
        return {weights({window[0].size, window[1].size, channels / groups, filters}), weights({filters}), window,
                groups};
    }
    Model finish(std::vector<Operand> outputs) && { return std::move(builder_).finish(std::move(outputs)); }

private:
    ModelBuilder builder_{"graph", Framework::Keras3};
    Dice dice_{7};
};

/// Turns the pragmas and calls of each dataflow region into what fixtures/hls/bounded_streams runs.
std::string withThreads(const std::string& source) {
    constexpr std::string_view depthPragma = "#pragma HLS stream variable=";
    constexpr std::string_view pipelinePragma = "#pragma HLS pipeline II=";
    std::string result;
    bool inRegion = false;
    bool inCall = false;
    bool opensSteps = false;
    std::string interval;
    for (const std::string_view line : split(source, '\n')) {
        std::string code(line);
        if (line.starts_with(pipelinePragma)) {
            interval = split(line.substr(pipelinePragma.size()), ' ').front();
            code = opensSteps ? fmt::format("hls::pipeline::step({});", interval) : "";
        } else if (line == "#pragma HLS pipeline off") {
            interval.clear();
        } else if (trimmed(line).starts_with("const int action") && !interval.empty()) {
            code += fmt::format(" hls::pipeline::step({});", interval);
        } else if (line == "#pragma HLS dataflow") {
            code = "hls::region region;";
            inRegion = true;
        } else if (line.starts_with(depthPragma)) {
            const std::vector<std::string_view> words = split(line.substr(depthPragma.size()), ' ');
            code = fmt::format("{}.bound({});", words[0], split(words[1], '=')[1]);
        } else if (inRegion && line == "}") {
            code = "region.join(); }";
            inRegion = false;
        } else if (inCall || (inRegion && (line.starts_with("    layer_") || line.starts_with("    fork_")))) {
            code = fmt::format("{}{}{}", inCall ? "" : "region.start([&] {", line, line.ends_with(';') ? "});" : "");
            inCall = !line.ends_with(';');
        }
        opensSteps = line.starts_with("    for (int tick") || line.starts_with("    for (int trip");
        result += code + '\n';
    }
    return result;
}

} // namespace

Design scheduled(Design design, const std::string& strategy, int reuse, const std::string& io) {
    design.setEverywhere(knobs::strategy, strategy);
    design.setEverywhere(knobs::reuse, reuse);
    design.setEverywhere(knobs::ioType, io);
    return design;
}

Model modelOfEverything() {
    Graph graph;
    const Operand planes = graph.add("planes", Input{{2, 5, 6}});
    const Operand image = graph.add("image", Input{{4, 5, 2}});
    const Operand tokens = graph.add("tokens", Input{{3}, true});
    graph.add("unused", Input{{2, 2}});

    Convolution first = graph.convolution({{2, 2, 1, 1, 0}, {2, 1, 2, 1, 1}}, 2, 4, 2);
    first.channelsFirst = true;
    const Operand strided = graph.add("strided", first, {planes}, Function::Relu);
    const Operand largest = graph.add("largest", Reduction{Reduction::Kind::Max, {1, 2}}, {strided});

    const Operand larger = graph.add("larger", Reindex{{{-1, 0, 0, 2, 2}, {1, 1, 2, 4, -1}, {}}}, {image});
    const Operand pooled = graph.add("pooled", Pool{Pool::Kind::Average, {{3, 2, 1, 1, 1}, {2, 2, 1, 0, 1}}}, {larger});
    const Operand flat = graph.add("flat", Rearrange{.shape = Shape{18}}, {pooled});

    const Operand words = graph.add("words", Embedding{graph.weights({5, 2})}, {tokens});
    const Recurrent recurrent{.cell = Recurrent::Cell::Simple,
                              .directions = {{graph.weights({2, 2}), graph.weights({2, 2}), graph.weights({2})}},
                              .returnsSequences = true,
                              .returnsState = true};
    const Operand steps = graph.add("steps", recurrent, {words});
    const Operand scores = graph.add("scores", Einsum{"ab,cb->ac"}, {steps, words});

    const Operand joined = graph.add("joined", Concatenate{0}, {largest, flat, Operand{steps.layer, 1}});
    const Operand classes =
        graph.add("classes", Dense{graph.weights({24, 3}), graph.weights({3})}, {joined}, Function::Softmax);
    return std::move(graph).finish({classes, strided, scores, tokens, classes});
}

Model pooledSkipModel() {
    Graph graph;
    const Operand x = graph.add("x", Input{{16, 16, 2}});
    const Window window(2, WindowAxis{.size = 3, .padBefore = 1, .padAfter = 1});
    const Operand sum = graph.add("add", Merge{}, {x, graph.add("pool", Pool{Pool::Kind::Average, window}, {x})});
    return std::move(graph).finish({sum});
}

Model randomImageModel(unsigned seed, bool branches) {
    constexpr int side = 24;
    Dice dice(seed);
    Graph graph;
    int count = 0;
    const auto add = [&](Operation operation, std::vector<Operand> operands, Function function = Function::Linear) {
        return graph.add(fmt::format("n{}", count++).c_str(), std::move(operation), std::move(operands), function);
    };
    const auto same = [](int size) { return Window(2, WindowAxis{.size = size}.paddedSame(side)); };
    const Pool halve{Pool::Kind::Max, Window(2, WindowAxis{.size = 2, .stride = 2})};
    std::vector<int> twice;
    for (int position = 0; position < side; ++position) {
        twice.push_back(position / 2);
    }
    std::vector<Operand> images{add(Input{{side, side, 2}}, {})};
    std::set<int> unread{0};
    const auto take = [&] {
        const int index =
            dice.between(branches ? std::max(sizeOf(images) - 4, 0) : sizeOf(images) - 1, sizeOf(images) - 1);
        unread.erase(index);
        return images[index];
    };
    for (int left = dice.between(2, 9); left > 0; --left) {
        const int kind = dice.between(0, branches ? 6 : 4);
        const Operand x = take();
        images.push_back(kind < 2    ? add(graph.convolution(same(dice.pick({1, 2, 3, 5})), 2, 2), {x})
                         : kind == 2 ? add(Pool{Pool::Kind::Average, same(3)}, {x})
                         : kind == 3 ? add(Identity{}, {x}, Function::Relu)
                         : kind == 4 ? add(Reindex{{twice, twice, {}}}, {add(halve, {x})})
                                     : add(Merge{}, {x, take()}));
        unread.insert(sizeOf(images) - 1);
    }
    Operand last = images.back();
    unread.erase(sizeOf(images) - 1);
    for (const int index : unread) {
        last = add(Merge{}, {images[index], last});
    }
    if (dice.oneIn(2)) {
        const Operand small = add(halve, {add(halve, {last})});
        last = dice.oneIn(2) ? add(Reduction{Reduction::Kind::Mean, {0, 1}}, {small})
                             : add(Dense{graph.weights({72, 3}), graph.weights({3})},
                                   {add(Rearrange{.shape = Shape{72}}, {small})});
    }
    return std::move(graph).finish({last});
}

Design withRandomHardware(Design design, const Model& model, unsigned seed) {
    Dice dice(seed);
    design.set(Scope::model(), knobs::ioType, dice.pick({"parallel", "stream", "stream"}));
    design.set(Scope::model(), knobs::clock, dice.pick({2.0, 2.78, 5.0, 10.0}));
    design.set(Scope::model(), knobs::part, std::string(dice.pick({"xcvu13p", "xc7z020"})));
    for (const Layer& layer : model.layers) {
        design.set(Scope::layer(layer.name), knobs::strategy, dice.pick({"latency", "resource"}));
        for (const char* knob : {knobs::reuse, knobs::recurrentReuse}) {
            design.set(Scope::layer(layer.name), knob, dice.pick({1, 1, 2, 3, 7, 12, 64, 16384}));
        }
    }
    return design;
}

Design withRandomUnrolling(Design design, const Model& model, unsigned seed) {
    design = withRandomHardware(std::move(design), model, seed);
    Dice dice(seed + 1);
    design.set(Scope::model(), knobs::ioType, dice.pick({"parallel", "parallel", "stream"}));
    for (const Layer& layer : model.layers) {
        design.set(Scope::layer(layer.name), knobs::parallel, dice.pick<Setting>({1, 2, 3, 8, "all"}));
        if (!dice.oneIn(3)) {
            design.set(Scope::layer(layer.name), knobs::strategy, "distributed");
        }
    }
    return design;
}

std::vector<unsigned> seedsOr(unsigned first, unsigned end) {
    if (const char* wanted = std::getenv("LUTRA_HLS_SEEDS")) {
        const std::vector<std::string_view> range = split(wanted, ':');
        first = static_cast<unsigned>(parseInteger(range.front()).value());
        end = static_cast<unsigned>(parseInteger(range.back()).value());
    }
    std::vector<unsigned> seeds;
    for (unsigned seed = first; seed < end; ++seed) {
        seeds.push_back(seed);
    }
    return seeds;
}

Model residualModel(int height, int width, int channels) {
    Graph graph;
    const Window window(2, WindowAxis{.size = 3, .padBefore = 1, .padAfter = 1});
    const Operand x = graph.add("x", Input{{height, width, channels}});
    const Operand first = graph.add("conv1", graph.convolution(window, channels, 2), {x}, Function::Relu);
    const Operand second = graph.add("conv2", graph.convolution(window, 2, channels), {first});
    const Operand sum = graph.add("add", Merge{}, {x, second});
    return std::move(graph).finish({sum});
}

FirmwareProject firmwareOf(const Model& model, const Design& design) {
    const Plan plan = compile(model, design);
    return generateFirmware(model, plan, schedule(model, plan, design));
}

const std::string& sourceOf(const FirmwareProject& project) {
    return project.findFile(networkSourcePath)->content;
}

Simulation run(const std::vector<std::string>& command, const std::filesystem::path& folder) {
    constexpr std::size_t longestLog = 4000;
    Simulation result;
    result.status = runProcess(command, folder, [&](std::string_view line) {
        if (result.log.size() < longestLog) {
            result.log.append(line).push_back('\n');
        }
    });
    return result;
}

Simulation simulate(const FirmwareProject& project, const std::filesystem::path& folder, const std::string& flags) {
    writeProject(project, folder);
    std::vector<std::string> command{"make", "csim", "AP_TYPES=" + std::filesystem::absolute(apTypesFolder()).string()};
    if (!flags.empty()) {
        command.push_back("CXXFLAGS=" + flags);
    }
    return run(command, folder);
}

Simulation simulateConcurrently(FirmwareProject project, const std::filesystem::path& folder) {
    for (ProjectFile& file : project.files) {
        if (file.path == networkSourcePath) {
            file.content = withThreads(file.content);
        }
    }
    const std::filesystem::path streams = std::filesystem::absolute(fixture("hls/bounded_streams"));
    return simulate(project, folder, fmt::format("-std=c++14 -DNDEBUG -pthread -I'{}'", streams.string()));
}

} // namespace lutra::testing
