#include "core/hardware/export/warnings.hpp"

#include "core/base/text.hpp"
#include "core/hardware/schedule/slices.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

/// Beyond this many multiplies or registers spelt out at once, synthesis is known to take hours and often to give up.
constexpr int mostUnrolled = 4096;
constexpr int mostReuseTried = 1 << 20;

using Change = Remedy::Change;

std::int64_t unrolledMultipliesOf(const ProductSchedule& product) {
    const std::int64_t each =
        product.strategy == Strategy::Resource ? product.multipliers : product.inputs * product.outputs;
    return each * product.parallel;
}

int leastReuseThatUnrollsLittle(const ProductSchedule& product) {
    const std::vector<int> legal = legalReuseFactors(product.inputs, product.outputs);
    return *std::find_if(legal.begin(), legal.end(), [&](int reuse) {
        return reuse == legal.back() ||
               (reuse >= product.reuse && product.inputs * product.outputs / reuse <= mostUnrolled);
    });
}

/// The least reuse factor with which none of the products is too large.
int reuseFor(const std::vector<ProductSchedule>& products) {
    int reuse = 1;
    for (const ProductSchedule& product : products) {
        reuse = std::max(reuse, leastReuseThatUnrollsLittle(product));
    }
    return reuse;
}

std::optional<ExportWarning> unrolledLayerWarning(const Model& model, const Schedule& schedule, LayerId layer) {
    std::array<std::vector<ProductSchedule>, 2> byKnob;
    std::int64_t largest = 0;
    bool isParallel = false;
    for (const ProductSchedule& product : schedule.productsOf(layer)) {
        isParallel = isParallel || product.parallel > 1;
        byKnob[product.recurrent ? 1 : 0].push_back(product);
        largest = std::max(largest, unrolledMultipliesOf(product));
    }
    if (largest <= mostUnrolled) {
        return std::nullopt;
    }
    const std::string& name = model.layers[layer].name;
    Remedy remedy{"Use Resource", {{Scope::layer(name), knobs::strategy, std::string("resource")}}};
    if (!byKnob[0].empty()) {
        remedy.changes.push_back({Scope::layer(name), knobs::reuse, reuseFor(byKnob[0])});
        remedy.label += fmt::format(" with reuse {}", reuseFor(byKnob[0]));
    }
    if (!byKnob[1].empty()) {
        remedy.changes.push_back({Scope::layer(name), knobs::recurrentReuse, reuseFor(byKnob[1])});
        remedy.label += fmt::format(", recurrent reuse {}", reuseFor(byKnob[1]));
    }
    if (isParallel) {
        remedy.changes.push_back({Scope::layer(name), knobs::parallel, 1});
        remedy.label += ", one position at a time";
    }
    return ExportWarning{layer,
                         fmt::format("{}: {} multiplies are unrolled at once; above {}, synthesis takes hours and "
                                     "often fails",
                                     name, largest, mostUnrolled),
                         remedy};
}

Change streaming() {
    return {Scope::model(), knobs::ioType, std::string("stream")};
}

/// The largest tensor that io_parallel keeps in registers and io_stream would pass a pixel at a time.
std::optional<ExportWarning> registersWarning(const Model& model, const Program& program, const Schedule& schedule) {
    ValueId largest = noValue;
    for (const Link& link : schedule.links) {
        const int size = program.sizeOf(link.value);
        if (size > pixelSizeOf(program, link.value) &&
            size > (largest == noValue ? mostUnrolled : program.sizeOf(largest))) {
            largest = link.value;
        }
    }
    if (largest == noValue || schedule.target.io == IoType::Stream) {
        return std::nullopt;
    }
    const LayerId layer = program.values[largest].layer;
    return ExportWarning{layer,
                         fmt::format("{}: io_parallel keeps all its {} values in registers; above {}, synthesis takes "
                                     "hours and often fails",
                                     model.layers[layer].name, program.sizeOf(largest), mostUnrolled),
                         Remedy{"Use io_stream", {streaming()}}};
}

/// "212% of the DSP", for each resource of which the design needs more than the part has.
std::vector<std::string> excessOf(const Estimate& estimated) {
    std::vector<std::string> excess;
    for (const Figure figure : resourceFigures) {
        if (const double share = shareOf(estimated.hls.total, estimated.target.part, figure); share > 1) {
            excess.push_back(fmt::format("{:.0f}% of the {}", 100 * share, labelOf(figure)));
        }
    }
    return excess;
}

