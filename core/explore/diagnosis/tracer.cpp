#include "core/explore/diagnosis/tracer.hpp"

#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/explore/diagnosis/output_checks.hpp"
#include "core/run/block/routine.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace lutra {
namespace {

using Pair = LayerTrace::Pair;

/// The most rows of a block in which a table is compared with its function.
constexpr int mostTableRows = 256;

void keepWorse(Pair& worst, const Pair& other) {
    const auto rank = [](const Pair& pair) {
        return std::tuple(std::abs(pair.fixed - pair.reference), pair.reference);
    };
    worst = rank(other) > rank(worst) ? other : worst;
}

Pair pairAt(const PortValues& fixed, const PortValues& reference, int element, int sample) {
    return {static_cast<float>(reference.row(element)[sample]), static_cast<float>(fixed.row(element)[sample])};
}

Pair worstPairOf(const PortValues& fixed, const PortValues& reference, double largest) {
    for (int element = 0; element < fixed.block.rows; ++element) {
        const double* values = fixed.row(element);
        const double* wanted = reference.row(element);
        for (int sample = 0; sample < fixed.block.samples; ++sample) {
            if (std::abs(values[sample] - wanted[sample]) == largest) {
                return pairAt(fixed, reference, element, sample);
            }
        }
    }
    return {};
}

/// Steps through elements and samples by a stride that shares no factor with their number, so no channel is favoured.
std::vector<Pair> spreadPairs(const PortValues& fixed, const PortValues& reference, std::size_t block, int wanted) {
    const auto samples = static_cast<std::size_t>(fixed.block.samples);
    const std::size_t cells = fixed.block.rows * samples;
    std::size_t stride = cells * 5 / 8 + 1;
    while (std::gcd(stride, cells) != 1) {
        ++stride;
    }
    std::vector<Pair> pairs(std::min<std::size_t>(wanted, cells));
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        const std::size_t cell = (block * pairs.size() + i) * stride % cells;
        pairs[i] = pairAt(fixed, reference, static_cast<int>(cell / samples), static_cast<int>(cell % samples));
    }
    return pairs;
}

/// And the inputs, which a layer may cast.
std::vector<ValueId> layerOutputsOf(const Program& program) {
    std::vector<ValueId> values;
    for (const std::vector<Port>& ports : program.layerOutputs) {
        std::ranges::transform(ports, std::back_inserter(values), &Port::value);
    }
    std::ranges::transform(program.inputs, std::back_inserter(values), &Port::value);
    return values;
}

void add(Tally::Value& tally, const BlockValues& values, const CastCounts& counts) {
    tally.values.add(values);
    tally.counts += counts;
}

void add(Tally::Value& tally, const Tally::Value& other) {
    tally.values.merge(other.values);
    tally.counts += other.counts;
    tally.elements += other.elements;
}

} // namespace

void Tally::Worst::offer(const Worst& other) {
    if (other.squares > squares || (other.squares == squares && other.block < block)) {
        *this = other;
    }
}

Tally::Tally(const TraceLayout& layout)
    : layers(layout.layers.size()), outputs(layout.exact.outputs.size()), tables(layout.tables.size()) {}

Tally& Tally::operator+=(const Tally& other) {
    for (const auto& [id, value] : other.values) {
        add(values[id], value);
    }
    for (std::size_t i = 0; i < tables.size(); ++i) {
        add(tables[i], other.tables[i]);
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        outputs[i] += other.outputs[i];
    }
    for (std::size_t i = 0; i < layers.size(); ++i) {
        layers[i].total += other.layers[i].total;
        layers[i].own += other.layers[i].own;
        layers[i].rowSums += other.layers[i].rowSums;
        layers[i].worstOwn.offer(other.layers[i].worstOwn);
        layers[i].firstOwn += other.layers[i].firstOwn;
        keepWorse(layers[i].worstPair, other.layers[i].worstPair);
    }
    return *this;
}

