// Operators that compare, choose and round. Truth values are the numbers 0 and 1.

#include "core/read/half_precision.hpp"
#include "core/read/keras/layers/layer_call.hpp"

#include <utility>

namespace lutra::keras {
namespace {

Activation byComparison(double pivot, bool below, bool at, bool above) {
    return {.name = "comparison", .quantiser = StepQuantiser::around(pivot, below ? 1 : 0, at ? 1 : 0, above ? 1 : 0)};
}

template <bool less, bool equal, bool greater>
Operands compare(LayerCall& call) {
    const Operands operands = call.operands({"inputs", "y"});
    if (const std::optional<Weights>& pivot = operands[1].constant; pivot && pivot->values.size() == 1) {
        return call.add(layers::Identity{}, byComparison(pivot->values[0], less, equal, greater), {operands[0]});
    }
    return call.add(layers::Merge{layers::Merge::Kind::Subtract}, byComparison(0, less, equal, greater), operands);
}

Operands isNonZero(LayerCall& call) {
    return call.add(layers::Identity{}, byComparison(0, true, false, true));
}

Operands logicalNot(LayerCall& call) {
    return call.add(layers::Identity{}, byComparison(0, false, true, false));
}

/// Holds where so many of its two operands do. Any number other than 0 is true.
template <bool none, bool one, bool both>
Operands connective(LayerCall& call) {
    Operands truths = call.operands({"inputs", "y"});
    const char* step = "left";
    for (Operand& truth : truths) {
        if (truth.constant) {
            fail("its operands must both be tensors");
        }
        truth =
            call.addStep(std::exchange(step, "right"), layers::Identity{}, {truth}, byComparison(0, true, false, true));
    }
    return call.add(layers::Merge{layers::Merge::Kind::Add}, byComparison(1, none, one, both), truths);
}

Operands where(LayerCall& call) {
    return call.add(layers::Merge{layers::Merge::Kind::Select}, {}, call.operands({"inputs", "x", "y"}));
}

Operands sign(LayerCall& call) {
    return call.add(layers::Identity{}, {.name = "sign", .quantiser = StepQuantiser::around(0, -1, 0, 1)});
}

template <Rounding rounding>
Operands toWhole(LayerCall& call) {
    constexpr int wholeBits = 32;
    return call.add(
        layers::Identity{},
        {.name = "round", .quantiser = GridQuantiser{{wholeBits, wholeBits, true, rounding, Overflow::Sat}}});
}

Operands castOperator(LayerCall& call) {
    const std::string type = call.argument(1, "dtype").value.orElse(call.option("dtype")).text();
    if (type == "bool") {
        return isNonZero(call);
    }
    if (type.starts_with("int") || type.starts_with("uint")) {
        return toWhole<Rounding::TrnZero>(call);
    }
    if (type.ends_with("float16")) {
        call.notice(halfPrecisionNotice);
    } else if (type != "float32" && type != "float64") {
        fail("a cast to {} is not supported", type);
    }
    return call.add(layers::Identity{});
}

template <int number>
Operands filledLike(LayerCall& call) {
    return call.add(layers::Identity{}, {.function = Function::Clamp, .name = "constant", .offset = number});
}

} // namespace

LayerKinds logicKinds() {
    constexpr std::string_view plain = "function";
    constexpr std::string_view binary = "y function";
    return {
        {"Greater tf.math.greater", compare<false, false, true>, binary},
        {"GreaterEqual tf.math.greater_equal", compare<false, true, true>, binary},
        {"Less tf.math.less", compare<true, false, false>, binary},
        {"LessEqual tf.math.less_equal", compare<true, true, false>, binary},
        {"Equal tf.math.equal", compare<false, true, false>, binary},
        {"NotEqual tf.math.not_equal", compare<true, false, true>, binary},
        {"LogicalAnd tf.math.logical_and", connective<false, false, true>, binary},
        {"LogicalOr tf.math.logical_or", connective<false, true, true>, binary},
        {"LogicalXor tf.math.logical_xor", connective<false, true, false>, binary},
        {"LogicalNot tf.math.logical_not", logicalNot, plain},
        {"Where tf.where", where, "x y function"},
        {"Sign tf.math.sign", sign, plain},
        {"Floor tf.math.floor", toWhole<Rounding::Trn>, plain},
        {"Round tf.math.round", toWhole<Rounding::RndConv>, plain},
        {"Cast tf.cast", castOperator, "dtype function"},
        {"ZerosLike tf.zeros_like", filledLike<0>, "dtype function"},
        {"OnesLike tf.ones_like", filledLike<1>, "dtype function"},
    };
}

} // namespace lutra::keras
