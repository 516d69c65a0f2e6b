#include "core/explore/diagnosis/type_traces.hpp"

#include "core/base/number/cast.hpp"
#include "core/base/one_of.hpp"
#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

/// The terms of an accumulator, each of which is rounded on its own.
struct Terms {
    int count = 1;
    int fraction = 0;
};

std::map<ValueId, Terms> termsOfAccumulators(const Plan& plan) {
    const Program& program = plan.program;
    const auto fraction = [&](ValueId value) { return plan.typeOf(value).fraction(); };
    using namespace primitives;
    std::map<ValueId, Terms> terms;
    for (const Node* node : nodesWithBodies(program)) {
        std::visit(
            Overloaded{[&](const OneOf<Contract, MatMul> auto& sum) {
                           const Factors factors = factorsOf(program, *node).value();
                           terms[sum.accumulator] = {factors.depth, fraction(factors.left) + fraction(factors.right)};
                       },
                       [&](const Reduce& pool) {
                           const bool averages = pool.op == Reduce::Op::Mean;
                           const int cells = averages || pool.op == Reduce::Op::Sum ? cellCount(pool.window) : 1;
                           terms[pool.accumulator] = {cells, fraction(pool.input) + (averages ? ceilLog2(cells) : 0)};
                       },
                       [](const OneOf<Elementwise, Table, Move, Concat, Gather, Scan> auto&) {}},
            node->primitive);
    }
    return terms;
}

double shareOf(double error, double signal) {
    return signal > 0 ? error / signal : 0;
}

/// Puts the errors that a list's own types made in place of those that their container would.
void useListed(TypeTrace& trace, ElementTraces listed, double signal) {
    ElementTrace all;
    for (const ElementTrace& element : listed.elements) {
        all += element;
    }
    trace.listed = std::move(listed);
    trace.counts.overflowed = all.overflowed;
    trace.error = {shareOf(std::sqrt(all.rounding), signal), shareOf(std::sqrt(all.overflow), signal)};
    trace.pruningError = shareOf(std::sqrt(all.pruning), signal);
}

/// A bias counts against the values that it is added to, which are about the layer's outputs.
TypeTrace traceConstant(const Plan& plan, ValueId id, const Difference& layerOutputs) {
    const Value& value = plan.program.values[id];
    TypeTrace trace{.type = plan.typeOf(id)};
    trace.values.add(value.constant->values());
    trace.counts = {.casts = trace.values.count(), .lowest = trace.values.low(), .highest = trace.values.high()};
    trace.provenLow = trace.values.low();
    trace.provenHigh = trace.values.high();
    const double step = trace.type.step();
    const double lowest = trace.type.lowest() - step;
    const double highest = trace.type.highest() + step;
    CastError squares;
    for (int i = 0; i < value.constant->size(); ++i) {
        const double wanted = (*value.constant)[i];
        const double stored = static_cast<double>(plan.codesOf(id)[i]) * step;
        const bool clipped = wanted <= lowest || wanted > highest || std::abs(stored - wanted) > 2 * step;
        trace.counts.overflowed += clipped ? 1 : 0;
        trace.counts.vanished += !clipped && stored == 0 && wanted != 0 ? 1 : 0;
        (clipped ? squares.overflow : squares.rounding) += std::isfinite(wanted) ? std::pow(stored - wanted, 2) : 0;
    }
    double signal = trace.values.rms();
    if (value.knob.ends_with(knobs::bias) && layerOutputs.count > 0) {
        signal = std::max(signal, std::sqrt(layerOutputs.referenceSquares / static_cast<double>(layerOutputs.count)));
    }
    signal *= std::sqrt(value.constant->size());
    trace.error = {shareOf(std::sqrt(squares.rounding), signal), shareOf(std::sqrt(squares.overflow), signal)};
    if (ElementTraces listed = traceListedConstant(plan, id); !listed.elements.empty()) {
        useListed(trace, std::move(listed), signal);
    }
    return trace;
}

TypeTrace traceValue(const BoundValue& bound, const Tally::Value& seen, const Terms& terms) {
    TypeTrace trace{.type = bound.type,
                    .values = seen.values,
                    .counts = seen.counts,
                    .provenLow = toReal(bound.exactRange.low, bound.exactFraction),
                    .provenHigh = toReal(bound.exactRange.high, bound.exactFraction)};
    CastError error = expectedError(seen.values, bound.type);
    // Truncation errs the same way in every term; other roundings cancel in part.
    const double growth = std::pow(terms.count, bound.type.rounding == Rounding::Trn ? 0.85 : 0.5);
    error.rounding *= terms.fraction > bound.type.fraction() ? growth : 0;
    if (seen.counts.overflowed == 0 || bound.type.overflow == Overflow::Wrap) {
        error.overflow = std::ldexp(std::sqrt(trace.overflowShare()), bound.type.integer);
    }
    trace.error = {shareOf(error.rounding, seen.values.rms()), shareOf(error.overflow, seen.values.rms())};
    if (!seen.elements.elements.empty()) {
        useListed(trace, seen.elements, seen.values.rms() * std::sqrt(static_cast<double>(seen.values.count())));
    }
    return trace;
}

void merge(TypeTrace& trace, const TypeTrace& other) {
    if (other.error.overflow > trace.error.overflow) {
        trace.value = other.value;
        trace.type = other.type;
    }
    trace.values.merge(other.values);
    trace.counts += other.counts;
    trace.listed += other.listed;
    trace.provenLow = std::min(trace.provenLow, other.provenLow);
    trace.provenHigh = std::max(trace.provenHigh, other.provenHigh);
    trace.error = {std::max(trace.error.rounding, other.error.rounding),
                   std::max(trace.error.overflow, other.error.overflow)};
}

} // namespace

std::vector<TypeTrace> typeTracesOf(const Plan& plan, const Tally& tally) {
    std::map<ValueId, Terms> terms = termsOfAccumulators(plan);
    for (const Port& input : plan.program.inputs) {
        terms[input.value] = {1, std::numeric_limits<int>::max()};
    }
    std::vector<TypeTrace> types;
    std::map<TypeKey, std::size_t> positions;
    for (ValueId id = 0; id < sizeOf(plan.values); ++id) {
        const Value& value = plan.program.values[id];
        if (value.knob.empty() || !(value.constant || tally.values.contains(id))) {
            continue;
        }
        const Terms& summed = terms.try_emplace(id, Terms{1, plan.values[id].exactFraction}).first->second;
        TypeTrace trace = value.constant ? traceConstant(plan, id, tally.layers[value.layer].own)
                                         : traceValue(plan.values[id], tally.values.at(id), summed);
        trace.key = {value.layer, value.knob};
        trace.value = id;
        if (const auto [position, isNew] = positions.try_emplace(trace.key, types.size()); isNew) {
            types.push_back(std::move(trace));
        } else {
            merge(types[position->second], trace);
        }
    }
    return types;
}

} // namespace lutra
