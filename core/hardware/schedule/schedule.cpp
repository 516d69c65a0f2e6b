#include "core/hardware/schedule/schedule.hpp"

#include "core/compile/program/element_bounds.hpp"
#include "core/hardware/schedule/fifo_depths.hpp"
#include "core/hardware/schedule/loops.hpp"
#include "core/hardware/schedule/operations.hpp"
#include "core/hardware/schedule/positions.hpp"
#include "core/hardware/schedule/product_graphs.hpp"
#include "core/hardware/schedule/products.hpp"
#include "core/hardware/schedule/slices.hpp"
#include "core/hardware/schedule/stages.hpp"

#include <algorithm>

namespace lutra {
namespace {

/// The bits up to which a memory, and a FIFO of any depth, are not worth a block RAM.
constexpr double largestLutMemory = 1024;
constexpr double largestShiftFifo = 512;

Flow flowOf(const Schedule& schedule) {
    if (schedule.target.io == IoType::Stream) {
        return Flow::Stream;
    }
    const auto isPipeline = [](const Stage& stage) { return stage.interval.has_value(); };
    return std::ranges::all_of(schedule.stages, isPipeline) ? Flow::Pipeline : Flow::Dataflow;
}

Backend backendNamed(const Setting& word) {
    if (word == Setting("verilog")) {
        return Backend::Verilog;
    }
    return word == Setting("vivado") ? Backend::Vivado : Backend::Vitis;
}

} // namespace

Target targetOf(const Design& design) {
    const std::string partName = toString(design.resolve(knobs::part).value);
    const Backend backend = backendNamed(design.resolve(knobs::backend).value);
    const Setting cycles = design.resolve(knobs::cycles).value;
    const bool fixesCycles = backend == Backend::Verilog && std::holds_alternative<int>(cycles);
    return {.part = findPart(partName).value_or(Part{.name = partName, .family = dspFamilyOf(partName)}),
            .clockNs = std::get<double>(design.resolve(knobs::clock).value),
            .backend = backend,
            .io = toString(design.resolve(knobs::ioType).value) == "stream" ? IoType::Stream : IoType::Parallel,
            .cycles = fixesCycles ? std::optional(std::get<int>(cycles)) : std::nullopt};
}

Storage memoryStorageOf(double bits, double words) {
    return bits * words > largestLutMemory ? Storage::BlockRam : Storage::Luts;
}

Storage fifoStorageOf(double bits, int depth) {
    return depth > shiftRegisterWords && bits * depth > largestShiftFifo ? Storage::BlockRam : Storage::Luts;
}

std::vector<int> Stage::links() const {
    std::vector<int> all = inputs;
    all.insert(all.end(), outputs.begin(), outputs.end());
    return all;
}

std::span<const Node> Stage::nodesIn(const Program& program) const {
    return std::span(program.nodes).subspan(head, endNode - head);
}

int Schedule::pipelineInterval() const {
    int longest = 1;
    for (const Stage& stage : stages) {
        longest = std::max(longest, stage.interval.value());
    }
    return longest;
}

std::vector<LayerId> Schedule::layers() const {
    std::vector<LayerId> all;
    for (const Stage& stage : stages) {
        if (!stage.isFork() && (all.empty() || all.back() != stage.layer)) {
            all.push_back(stage.layer);
        }
    }
    return all;
}

std::span<const ProductSchedule> Schedule::productsOf(LayerId layer) const {
    return std::ranges::equal_range(products, layer, {}, &ProductSchedule::layer);
}

const EffectiveSetting* Schedule::findSetting(int layer, std::string_view knob) const {
    const auto own = std::ranges::equal_range(settings, layer, {}, &EffectiveSetting::layer);
    const auto found = std::ranges::find(own, knob, &EffectiveSetting::knob);
    return found == own.end() ? nullptr : &*found;
}

Schedule outlineSchedule(const Model& model, const Plan& plan, const Design& design) {
    Schedule result{.target = targetOf(design)};
    addProducts(model, plan, design, result);
    addStages(plan, result);
    addParallelPositions(model, plan, design, result);
    for (Stage& stage : result.stages) {
        addLoops(plan, result, stage);
    }
    result.flow = flowOf(result);
    if (result.flow == Flow::Stream) {
        sizeFifos(model, plan, design, result);
    }
    std::ranges::stable_sort(result.settings, {}, &EffectiveSetting::layer);
    if (!result.target.part.hasCapacity()) {
        result.notices.push_back(
            fmt::format("The size of the part {} is not known, so no shares are given; add it to {}",
                        result.target.part.name, userPartsFile().string()));
    }
    if (!result.target.isVerilog() && std::holds_alternative<int>(design.resolve(knobs::cycles).value)) {
        result.notices.emplace_back("The setting cycles has no effect under HLS, where the tool places the registers; "
                                    "it is for the Verilog back end");
    }
    if (result.target.cycles && !isUnrolled(plan.program, result)) {
        result.target.cycles.reset();
        result.notices.emplace_back(
            "The setting cycles has no effect on a design that is not fully unrolled; the clock "
            "decides where its registers go");
    }
    return result;
}

Schedule schedule(const Model& model, const Plan& plan, const Design& design, GraphEffort effort, const Job& job) {
    Schedule result = outlineSchedule(model, plan, design);
    if (hasElementTypes(plan.program) ||
        std::ranges::count(result.products, Strategy::Distributed, &ProductSchedule::strategy) > 0) {
        result.bounds = std::make_shared<const ElementBounds>(plan);
        addGraphs(model, plan, effort, job, result);
    }
    return result;
}

} // namespace lutra
