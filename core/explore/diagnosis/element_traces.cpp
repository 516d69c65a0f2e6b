#include "core/explore/diagnosis/element_traces.hpp"

#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

const ElementTypes* listSetFor(const Plan& plan, ValueId value) {
    const EffectiveSetting* setting = plan.settingOf(value);
    return setting != nullptr && setting->origin != Origin::Trained ? std::get_if<ElementTypes>(&setting->value)
                                                                    : nullptr;
}

/// `stored` has the type of element i of a value of `size` elements at i modulo their number.
ElementTraces emptyTraces(const ElementTypes& list, const ElementTypes& stored, int size) {
    ElementTraces traces{.followList = size % list.size() == 0};
    for (int i = 0; i < size && traces.followList; ++i) {
        traces.followList = list[i % list.size()] == stored[i % stored.size()];
    }
    for (const FixedType& type : (traces.followList ? list : stored).types()) {
        traces.elements.push_back({type});
    }
    return traces;
}

} // namespace

void ElementTrace::add(double exact, double cast) {
    low = std::min(low, exact);
    high = std::max(high, exact);
    const double square = (cast - exact) * (cast - exact);
    if (type == noBits) {
        pruning += square;
    } else if (const Wide code = roundReal(exact, type.fraction(), type.rounding);
               type.codes().contains({code, code})) {
        rounding += square;
    } else {
        overflow += square;
        ++overflowed;
    }
}

ElementTrace& ElementTrace::operator+=(const ElementTrace& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    overflowed += other.overflowed;
    rounding += other.rounding;
    overflow += other.overflow;
    pruning += other.pruning;
    return *this;
}

void ElementTraces::add(const BlockValues& exact, const BlockValues& cast) {
    for (int row = 0; row < exact.rows; ++row) {
        ElementTrace& element = elements[row % elements.size()];
        for (int sample = 0; sample < exact.samples; ++sample) {
            element.add(exact.at(row, sample), cast.at(row, sample));
        }
    }
}

ElementTraces& ElementTraces::operator+=(const ElementTraces& other) {
    if (elements.empty()) {
        return *this = other;
    }
    for (std::size_t i = 0; i < std::min(elements.size(), other.elements.size()); ++i) {
        elements[i] += other.elements[i];
    }
    return *this;
}

ElementTraces elementTracesFor(const Plan& plan, const Node& node) {
    const ElementTypes* stored = elementTypesOf(node);
    const ElementTypes* list = stored != nullptr ? listSetFor(plan, node.output) : nullptr;
    return list != nullptr ? emptyTraces(*list, *stored, plan.program.sizeOf(node.output)) : ElementTraces();
}

ElementTraces traceListedConstant(const Plan& plan, ValueId constant) {
    const ElementTypes* list = listSetFor(plan, constant);
    if (list == nullptr) {
        return {};
    }
    const Tensor& values = *plan.program.values[constant].constant;
    ElementTraces traces = emptyTraces(*list, list->spreadOver(values.shape(), values.rank() - 1), values.size());
    for (int i = 0; i < values.size(); ++i) {
        traces.elements[i % traces.elements.size()].add(
            values[i], toReal(plan.codesOf(constant)[i], plan.typeOf(constant).fraction()));
    }
    return traces;
}

} // namespace lutra
