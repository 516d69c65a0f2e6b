#include "core/explore/diagnosis/trace.hpp"

#include "core/base/utility.hpp"
#include "core/explore/diagnosis/type_traces.hpp"
#include "core/model/model.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

constexpr std::size_t mostPairs = 8192;
/// Following a layer's error to the outputs costs a few blocks, so in a deep model only the largest are followed.
constexpr std::size_t mostFollowed = 32;
/// The blocks are dealt into so many sums, whatever the threads, so that even the last digits repeat.
constexpr std::size_t mostShares = 32;

/// A Tracer for each worker that turns up.
class Tracers {
public:
    Tracers(const Tracer& prepared, const Job& job) : prepared_(prepared), tracers_(job.workers()) {}

    Tracer& operator[](int worker) {
        return tracers_[worker] ? *tracers_[worker] : tracers_[worker].emplace(prepared_);
    }
    std::size_t blocks() const { return prepared_.blocks(); }
    const Tally& emptyTally() const { return prepared_.tally(); }

private:
    const Tracer& prepared_;
    std::vector<std::optional<Tracer>> tracers_;
};

std::vector<Array> tracedInputs(const Model& model, std::vector<Array> inputs, const LayerReferences& references) {
    std::size_t samples = inputs.empty() ? 0 : inputs.front().samples();
    for (const auto& [layer, array] : references) {
        const Shape& shape = model.layers[layer].outputShapes.front();
        if (array.sampleSize() != elementCount(shape)) {
            fail("the reference for layer '{}' has samples of shape {}, but the layer gives {}",
                 model.layers[layer].name, toString(array.sampleShape()), toString(shape));
        }
        samples = std::min(samples, array.samples());
    }
    if (samples == 0) {
        fail("a trace needs at least one sample of input data");
    }
    for (Array& input : inputs) {
        input = input.slice(0, std::min(samples, input.samples()));
    }
    return inputs;
}

Tally traceBlocks(Trace& trace, Tracers& tracers, const Job& job) {
    const std::size_t blocks = tracers.blocks();
    const std::size_t pairedBlocks = std::min<std::size_t>(blocks, 256);
    const std::size_t spacing = blocks / pairedBlocks;
    std::vector<std::vector<std::vector<LayerTrace::Pair>>> pairs(pairedBlocks);
    std::vector<std::optional<Tally>> shares(std::min(blocks, mostShares));
    parallelFor(shares.size(), job, [&](std::size_t share, int worker) {
        for (std::size_t block = share; block < blocks; block += shares.size()) {
            job.throwIfStopped();
            if (block % spacing == 0 && block / spacing < pairedBlocks) {
                pairs[block / spacing] = tracers[worker].trace(block, static_cast<int>(mostPairs / pairedBlocks));
            } else {
                tracers[worker].trace(block, 0);
            }
        }
        shares[share] = tracers[worker].exchangeTally(tracers.emptyTally());
    });
    for (const auto& ofBlock : pairs) {
        for (std::size_t layer = 0; layer < ofBlock.size(); ++layer) {
            std::ranges::copy(ofBlock[layer], std::back_inserter(trace.layers[layer].pairs));
        }
    }
    Tally sum = tracers.emptyTally();
    for (const std::optional<Tally>& share : shares) {
        sum += share.value();
    }
    return sum;
}

void takeTally(Trace& trace, const Tally& tally, const TraceLayout& layout) {
    trace.outputs = tally.outputs;
    trace.types = typeTracesOf(layout.plan, tally);
    for (std::size_t i = 0; i < trace.layers.size(); ++i) {
        LayerTrace& layer = trace.layers[i];
        layer.total = tally.layers[i].total;
        layer.own = tally.layers[i].own;
        layer.harm = layer.own.relative();
        layer.rowSums = tally.layers[i].rowSums;
        if (layer.total.largest > 0) {
            layer.pairs.push_back(tally.layers[i].worstPair);
        }
    }
    for (std::size_t i = 0; i < layout.tables.size(); ++i) {
        const auto& lookup = std::get<primitives::Table>(layout.tables[i]->primitive);
        trace.tables.push_back({.layer = layout.tables[i]->layer,
                                .knob = layout.plan.program.values[lookup.entries].knob,
                                .function = lookup.function,
                                .size = lookup.index.size,
                                .inputs = tally.tables[i].values,
                                .beyond = tally.tables[i].counts.beyondTable});
    }
}

std::vector<int> layersToFollow(const Trace& trace) {
    std::vector<int> layers;
    for (int layer = 0; layer < sizeOf(trace.layers); ++layer) {
        if (trace.layers[layer].own.squares > 0) {
            layers.push_back(layer);
        }
    }
    std::ranges::stable_sort(layers, std::greater(), [&](int layer) { return trace.layers[layer].own.relative(); });
    layers.resize(std::min(layers.size(), mostFollowed));
    return layers;
}

/// The block in which a layer errs most. Where errors are spread evenly the first serves as well, and for many layers.
Tally::Worst tellingBlock(const Tally::Layer& layer) {
    return layer.worstOwn.squares <= 2 * layer.firstOwn ? Tally::Worst{layer.firstOwn, 0} : layer.worstOwn;
}