Tracer::Tracer(const TraceLayout& layout, const std::vector<Array>& inputs, const TraceOptions& options)
    : layout_(layout), inputs_(inputs), options_(options),
      lanes_(lanesFor(layout.plan.program, inputs.front().samples())),
      exact_(layout.exact, layerOutputsOf(layout.exact), lanes_), lossless_(layout.plan.program, lanes_),
      fixed_(layout.plan, lanes_), tally_(layout) {
    for (const Node* node : nodesWithBodies(layout.plan.program)) {
        ElementTraces traces = elementTracesFor(layout.plan, *node);
        if (!traces.elements.empty() && !layout.plan.program.isConstant(inputsOf(*node).front())) {
            tally_.values[node->output].elements = std::move(traces);
            listedCasts_.push_back(node);
        }
    }
}

std::vector<std::vector<Pair>> Tracer::trace(std::size_t block, int pairsEach) {
    followed_.reset();
    fixed_.run(inputs_, block);
    exact_.run(inputs_, block);
    std::vector<Difference> own(layout_.layers.size());
    traceInputs(own);
    traceListedCasts();
    std::vector<std::vector<Pair>> pairs;
    for (int layer = 0; layer < sizeOf(own); ++layer) {
        own[layer] += traceOwnError(layer);
        tally_.layers[layer].own += own[layer];
        tally_.layers[layer].worstOwn.offer({own[layer].squares, block});
        tally_.layers[layer].firstOwn += block == 0 ? own[layer].squares : 0;
        pairs.push_back(compareOutputs(layer, block, pairsEach));
    }
    for (std::size_t i = 0; i < tally_.outputs.size(); ++i) {
        const Port& port = layout_.plan.program.outputs[i];
        const Port& exact = layout_.exact.outputs[i];
        tally_.outputs[i] +=
            checkOutput({fixed_.valueOf(port.value), &port}, {exact_.valueOf(exact.value), &exact}, options_.threshold);
    }
    return pairs;
}

void Tracer::traceInputs(std::vector<Difference>& own) {
    for (std::size_t i = 0; i < layout_.exact.inputs.size(); ++i) {
        const Port& port = layout_.plan.program.inputs[i];
        const Port& exact = layout_.exact.inputs[i];
        const BlockValues data = exact_.valueOf(exact.value);
        add(tally_.values[port.value], data, fixed_.countsOf(port.value));
        own[layout_.producers[port.value]] +=
            differenceOf({fixed_.valueOf(port.value), &port}, {data, &exact}, options_.threshold);
    }
}

void Tracer::traceListedCasts() {
    for (const Node* node : listedCasts_) {
        tally_.values[node->output].elements.add(fixed_.valueOf(inputsOf(*node).front()), fixed_.valueOf(node->output));
    }
}

Difference Tracer::traceOwnError(int layer) {
    const TraceLayout::Layer& watched = layout_.layers[layer];
    if (!watched.computes) {
        return {};
    }
    lossless_.runLayer(layer, [this](ValueId value) { return fixed_.valueOf(value); });
    // In float an accumulator and its result are one block, whose histogram need not be made twice.
    const double* counted = nullptr;
    Distribution values;
    for (const ValueId value : watched.typed) {
        if (const BlockValues block = lossless_.valueOf(value); std::exchange(counted, block.data) != block.data) {
            values = {};
            values.add(block);
        }
        Tally::Value& tally = tally_.values[value];
        tally.values.merge(values);
        tally.counts += fixed_.countsOf(value);
    }
    for (const int table : watched.tables) {
        const Node& node = *layout_.tables[table];
        add(tally_.tables[table], fixed_.valueOf(std::get<primitives::Table>(node.primitive).input),
            fixed_.countsOf(node.output));
    }
    Difference own;
    for (const ValueId value : watched.exported) {
        own += differenceOf({fixed_.valueOf(value)}, {lossless_.valueOf(value)}, options_.threshold);
    }
    return own;
}

PortValues Tracer::referenceOf(int layer, int output, std::size_t block) {
    const Port& port = layout_.exact.layerOutputs[layer][output];
    const BlockValues computed = exact_.valueOf(port.value);
    const auto given = options_.references.find(layer);
    if (output > 0 || given == options_.references.end()) {
        return {computed, &port};
    }
    std::vector<double> sample(computed.rows);
    givenLanes_.assign(computed.lanes().size(), 0);
    for (int lane = 0; lane < computed.samples; ++lane) {
        given->second.read(block * computed.width + lane, 1, sample.data());
        for (std::size_t element = 0; element < sample.size(); ++element) {
            givenLanes_[element * computed.width + lane] = sample[element];
        }
    }
    return {{givenLanes_.data(), computed.rows, computed.samples, computed.width}};
}

