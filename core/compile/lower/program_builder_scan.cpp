#include "core/base/utility.hpp"
#include "core/compile/lower/program_builder.hpp"

#include <algorithm>

namespace lutra::lowering {

using primitives::Scan;

Scan ProgramBuilder::buildBody(const Loop& loop, const LoopBody& body, const std::vector<Bounds>& stateBounds) {
    const Shape sequenceShape = shapeOf(loop.sequence);
    Scan scan{
        .sequence = loop.sequence, .readsBackwards = loop.readsBackwards, .writesBackwards = loop.writesBackwards};
    scan.step =
        newCopy({sequenceShape.begin() + 1, sequenceShape.end()}, loop.sequence, hashOf("step", {loop.sequence}));
    std::vector<ValueId> current;
    for (int i = 0; i < sizeOf(loop.states); ++i) {
        const LoopState& state = loop.states[i];
        current.push_back(newResult(state.shape, Typing::given(state.typing.role, *state.typing.type()), stateBounds[i],
                                    hashOf("state", {state.initial}).add(i)));
    }
    std::swap(scan.body, plan_.program.nodes);
    const std::vector<ValueId> next = body(scan.step, current);
    std::swap(scan.body, plan_.program.nodes);
    for (int i = 0; i < sizeOf(loop.states); ++i) {
        scan.states.push_back({.initial = loop.states[i].initial, .current = current[i], .next = next[i]});
    }
    scan.emitted = loop.stacks ? next[0] : noValue;
    return scan;
}

// A state can hold any code of its type, but a first pass often proves that the body gives far fewer: an LSTM's
// output lies within 1. Starting again from those bounds narrows every automatic accumulator in the body.
Scan ProgramBuilder::buildBoundBody(const Loop& loop, const LoopBody& body) {
    const std::size_t valueCount = plan_.program.values.size();
    // A body adds to the settings of its own layer, and changes no others.
    const auto ofLayer = std::ranges::lower_bound(plan_.settings, layer_, {}, &EffectiveSetting::layer);
    const auto earlier = static_cast<std::size_t>(ofLayer - plan_.settings.begin());
    const std::vector<EffectiveSetting> settings(ofLayer, plan_.settings.end());
    const auto rebuild = [&](const std::vector<Bounds>& bounds) {
        plan_.program.values.resize(valueCount);
        plan_.values.resize(std::min(plan_.values.size(), valueCount));
        plan_.settings.resize(earlier);
        plan_.settings.insert(plan_.settings.end(), settings.begin(), settings.end());
        return buildBody(loop, body, bounds);
    };
    const auto reachedBy = [&](const Scan& scan) {
        std::vector<Bounds> reached;
        for (const Scan::State& state : scan.states) {
            const Bounds next = boundsOf(state.next);
            reached.push_back(
                unionOf(next, state.initial == noValue ? Bounds{{}, next.fraction} : boundsOf(state.initial)));
        }
        return reached;
    };

    std::vector<Bounds> anyCode;
    for (const LoopState& state : loop.states) {
        anyCode.push_back({state.typing.type()->codes(), state.typing.type()->fraction()});
    }
    if (isExact()) {
        return rebuild(anyCode);
    }
    const std::vector<Bounds> assumed = reachedBy(rebuild(anyCode));
    Scan scan = rebuild(assumed);
    const std::vector<Bounds> reached = reachedBy(scan);
    const bool holds =
        std::equal(assumed.begin(), assumed.end(), reached.begin(),
                   [](const Bounds& outer, const Bounds& inner) { return outer.codes.contains(inner.codes); });
    return holds ? scan : rebuild(anyCode);
}

ProgramBuilder::LoopOutputs ProgramBuilder::scan(const Loop& loop, const LoopBody& body) {
    Scan scan = buildBoundBody(loop, body);

    // Through the states, every value of the body depends on all the others.
    Hasher whole = hashOf("scan", {scan.step}).add(loop.readsBackwards ? 1 : 0).add(loop.writesBackwards ? 1 : 0);
    for (const Scan::State& state : scan.states) {
        whole.add(hashOf("next", {state.current, state.next}).value());
    }
    for (ValueId value = scan.step; value < sizeOf(plan_.values); ++value) {
        plan_.values[value].hash = Hasher(whole).add(plan_.values[value].hash).value();
    }

    LoopOutputs outputs;
    for (Scan::State& state : scan.states) {
        state.last = newCopy(shapeOf(state.next), state.next, hashOf("last", {state.next}));
        outputs.last.push_back(state.last);
    }
    if (loop.stacks) {
        Shape shape = shapeOf(scan.emitted);
        shape.insert(shape.begin(), shapeOf(loop.sequence).front());
        outputs.stacked = newCopy(shape, scan.emitted, hashOf("stacked", {scan.emitted}));
    }
    append(std::move(scan), outputs.stacked);
    return outputs;
}

} // namespace lutra::lowering