/// Measures how strongly each layer's error reaches the outputs in one block, which holds even a rare overflow, and
/// scales that to all of the data.
void followErrors(Trace& trace, const Tally& tally, const TraceLayout& layout, Tracers& tracers, const Job& job) {
    std::vector<int> followed = layersToFollow(trace);
    std::ranges::sort(followed, {}, [&](int id) { return std::pair(tellingBlock(tally.layers[id]).block, id); });
    parallelFor(followed.size(), job, [&](std::size_t index, int worker) {
        const int id = followed[index];
        const Tally::Worst worst = tellingBlock(tally.layers[id]);
        const Tracer::Impact impact = tracers[worker].impactOf(id, worst.block);
        LayerTrace& layer = trace.layers[id];
        layer.harm = 0;
        for (std::size_t i = 0; i < trace.outputs.size(); ++i) {
            Difference caused = trace.outputs[i].difference;
            caused.squares = impact.ofLayer[i].squares * layer.own.squares / worst.squares;
            layer.harm = std::max(layer.harm, caused.relative());
            layer.inheritedHarm = std::max(layer.inheritedHarm, impact.ofEarlierLayers[i].relative());
        }
        for (const int table : layout.layers[id].tables) {
            tracers[worker].measureTable(table, trace.tables[table]);
        }
    });
}

/// The gates of a recurrent layer, for one, look up the same function under the same settings.
std::vector<TableTrace> mergedByFunction(const std::vector<TableTrace>& lookups) {
    std::vector<TableTrace> tables;
    for (const TableTrace& lookup : lookups) {
        const auto ofLayer = std::ranges::lower_bound(tables, lookup.layer, {}, &TableTrace::layer);
        const auto same = std::find_if(ofLayer, tables.end(), [&](const TableTrace& table) {
            return table.knob == lookup.knob && table.function == lookup.function;
        });
        if (same == tables.end()) {
            tables.push_back(lookup);
            continue;
        }
        same->size = std::max(same->size, lookup.size);
        same->inputs.merge(lookup.inputs);
        same->beyond += lookup.beyond;
        same->within += lookup.within;
        same->outside += lookup.outside;
    }
    return tables;
}

bool holdsWholeNumbers(const Array& array) {
    std::vector<double> sample(array.sampleSize());
    for (std::size_t row = 0; row < array.samples(); ++row) {
        array.read(row, 1, sample.data());
        if (std::ranges::any_of(sample, [](double value) { return value != std::trunc(value); })) {
            return false;
        }
    }
    return true;
}

void markWholeInputs(Trace& trace, const std::vector<Array>& inputs) {
    const std::vector<Port>& ports = trace.plan->program.inputs;
    for (TypeTrace& type : trace.types) {
        const auto port = type.counts.overflowed > 0 ? std::ranges::find(ports, type.value, &Port::value) : ports.end();
        type.overflowsWithWholeNumbers = port != ports.end() && holdsWholeNumbers(inputs[port - ports.begin()]);
    }
}

double shareOfCasts(std::uint64_t count, const CastCounts& counts) {
    return counts.casts > 0 ? static_cast<double>(count) / static_cast<double>(counts.casts) : 0;
}

} // namespace

double TypeTrace::overflowShare() const {
    return shareOfCasts(counts.overflowed, counts);
}

double TypeTrace::vanishedShare() const {
    return shareOfCasts(counts.vanished, counts);
}

std::span<const TypeTrace> Trace::typesOf(int layer) const {
    return std::ranges::equal_range(types, layer, {}, [](const TypeTrace& type) { return type.key.layer; });
}

std::span<const TableTrace> Trace::tablesOf(int layer) const {
    return std::ranges::equal_range(tables, layer, {}, &TableTrace::layer);
}

const TypeTrace* Trace::findType(const TypeKey& key) const {
    const std::span<const TypeTrace> ofLayer = typesOf(key.layer);
    const auto found = std::ranges::find(ofLayer, key, &TypeTrace::key);
    return found != ofLayer.end() ? &*found : nullptr;
}

bool Trace::isLearnt(const TypeTrace& type) const {
    const auto wraps = [](const ElementTrace& element) {
        return element.overflowed > 0 && element.type.overflow == Overflow::Wrap;
    };
    return plan->weights && !type.listed.elements.empty() && std::ranges::none_of(type.listed.elements, wraps);
}

double Trace::overflowShare(int layer) const {
    double share = 0;
    for (const TypeTrace& type : typesOf(layer)) {
        const EffectiveSetting* setting = plan->findSetting(layer, type.key.knob);
        if (setting != nullptr && setting->origin != Origin::Trained && !isLearnt(type)) {
            share = std::max(share, type.overflowShare());
        }
    }
    return share;
}

double Trace::outputError() const {
    double error = 0;
    for (const OutputTrace& output : outputs) {
        error = std::max(error, output.difference.relative());
    }
    return error;
}

std::optional<int> Trace::firstDivergingLayer() const {
    const auto first =
        std::ranges::find_if(layers, [](const LayerTrace& layer) { return layer.total.relative() > divergenceLimit; });
    return first != layers.end() ? std::optional(static_cast<int>(first - layers.begin())) : std::nullopt;
}

Trace traceModel(const Model& model, std::shared_ptr<const Plan> plan, const std::vector<Array>& inputs,
                 const TraceOptions& options, const Job& job) {
    const std::vector<Array> traced = tracedInputs(model, inputs, options.references);
    Trace trace{.plan = std::move(plan),
                .samples = traced.front().samples(),
                .threshold = options.threshold,
                .layers = std::vector<LayerTrace>(model.layers.size())};
    for (const auto& reference : options.references) {
        trace.layers[reference.first].usesGivenReference = true;
    }
    const TraceLayout layout(model, *trace.plan);
    const Tracer prepared(layout, traced, options);
    Tracers tracers(prepared, job);
    const Tally tally = traceBlocks(trace, tracers, job.part(0, 0.9));
    takeTally(trace, tally, layout);
    markWholeInputs(trace, traced);
    followErrors(trace, tally, layout, tracers, job.part(0.9, 1));
    trace.tables = mergedByFunction(trace.tables);
    return trace;
}

} // namespace lutra