std::vector<Pair> Tracer::compareOutputs(int layer, std::size_t block, int pairs) {
    const Program& program = layout_.plan.program;
    Tally::Layer& tally = tally_.layers[layer];
    std::vector<Pair> chosen;
    for (int output = 0; output < sizeOf(program.layerOutputs[layer]); ++output) {
        const Port& port = program.layerOutputs[layer][output];
        if (program.isConstant(port.value)) {
            continue;
        }
        const PortValues fixed{fixed_.valueOf(port.value), &port};
        const PortValues reference = referenceOf(layer, output, block);
        const Difference difference = differenceOf(fixed, reference, options_.threshold);
        if (difference.largest > tally.total.largest) {
            keepWorse(tally.worstPair, worstPairOf(fixed, reference, difference.largest));
        }
        tally.total += difference;
        if (output == 0) {
            chosen = spreadPairs(fixed, reference, block, pairs);
        }
        if (output == 0 && !layout_.layers[layer].softmaxRows.empty()) {
            tally.rowSums += rowSumsOf(fixed, layout_.layers[layer].softmaxRows);
        }
    }
    return chosen;
}

Tracer::Outputs Tracer::runInFloatFrom(int first) {
    const auto source = [&](ValueId value) {
        return layout_.producers[value] < first ? fixed_.valueOf(value) : lossless_.valueOf(value);
    };
    // From layer 0 on, the run that loaded the inputs has done it all.
    for (int layer = first; first > 0 && layer < sizeOf(layout_.layers); ++layer) {
        lossless_.runLayer(layer, source);
    }
    Outputs outputs;
    for (const Port& port : layout_.plan.program.outputs) {
        const std::span<const double> lanes = source(port.value).lanes();
        outputs.emplace_back(lanes.begin(), lanes.end());
    }
    return outputs;
}

Tracer::Impact Tracer::impactOf(int layer, std::size_t block) {
    // A run from one layer overwrites the float values before it, so it can go on only to a later one.
    if (!followed_ || followed_->block != block || followed_->layer >= layer) {
        fixed_.run(inputs_, block);
        lossless_.run(inputs_, block);
        followed_ = {.block = block, .layer = -1, .clean = runInFloatFrom(0), .after = runInFloatFrom(0)};
    }
    const Outputs& clean = followed_->clean;
    const Outputs before = followed_->layer + 1 == layer ? std::move(followed_->after) : runInFloatFrom(layer);
    const Outputs& after = followed_->after = runInFloatFrom(layer + 1);
    followed_->layer = layer;
    Impact impact;
    for (std::size_t i = 0; i < clean.size(); ++i) {
        const BlockValues form = lossless_.valueOf(layout_.plan.program.outputs[i].value);
        const auto view = [&](const std::vector<double>& lanes) {
            return PortValues{{lanes.data(), form.rows, form.samples, form.width}};
        };
        impact.ofEarlierLayers.push_back(differenceOf(view(before[i]), view(clean[i])));
        impact.ofLayer.push_back(differenceOf(view(after[i]), view(before[i])));
    }
    return impact;
}

void Tracer::measureTable(int index, TableTrace& table) {
    const auto& lookup = std::get<primitives::Table>(layout_.tables[index]->primitive);
    const Plan& plan = layout_.plan;
    const int fraction = plan.typeOf(lookup.input).fraction();
    const BlockValues inputs = fixed_.valueOf(lookup.input);
    for (int row = 0; row < inputs.rows; row += (inputs.rows / mostTableRows) | 1) {
        for (int sample = 0; sample < inputs.samples; ++sample) {
            const double wanted = evaluate(lookup.function, inputs.at(row, sample));
            const Wide code = roundReal(inputs.at(row, sample), fraction, Rounding::Rnd);
            const int cell = lookup.index.at(code, fraction);
            const double entry = toReal(plan.codesOf(lookup.entries)[cell], plan.typeOf(lookup.entries).fraction());
            if (const double gap = std::abs(entry - wanted); std::isfinite(gap)) {
                (lookup.index.unclamped(code, fraction) == cell ? table.within : table.outside) +=
                    {1, 0, gap, gap * gap, wanted * wanted};
            }
        }
    }
}

} // namespace lutra
