#include "core/compile/lower/recurrent.hpp"

#include "core/base/utility.hpp"
#include "core/compile/lower/activations.hpp"
#include "core/compile/lower/movement.hpp"
#include "core/compile/lower/products.hpp"
#include "core/compile/lower/staircase.hpp"
#include "core/model/shape_inference.hpp"

#include <utility>

namespace lutra::lowering {
namespace {

using layers::Recurrent;

/// The quantised weights of one product, made once, outside the loop.
struct Matrix {
    ValueId weights = noValue;
    ValueId bias = noValue;
};

/// A state's type cannot follow from its values, since they follow from it.
Typing stateTyping(const LayerContext& context, const char* knob, const char* role) {
    // Products of quantised gates and states are exact in this.
    constexpr FixedType betweenQuantisers{28, 8};
    const Recurrent::Direction& direction = std::get<Recurrent>(context.layer().operation).directions.front();
    Typing typing = context.typing(knob, role);
    typing.keepsModes = true;
    if (typing.setting.origin == Origin::Default && (direction.stateQuantiser || direction.activation.quantiser)) {
        typing.setting.value = Automatic();
        return context.orDefault(typing, betweenQuantisers);
    }
    return context.orDefault(typing);
}

/// One direction of a recurrent layer. Its weights have knobs of their own; the other knobs are the layer's.
class Direction {
public:
    Direction(const LayerContext& context, const LayerContext& own, const Recurrent& layer,
              const Recurrent::Direction& direction, ValueId sequence)
        : context_(context), builder_(context.builder()), layer_(layer), direction_(direction),
          learned_(direction.learned.value_or(Recurrent::LearnedQuantisers())),
          sequence_(applyQuantiser(own.in("input"), learned_.input, sequence)),
          units_(direction.recurrentKernel.values.shape().front()), accumulator_(context.accumulator()),
          hidden_(stateTyping(context, knobs::result, "hidden state")),
          cell_(stateTyping(context, "state", "cell state")) {
        const int columns = gateCount(layer.cell) * units_;
        input_ = matrix(own, false, 0, columns);
        const bool resetsBefore = layer.cell == Recurrent::Cell::Gru && !layer.resetAfter;
        recurrent_ = matrix(own, true, 0, resetsBefore ? 2 * units_ : columns);
        if (resetsBefore) {
            candidate_ = matrix(own, true, 2 * units_, columns);
        }
    }

    /// `initial` has one value a state, or none.
    ProgramBuilder::LoopOutputs run(const std::vector<ValueId>& initial) {
        if (direction_.learned && (direction_.stateQuantiser || learned_.sum) && hidden_.open) {
            keepStateExact(initial);
        }
        ProgramBuilder::Loop loop{.sequence = sequence_,
                                  .stacks = layer_.returnsSequences,
                                  .readsBackwards = direction_.readsBackwards,
                                  .writesBackwards = direction_.writesBackwards};
        for (int i = 0; i < stateCount(layer_.cell); ++i) {
            const Typing& typing = i == 0 ? hidden_ : cell_;
            loop.states.push_back(
                {typing, {units_}, initial.empty() ? noValue : builder_.apply(Op::Cast, {initial[i]}, typing)});
        }
        return builder_.scan(loop, [this](ValueId x, const std::vector<ValueId>& states) { return step(x, states); });
    }

private:
    /// Quantisers bound what a step makes of any state, so a trial step shows the type that loses nothing.
    void keepStateExact(const std::vector<ValueId>& initial) {
        if (builder_.isExact()) {
            return;
        }
        constexpr FixedType anyState{32, 16};
        const Plan before = builder_.plan();
        const ValueId x = builder_.reshape(pick(builder_, sequence_, {{0}, {}}), {builder_.shapeOf(sequence_).back()});
        const Typing typing = std::exchange(hidden_, {});
        FixedType type =
            builder_.typeOf(step(x, {builder_.input({units_}, Typing::given("state", anyState), 0)}).front());
        builder_.plan() = before;
        for (const ValueId state : initial) {
            type = holdingBoth(type, builder_.typeOf(state));
        }
        hidden_ = {.role = typing.role, .knob = typing.knob, .chosen = type};
    }

