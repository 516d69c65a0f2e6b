#include "core/base/number/cast.hpp"
#include "core/base/one_of.hpp"
#include "core/base/utility.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/explore/diagnosis/table_fit.hpp"
#include "core/run/block/routine.hpp"
#include "core/run/reference/float_trace.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

/// Values that need a finer grid than this count as having none.
constexpr int finestGrid = 20;
constexpr int coarsestGrid = -maxIntegerBits;

struct Observed {
    Distribution values;
    int fraction = coarsestGrid;

    void refineGrid(std::span<const double> more) {
        for (std::size_t i = 0; i < more.size() && fraction <= finestGrid; ++i) {
            if (more[i] != 0 && std::isfinite(more[i])) {
                fraction = std::max(fraction, exactFraction(more[i]));
            }
        }
    }
    void merge(const Observed& other) {
        values.merge(other.values);
        fraction = std::max(fraction, other.fraction);
    }
};

bool isFitted(const EffectiveSetting& setting) {
    const Knob::Holds holds = knobOf(setting.knob).holds;
    return setting.origin != Origin::Trained && !setting.dormant &&
           (holds == Knob::Holds::Weights || (holds == Knob::Holds::Values && !setting.automatic));
}

/// The design with types so wide that the ranges proven for it are the model's own, such as 0 to 1 for a sigmoid.
Plan compileUnconstrained(const Model& model, const Design& design, const Plan& plain) {
    Design wide = design;
    for (const EffectiveSetting& setting : plain.settings) {
        if (isFitted(setting) && knobOf(setting.knob).holds == Knob::Holds::Values) {
            wide.set(Scope::layer(model.layers[setting.layer].name), setting.knob,
                     FixedType{32, 16, true, Rounding::Rnd, Overflow::Sat});
        }
    }
    try {
        return compile(model, wide);
    } catch (const Error&) {
        // A product of many such values is too wide to compute. The plain plan proves less, and measures the same.
        return plain;
    }
}

struct Use {
    bool isOutput = false;
    bool feedsSoftmax = false;
    int rows = 0;

    void addTo(auto& other) const {
        other.isOutput = other.isOutput || isOutput;
        other.feedsSoftmax = other.feedsSoftmax || feedsSoftmax;
        other.rows = std::max(other.rows, rows);
    }
};

/// What becomes of each value, followed back through copies.
std::vector<Use> usesOf(const Model& model, const Program& program) {
    std::vector<Use> uses(program.values.size());
    for (const Port& port : program.outputs) {
        uses[port.value].isOutput = true;
    }
    for (auto node = program.nodes.rbegin(); node != program.nodes.rend(); ++node) {
        using namespace primitives;
        const auto passOn = [&] {
            for (const ValueId source : inputsOf(*node)) {
                uses[node->output].addTo(uses[source]);
            }
        };
        std::visit(Overloaded{[&](const Gather& gather) {
                                  Use{.rows = program.shapeOf(gather.rows).front()}.addTo(uses[gather.input]);
                              },
                              [&](const Reduce& reduce) {
                                  Use{.feedsSoftmax =
                                          model.layers[node->layer].activation.function == Function::Softmax}
                                      .addTo(uses[reduce.input]);
                              },
                              [&](const Elementwise& elementwise) {
                                  if (elementwise.op == Elementwise::Op::Cast) {
                                      passOn();
                                  }
                              },
                              [&](const OneOf<Move, Concat> auto&) { passOn(); },
                              [](const OneOf<Contract, MatMul, Table, Scan> auto&) {}},
                   node->primitive);
    }
    return uses;
}