/// The least power of two as the reuse factor of all layers with which the design fits, streamed only if it must be.
std::optional<Remedy> remedyThatFits(const Model& model, const Plan& plan, const Design& design,
                                     const Schedule& scheduled) {
    int largest = 2;
    for (const ProductSchedule& product : scheduled.products) {
        largest = std::max(largest, product.inputs * product.outputs);
    }
    for (const bool addsStreams : {false, true}) {
        if (addsStreams && scheduled.target.io == IoType::Stream) {
            break;
        }
        for (int reuse = 2; reuse / 2 < std::min(largest, 2 * mostReuseTried); reuse *= 2) {
            Remedy remedy{
                fmt::format("Use {}Resource with reuse {} for all layers", addsStreams ? "io_stream and " : "", reuse),
                {{Scope::model(), knobs::strategy, std::string("resource")}, {Scope::model(), knobs::reuse, reuse}}};
            if (std::any_of(scheduled.products.begin(), scheduled.products.end(),
                            [](auto& p) { return p.recurrent; })) {
                remedy.changes.push_back({Scope::model(), knobs::recurrentReuse, reuse});
            }
            if (std::ranges::any_of(scheduled.products, [](const auto& product) { return product.parallel > 1; })) {
                remedy.changes.push_back({Scope::model(), knobs::parallel, 1});
                remedy.label += ", one position at a time";
            }
            if (addsStreams) {
                remedy.changes.push_back(streaming());
            }
            if (excessOf(estimate(model, plan, schedule(model, plan, remedy.appliedTo(design)))).empty()) {
                return remedy;
            }
        }
    }
    return std::nullopt;
}

std::optional<ExportWarning> fitWarning(const Estimate& estimated) {
    const std::vector<std::string> excess = excessOf(estimated);
    if (excess.empty()) {
        return std::nullopt;
    }
    return ExportWarning{.message = fmt::format("The design is unlikely to fit {}: it needs an estimated {}",
                                                estimated.target.part.name, join(excess, " and "))};
}

std::optional<ExportWarning> hlsFitWarning(const Model& model, const Plan& plan, const Design& design,
                                           const Schedule& schedule) {
    std::optional<ExportWarning> warning = fitWarning(estimate(model, plan, schedule));
    if (warning) {
        warning->remedy = remedyThatFits(model, plan, design, schedule);
        warning->message += warning->remedy ? "" : ". No reuse factor is enough; use fewer bits or a larger part";
    }
    return warning;
}

/// A design without registers is meant to be timed by the design around it.
std::optional<ExportWarning> clockWarning(const Estimate& counted) {
    const Target& target = counted.target;
    const double delay = counted.delayNs.value_or(0);
    if (delay <= target.clockNs || target.cycles == 0) {
        return std::nullopt;
    }
    const double period = std::ceil(delay * 10) / 10;
    return ExportWarning{
        .message =
            fmt::format("The design is unlikely to meet its clock of {} ns: its slowest stage takes an estimated {} ns",
                        target.clockNs, period),
        .remedy = target.cycles
                      ? Remedy{"Let the clock decide the cycles", {{Scope::model(), knobs::cycles, Automatic()}}}
                      : Remedy{fmt::format("Use a clock of {} ns", period), {{Scope::model(), knobs::clock, period}}}};
}

void addWarning(std::vector<ExportWarning>& warnings, std::optional<ExportWarning> warning) {
    if (warning) {
        warnings.push_back(std::move(*warning));
    }
}

std::optional<ExportWarning> partWarning(const Part& part) {
    if (part.hasCapacity() || lowered(part.name).starts_with('x')) {
        return std::nullopt;
    }
    return ExportWarning{.message =
                             fmt::format("'{}' is no board that Lutra knows, nor spelt as AMD's parts are, so "
                                         "their tools are likely to refuse it. Give the part, such as xc7z020clg400-1",
                                         part.name)};
}

} // namespace

Design Remedy::appliedTo(Design design) const {
    for (const Change& change : changes) {
        if (change.scope == Scope::model()) {
            design.setEverywhere(change.knob, change.value);
        } else {
            design.set(change.scope, change.knob, change.value);
        }
    }
    return design;
}

std::vector<ExportWarning> hlsWarnings(const Model& model, const Plan& plan, const Design& design) {
    const Schedule scheduled = schedule(model, plan, design, GraphEffort::Quick);
    std::vector<ExportWarning> warnings;
    addWarning(warnings, partWarning(scheduled.target.part));
    addWarning(warnings, hlsFitWarning(model, plan, design, scheduled));
    addWarning(warnings, registersWarning(model, plan.program, scheduled));
    for (const LayerId layer : scheduled.layers()) {
        addWarning(warnings, unrolledLayerWarning(model, scheduled, layer));
    }
    if (scheduled.target.backend == Backend::Vivado) {
        addWarning(
            warnings,
            ExportWarning{.message = "The design is estimated for Vivado HLS, but the project is written for Vitis HLS "
                                     "2022.2 and later",
                          .remedy = Remedy{"Use Vitis HLS", {{Scope::model(), knobs::backend, std::string("vitis")}}}});
    }
    return warnings;
}

std::vector<ExportWarning> verilogWarnings(const Estimate& counted) {
    std::vector<ExportWarning> warnings;
    addWarning(warnings, partWarning(counted.target.part));
    addWarning(warnings, fitWarning(counted));
    addWarning(warnings, clockWarning(counted));
    return warnings;
}

} // namespace lutra
