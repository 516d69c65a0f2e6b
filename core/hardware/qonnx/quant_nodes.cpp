#include "core/hardware/qonnx/quant_nodes.hpp"

#include "core/base/error.hpp"
#include "core/base/utility.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace lutra::qonnx {
namespace {

/// y = (clamp(round(x / scale + zeroPoint)) - zeroPoint) * scale
struct QuantGrid {
    Tensor scale;
    Tensor zeroPoint;
    int bits = 1;
    bool isSigned = false;
    bool isNarrow = false;
    std::string rounding = "FLOOR";
};

GraphWire quant(GraphDraft& graph, const GraphWire& wire, const QuantGrid& grid) {
    return graph.node(
        "Quant",
        {wire, graph.constant(grid.scale), graph.constant(grid.zeroPoint), graph.constant(Tensor::scalar(grid.bits))},
        wire.shape,
        {{"signed", grid.isSigned ? 1 : 0}, {"narrow", grid.isNarrow ? 1 : 0}, {"rounding_mode", grid.rounding}});
}

/// A tie that goes up or down is a floor or a ceiling after half a step.
std::string modeOf(Rounding rounding) {
    constexpr std::array modes{"FLOOR", "DOWN", "FLOOR", "CEIL", "HALF_DOWN", "HALF_UP", "ROUND"};
    static_assert(modes.size() == allRoundings.size());
    return modes.at(static_cast<std::size_t>(rounding));
}

class ElementCast {
public:
    ElementCast(GraphDraft& graph, GraphWire wire, std::span<const FixedType> types)
        : graph_(graph), wire_(std::move(wire)), types_(types),
          widest_(std::ranges::max(types, {}, &FixedType::width)) {
        for (const FixedType& type : types) {
            if (type.width > 0 && (type.rounding != widest_.rounding || wraps(type) != wraps(widest_))) {
                fail("QONNX cannot give the elements of one value different rounding or overflow modes");
            }
            if (type.overflow == Overflow::SatZero) {
                fail("QONNX has no overflow mode SAT_ZERO; use SAT");
            }
        }
    }

    GraphWire apply(double low, double high) {
        addHalfSteps();
        const bool overflows = std::ranges::any_of(types_, [&](const FixedType& type) {
            return type.width > 0 && (low < type.lowest() || high > type.highest());
        });
        // One signed bit would mean -1 or 1.
        const bool isPlain =
            std::ranges::count(types_, widest_) == sizeOf(types_) && widest_.width > (widest_.isSigned ? 1 : 0);
        if (isPlain && !(wraps(widest_) && overflows)) {
            return quant(graph_, wire_,
                         {.scale = steps(),
                          .bits = widest_.width,
                          .isSigned = widest_.isSigned,
                          .isNarrow = widest_.isSigned && widest_.overflow == Overflow::SatSym,
                          .rounding = modeOf(widest_.rounding)});
        }
        const double reach = std::max(std::abs(low), std::abs(high));
        // A zero point would change what the other modes take for even, or for toward zero.
        if (modeOf(widest_.rounding) != "FLOOR") {
            wire_ = rounded(wire_, steps(), reach, modeOf(widest_.rounding));
        }
        if (wraps(widest_) && overflows) {
            wrap(reach);
        }
        return clamped(low);
    }

private:
    static bool wraps(const FixedType& type) { return type.overflow == Overflow::Wrap; }

    /// A scalar if all elements agree.
    Tensor each(const std::function<double(const FixedType&)>& valueOf) const {
        const Shape shape = trailingShape(wire_.shape, sizeOf(types_));
        std::vector<double> values(elementCount(shape));
        for (std::size_t i = 0; i < values.size(); ++i) {
            values[i] = valueOf(types_[i % types_.size()]);
        }
        return std::ranges::count(values, values[0]) == sizeOf(values) ? Tensor::scalar(values[0])
                                                                       : Tensor(shape, values);
    }

    Tensor steps() const {
        return each([&](const FixedType& type) { return (type.width > 0 ? type : widest_).step(); });
    }

    void addHalfSteps() {
        if (widest_.rounding == Rounding::Rnd || widest_.rounding == Rounding::RndMinInf) {
            const double half = widest_.rounding == Rounding::Rnd ? 0.5 : -0.5;
            const Tensor halves = each([&](const FixedType& type) { return type.width > 0 ? half * type.step() : 0; });
            wire_ = graph_.combined("Add", {wire_, graph_.constant(halves)});
        }
    }

    /// With bits enough that nothing up to `reach` is clamped.
    GraphWire rounded(const GraphWire& wire, const Tensor& scale, double reach, const std::string& mode) {
        const int bits = std::ilogb(reach / std::ranges::min(scale.values()) + 2) + 3;
        return quant(graph_, wire, {.scale = scale, .bits = bits, .isSigned = true, .rounding = mode});
    }

    void wrap(double reach) {
        const Tensor spans = each([](const FixedType& type) { return std::ldexp(1.0, type.integer); });
        const Tensor lowest = each([](const FixedType& type) { return type.lowest(); });
        const GraphWire above = graph_.combined("Sub", {wire_, graph_.constant(lowest)});
        wire_ =
            graph_.combined("Sub", {wire_, rounded(above, spans, reach + std::ranges::max(spans.values()), "FLOOR")});
    }

    /// A Quant has one width, but a zero point for each element. The first node puts the top of that width at each
    /// element's highest code, and the second, where values can lie below a narrower type, the bottom at its lowest.
    GraphWire clamped(double low) {
        const int bits = std::max(widest_.width, 1);
        const double top = std::ldexp(1.0, bits) - 1;
        const auto above = [&](const FixedType& type) { return top - toReal(type.maxCode(), 0); };
        const auto below = [](const FixedType& type) { return toReal(-type.minCode(), 0); };
        const bool needsBottom = std::ranges::any_of(
            types_, [&](const FixedType& type) { return above(type) != below(type) && low < type.lowest(); });
        wire_ = quant(graph_, wire_, {.scale = steps(), .zeroPoint = each(above), .bits = bits});
        return needsBottom ? quant(graph_, wire_, {.scale = steps(), .zeroPoint = each(below), .bits = bits}) : wire_;
    }

    GraphDraft& graph_;
    GraphWire wire_;
    std::span<const FixedType> types_;
    FixedType widest_;
};

} // namespace

Shape trailingShape(const Shape& shape, int count) {
    Shape trailing;
    for (auto extent = shape.rbegin(); extent != shape.rend() && elementCount(trailing) % count != 0; ++extent) {
        trailing.insert(trailing.begin(), *extent);
    }
    return trailing;
}

GraphWire declared(GraphDraft& graph, const GraphWire& wire, const FixedType& type) {
    return quant(graph, wire,
                 {.scale = Tensor::scalar(type.step()),
                  .bits = std::max(type.width, type.isSigned ? 2 : 1),
                  .isSigned = type.isSigned});
}

GraphWire castTo(GraphDraft& graph, GraphWire wire, std::span<const FixedType> types, double low, double high) {
    return ElementCast(graph, std::move(wire), types).apply(low, high);
}

} // namespace lutra::qonnx