    Matrix matrix(const LayerContext& own, bool recurrent, int first, int last) const {
        const int columns = gateCount(layer_.cell) * units_;
        const Weights kernel = rearranged(recurrent ? direction_.recurrentKernel : direction_.kernel,
                                          [&](const Tensor& values) { return values.sliced(1, first, last); });
        Matrix result{recurrent ? own.weights(kernel, "recurrent_weight", "recurrent weights")
                                : own.weights(kernel, knobs::weight, "weights")};
        if (const auto& bias = recurrent ? direction_.recurrentBias : direction_.bias) {
            const auto slice = [&](const Tensor& values) {
                return values.broadcastTo({columns}).sliced(0, first, last);
            };
            result.bias = biasFor(own, rearranged(*bias, slice), recurrent ? "recurrent_bias" : knobs::bias, sequence_,
                                  result.weights);
        }
        return result;
    }

    ValueId times(ValueId vector, const Matrix& matrix, const char* role) const {
        return builder_.contract({.input = vector, .weights = matrix.weights, .bias = matrix.bias}, accumulator_,
                                 within(role));
    }

    /// Values between the products and the states share an explicit accumulator's type, and are else exact.
    Typing within(const char* role) const {
        return accumulator_.isExplicit() ? accumulator_.as(role) : Typing{.role = role};
    }

    ValueId block(ValueId value, int first, int count = 1) const {
        return sliceLast(builder_, value, first * units_, count * units_);
    }
    ValueId product(ValueId a, ValueId b) const { return builder_.apply(Op::Multiply, {a, b}, {.role = "product"}); }

    ValueId activate(const Activation& activation, ValueId input, const char* part) const {
        if (!activation.quantiser) {
            // A piecewise linear function passes on every bit of its sum, and the next products would multiply them.
            constexpr int widestActivation = 40;
            Typing result = within(part);
            result.widthLimit = widestActivation;
            return applyFunctionFor(context_, activation, input, result,
                                    learned_.sum ? stateResolution() : std::nullopt);
        }
        return applyQuantiser(context_.in(part), activation.quantiser,
                              applyFunctionFor(context_, activation, input, {}, resolutionOf(activation.quantiser)));
    }

    /// What serves the next step and the layer's readers. Those that are no quantisers get as much as from a table.
    std::optional<Resolution> stateResolution() const {
        constexpr Resolution ofTables{14};
        return finerOf(resolutionOf(direction_.stateQuantiser),
                       context_.traits().resolutionAhead(context_.id()).value_or(ofTables));
    }

    ValueId gate(ValueId sums, int index) const {
        return activate(direction_.gateActivation, block(sums, index), "gate");
    }

    std::vector<ValueId> step(ValueId x, std::vector<ValueId> states) const {
        if (direction_.stateQuantiser) {
            for (ValueId& state : states) {
                state = applyQuantiser(context_.in("previous"), direction_.stateQuantiser, state);
            }
        }
        const ValueId p = times(x, input_, "input product");
        const ValueId q = times(states[0], recurrent_, "state product");
        if (layer_.cell == Recurrent::Cell::Gru) {
            return {gruStep(p, q, states[0])};
        }
        const ValueId sums = builder_.apply(Op::Add, {p, q}, within("gate input"));
        if (layer_.cell == Recurrent::Cell::Lstm) {
            return lstmStep(sums, states[1]);
        }
        const ValueId rounded = applyQuantiser(context_.in("candidate"), learned_.sum, sums);
        return {builder_.apply(Op::Cast, {activate(direction_.activation, rounded, "candidate")}, hidden_)};
    }

    std::vector<ValueId> lstmStep(ValueId sums, ValueId previousCell) const {
        const ValueId admit = gate(sums, 0);
        const ValueId keep = gate(sums, 1);
        const ValueId candidate = activate(direction_.activation, block(sums, 2), "candidate");
        const ValueId show = gate(sums, 3);
        const ValueId cell = builder_.apply(Op::Add, {product(candidate, admit), product(previousCell, keep)}, cell_);
        const ValueId shown = activate(direction_.outputActivation.value_or(direction_.activation), cell, "candidate");
        return {builder_.apply(Op::Multiply, {show, shown}, hidden_), cell};
    }

