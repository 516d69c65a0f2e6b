#include "core/explore/compress/training/biases.hpp"

#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace lutra::training {
namespace {

using Kind = ScalarOp::Kind;

/// For each operation, the step of the finest grid that it reaches, as seen from the operation.
std::vector<float> resolutionsOf(const ScalarGraph& graph, std::span<const float> values) {
    // What is asked of a value that reaches a table, a product or an output with no grid in between.
    constexpr float fine = 0x1p-8F;
    std::vector<float> resolutions(graph.ops.size(), FLT_MAX);
    for (const int output : graph.outputs) {
        resolutions[output] = fine * fine;
    }
    for (int index = graph.firstOfLoss - 1; index > oneOp; --index) {
        const ScalarOp& op = graph.ops[index];
        const float own = op.kind == Kind::Quantise
                              ? values[graph.grids[op.detail].step]
                              : (op.kind == Kind::Sum || op.kind == Kind::Select ? resolutions[index] : fine);
        for (const ScalarTerm& term : graph.termsOf(op)) {
            resolutions[term.op] = std::min(resolutions[term.op], own / std::abs(values[term.parameter]));
        }
    }
    return resolutions;
}

/// The step of the grid on which a sum's products lie; 0 if that is not known.
float productStepOf(const ScalarGraph& graph, const ScalarOp& sum, std::span<const float> values) {
    float finest = FLT_MAX;
    for (const ScalarTerm& term : graph.termsOf(sum)) {
        if (const ScalarOp& source = graph.ops[term.op]; term.op != oneOp) {
            const float step = source.kind == Kind::Quantise ? values[graph.grids[source.detail].step] : 0;
            finest = std::min(finest, std::ldexp(step, -exactFraction(values[term.parameter])));
        }
    }
    return finest;
}

} // namespace

float withinLockedType(const ScalarGraph& graph, int parameter, float value) {
    const int locked = graph.parameters[parameter].lockedType;
    if (locked < 0) {
        return value;
    }
    FixedType type = graph.lockedTypes[locked];
    type.rounding = Rounding::Rnd;
    type.overflow = type.overflow == Overflow::SatSym ? Overflow::SatSym : Overflow::Sat;
    return static_cast<float>(toReal(castReal(value, type), type.fraction()));
}

void roundBiases(const ScalarGraph& graph, std::vector<float>& values) {
    const std::vector<float> resolutions = resolutionsOf(graph, values);
    std::vector<float> resolutionOf(values.size(), FLT_MAX);
    std::vector<float> exactStepOf(values.size(), FLT_MAX);
    for (int index = 0; index < graph.firstOfLoss; ++index) {
        for (const ScalarTerm& term : graph.termsOf(graph.ops[index])) {
            if (const int bias = term.parameter; graph.roleOf(bias) == ParameterRole::Bias) {
                resolutionOf[bias] = std::min(resolutionOf[bias], resolutions[index]);
                exactStepOf[bias] = std::min(exactStepOf[bias], productStepOf(graph, graph.ops[index], values));
            }
        }
    }
    for (int bias = 0; bias < sizeOf(values); ++bias) {
        if (resolutionOf[bias] < FLT_MAX) {
            // Bits below both the products' step and the grid's change nothing when the sum is rounded down.
            const float resolution = std::ldexp(1.0F, std::ilogb(resolutionOf[bias]));
            const float exact = std::min(exactStepOf[bias], resolution);
            const float step = std::max(exact, resolution / 4);
            values[bias] = withinLockedType(graph, bias, std::floor((values[bias] + (step - exact) / 2) / step) * step);
        }
    }
}

} // namespace lutra::training
