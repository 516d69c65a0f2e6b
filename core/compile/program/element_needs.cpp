#include "core/base/one_of.hpp"
#include "core/base/utility.hpp"
#include "core/compile/program/element_bounds.hpp"
#include "core/compile/program/element_reads.hpp"
#include "core/compile/program/node_queries.hpp"

#include <algorithm>
#include <ranges>

namespace lutra {

using namespace primitives;

/// Marks what live elements read as needed, from the outputs back.
class ElementBounds::NeedMarker {
public:
    NeedMarker(ElementBounds& bounds, const Program& program) : all_(bounds), program_(program) {}

    void needAll(ValueId value) {
        for (int element = 0; element < sizeOf(all_.bounds_[value]); ++element) {
            need({value, element});
        }
    }

    void mark(std::span<const Node> nodes) {
        for (const Node& node : std::views::reverse(nodes)) {
            std::visit(
                Overloaded{[&](const Scan& scan) { markScan(scan, node.output); },
                           [&](const OneOf<Elementwise, Contract, MatMul, Reduce, Table, Move, Concat, Gather> auto&) {
                               markReads(node);
                           }},
                node.primitive);
        }
    }

private:
    void need(const ElementPlace& place) {
        std::vector<ElementBound>& bounds = all_.bounds_[place.value];
        bool& isNeeded = bounds[place.element % bounds.size()].isNeeded;
        marks_ += isNeeded ? 0 : 1;
        isNeeded = true;
    }

    void markReads(const Node& node) {
        const Detail detail = detailOf(program_, node);
        const ValueId accumulator = accumulatorOf(node);
        if (detail == Detail::Whole) {
            if (std::ranges::any_of(all_.bounds_[node.output], &ElementBound::isLive)) {
                std::ranges::for_each(inputsOf(node), [&](ValueId input) { needAll(input); });
                if (accumulator != noValue) {
                    needAll(accumulator);
                }
            }
            return;
        }
        const bool multiplies = factorsOf(program_, node).has_value();
        const std::vector<ElementBound> outputs =
            all_.joinedEvery(node.output, detail == Detail::Channels ? program_.shapeOf(node.output).back()
                                                                     : program_.sizeOf(node.output));
        ElementReads reads(program_, node, detail == Detail::Channels);
        for (int element = 0; element < sizeOf(outputs); ++element) {
            if (outputs[element].isLive()) {
                needOperands(reads.of(element), multiplies);
                if (accumulator != noValue) {
                    need({accumulator, element});
                }
            }
        }
    }

    void needOperands(std::span<const ElementPlace> places, bool areFactors) {
        const auto isZero = [&](const ElementPlace& place) {
            return all_.at(place.value, place.element).range == CodeRange();
        };
        for (std::size_t i = 0; i < places.size(); ++i) {
            if (!areFactors || !isZero(places[i ^ 1])) {
                need(places[i]);
            }
        }
    }

    /// For two values of which one is copied into the other, perhaps once a step.
    void needSourceOf(ValueId copy, ValueId source) {
        if (copy == noValue || source == noValue) {
            return;
        }
        const int size = program_.sizeOf(copy);
        for (int i = 0, count = std::max(size, program_.sizeOf(source)); i < count; ++i) {
            if (all_.at(copy, i % size).isLive()) {
                need({source, i});
            }
        }
    }

    void markScan(const Scan& scan, ValueId stacked) {
        needSourceOf(stacked, scan.emitted);
        for (const Scan::State& state : scan.states) {
            needSourceOf(state.last, state.next);
        }
        for (std::int64_t before = -1; before != marks_;) {
            mark(scan.body);
            before = marks_;
            for (const Scan::State& state : scan.states) {
                needSourceOf(state.current, state.next);
            }
        }
        for (const Scan::State& state : scan.states) {
            needSourceOf(state.current, state.initial);
        }
        needSourceOf(scan.step, scan.sequence);
    }

    ElementBounds& all_;
    const Program& program_;
    std::int64_t marks_ = 0;
};

void ElementBounds::markNeeds(const Plan& plan) {
    for (std::vector<ElementBound>& bounds : bounds_) {
        for (ElementBound& bound : bounds) {
            bound.isNeeded = false;
        }
    }
    NeedMarker marker(*this, plan.program);
    for (const Port& output : plan.program.outputs) {
        marker.needAll(output.value);
    }
    marker.mark(plan.program.nodes);
}

} // namespace lutra