    ValueId gruStep(ValueId p, ValueId q, ValueId previous) const {
        const ValueId sums = builder_.apply(Op::Add, {block(p, 0, 2), block(q, 0, 2)}, within("gate input"));
        Activation ofBoth = direction_.gateActivation;
        ofBoth.quantiser = learned_.gates;
        const ValueId gates = learned_.gates ? activate(ofBoth, sums, "gate") : noValue;
        const ValueId keep = learned_.gates ? block(gates, 0) : gate(sums, 0);
        const ValueId reset = learned_.gates ? block(gates, 1) : gate(sums, 1);
        const auto rounded = [&](ValueId value) { return applyQuantiser(context_.in("reset"), learned_.reset, value); };
        const ValueId remembered =
            layer_.resetAfter ? builder_.apply(Op::Multiply, {reset, rounded(block(q, 2))}, within("reset product"))
                              : times(rounded(product(reset, previous)), candidate_, "state product");
        const ValueId input = builder_.apply(Op::Add, {block(p, 2), remembered}, within("candidate input"));
        const ValueId candidate = activate(direction_.activation, input, "candidate");
        const ValueId renew = builder_.apply(Op::Subtract, {context_.number(1), keep});
        return builder_.apply(Op::Add, {product(candidate, renew), product(previous, keep)}, hidden_);
    }

    const LayerContext& context_;
    ProgramBuilder& builder_;
    const Recurrent& layer_;
    const Recurrent::Direction& direction_;
    Recurrent::LearnedQuantisers learned_;
    ValueId sequence_;
    int units_;
    Typing accumulator_;
    Typing hidden_;
    Typing cell_;
    Matrix input_;
    Matrix recurrent_;
    /// The candidate's own product, in a GRU that resets before it.
    Matrix candidate_;
};

std::vector<ValueId> mergeDirections(const LayerContext& context, Recurrent::MergeMode mode,
                                     const std::vector<ValueId>& halves) {
    using enum Recurrent::MergeMode;
    ProgramBuilder& builder = context.builder();
    if (halves.size() == 1 || mode == None) {
        return halves;
    }
    if (mode == Concatenate) {
        const int axis = sizeOf(builder.shapeOf(halves[0])) - 1;
        const FixedType first = builder.typeOf(halves[0]);
        const FixedType second = builder.typeOf(halves[1]);
        return {builder.concat(halves, axis,
                               Typing::given("result", first == second ? first : holdingBoth(first, second)))};
    }
    const Typing result = context.in("merged").result();
    if (mode == Average) {
        return {builder.apply(Op::Multiply, {builder.apply(Op::Add, halves), context.number(0.5)}, result)};
    }
    return {builder.apply(mode == Sum ? Op::Add : Op::Multiply, halves, result)};
}

} // namespace

std::vector<View> lowerRecurrent(const LayerContext& context, const Recurrent& recurrent,
                                 const std::vector<View>& inputs) {
    ProgramBuilder& builder = context.builder();
    const ValueId sequence = context.castIfSet("input", inputs[0]).stored(builder);
    const int states = stateCount(recurrent.cell);
    std::vector<ValueId> halves;
    std::vector<ValueId> finals;
    for (int i = 0; i < sizeOf(recurrent.directions); ++i) {
        std::vector<ValueId> initial;
        for (int operand = 1 + i * states; operand < std::min(sizeOf(inputs), 1 + (i + 1) * states); ++operand) {
            const auto& constant = context.layer().operands[operand].constant;
            initial.push_back(constant ? context.weights(*constant, "constant", "initial state")
                                       : inputs[operand].stored(builder));
        }
        const LayerContext own =
            recurrent.directions.size() == 1 ? context : context.in(i == 0 ? "forward" : "backward");
        const auto outputs = Direction(context, own, recurrent, recurrent.directions[i], sequence).run(initial);
        halves.push_back(recurrent.returnsSequences ? outputs.stacked : outputs.last.front());
        finals.insert(finals.end(), outputs.last.begin(), outputs.last.end());
    }
    std::vector<ValueId> values = mergeDirections(context, recurrent.mergeMode, halves);
    if (recurrent.returnsState) {
        values.insert(values.end(), finals.begin(), finals.end());
    }
    std::vector<View> views;
    for (const ValueId value : values) {
        views.emplace_back(builder, value);
    }
    return views;
}

} // namespace lutra::lowering