std::vector<Observed> observe(const Program& program, const std::vector<ValueId>& watched,
                              const std::vector<Array>& inputs, const Job& job) {
    struct Worker {
        FloatTrace trace;
        std::vector<Observed> observed;
    };
    const int lanes = lanesFor(program, inputs.front().samples());
    const FloatTrace prepared(program, lanes);
    std::vector<std::optional<Worker>> workers(job.workers());
    parallelFor(blockCount(inputs.front().samples(), lanes), job, [&](std::size_t block, int index) {
        if (!workers[index]) {
            workers[index].emplace(Worker{prepared, std::vector<Observed>(watched.size())});
        }
        Worker& worker = *workers[index];
        worker.trace.run(inputs, block);
        for (std::size_t i = 0; i < watched.size(); ++i) {
            const BlockValues values = worker.trace.valueOf(watched[i]);
            worker.observed[i].values.add(values);
            worker.observed[i].refineGrid(values.lanes());
        }
    });
    std::vector<Observed> all(watched.size());
    for (const std::optional<Worker>& worker : workers) {
        for (std::size_t i = 0; worker && i < watched.size(); ++i) {
            all[i].merge(worker->observed[i]);
        }
    }
    return all;
}

/// Adds one of the values that a knob types.
void record(Ranges& ranges, const Plan& plan, ValueId id, const Observed& observed, const Use& use) {
    const Value& value = plan.program.values[id];
    const Demand nothing{.lowest = 0, .highest = 0, .exactFraction = coarsestGrid};
    Demand& demand = ranges.demands.try_emplace({value.layer, value.knob}, nothing).first->second;
    demand.values.merge(observed.values);
    demand.lowest = std::min(demand.lowest, observed.values.low());
    demand.highest = std::max(demand.highest, observed.values.high());
    if (!value.constant) {
        const BoundValue& bound = plan.values[id];
        demand.lowest = std::min(demand.lowest, toReal(bound.exactRange.low, bound.exactFraction));
        demand.highest = std::max(demand.highest, toReal(bound.exactRange.high, bound.exactFraction));
    }
    if (demand.exactFraction && observed.fraction <= finestGrid) {
        demand.exactFraction = std::max(*demand.exactFraction, observed.fraction);
    } else {
        demand.exactFraction.reset();
    }
    use.addTo(demand);
}

Ranges rangesIn(const Model& model, const Plan& plan, const std::function<bool(const EffectiveSetting&)>& isWanted,
                const std::vector<Array>& inputs, const Job& job) {
    if (inputs.empty() || inputs.front().samples() == 0) {
        fail("fitting the precision needs at least one sample of input data");
    }
    const Program& program = plan.program;
    const std::vector<Use> uses = usesOf(model, program);
    Ranges ranges{.samples = inputs.front().samples()};
    std::vector<ValueId> watched;
    for (ValueId id = 0; id < sizeOf(program.values); ++id) {
        const Value& value = program.values[id];
        if (const EffectiveSetting* setting = plan.settingOf(id); setting == nullptr || !isWanted(*setting)) {
            continue;
        }
        if (value.constant) {
            Observed observed;
            observed.values.add(value.constant->values());
            observed.refineGrid(value.constant->values());
            record(ranges, plan, id, observed, uses[id]);
        } else {
            watched.push_back(id);
        }
    }
    const std::size_t typed = watched.size();
    const std::vector<const primitives::Table*> tables = sizedTables(plan);
    std::ranges::transform(tables, std::back_inserter(watched), &primitives::Table::input);
    const std::vector<Observed> observed = observe(program, watched, inputs, job);
    for (std::size_t i = 0; i < tables.size(); ++i) {
        recordTable(ranges, program, *tables[i], observed[typed + i].values);
    }
    for (std::size_t i = 0; i < typed; ++i) {
        record(ranges, plan, watched[i], observed[i], uses[watched[i]]);
    }
    for (const Port& port : program.inputs) {
        const Value& input = program.values[port.value];
        if (const auto found = ranges.demands.find({input.layer, input.knob}); found != ranges.demands.end()) {
            found->second.isInput = true;
        }
    }
    return ranges;
}

} // namespace

Ranges measureRanges(const Model& model, const Design& design, const std::vector<Array>& inputs, const Job& job) {
    const Design plain = withoutPrecision(design);
    return rangesIn(model, compileUnconstrained(model, plain, compile(model, plain)), isFitted, inputs, job);
}

Ranges measureOpenRanges(const Model& model, const std::vector<Array>& inputs, const Job& job) {
    return rangesIn(model, compile(model, {}), &EffectiveSetting::open, inputs, job);
}

} // namespace lutra
