#pragma once

#include "core/compile/lower/typing.hpp"
#include "core/compile/program/bounds.hpp"

#include <functional>

namespace lutra::lowering {

using Op = primitives::Elementwise::Op;

/// Appends primitives to a Program. For a Plan it binds each as it comes, so that a lowering can ask for the types
/// and ranges of its operands; for the exact Program it ignores all types.
class ProgramBuilder {
public:
    enum class Mode { Exact, Fixed };
    /// hls4ml casts weights through decimal text, and other constants directly.
    enum class ConstantCast { Direct, AsWeights };

    struct LoopState {
        /// Has a type; the body gives the next state the same one.
        Typing typing;
        Shape shape;
        ValueId initial = noValue;
    };
    struct Loop {
        ValueId sequence = noValue;
        std::vector<LoopState> states;
        /// Whether the first state of every step is kept.
        bool stacks = false;
        bool readsBackwards = false;
        bool writesBackwards = false;
    };
    struct LoopOutputs {
        ValueId stacked = noValue;
        std::vector<ValueId> last;
    };
    /// From a step's input and the states to the next states. It may be called more than once.
    using LoopBody = std::function<std::vector<ValueId>(ValueId, const std::vector<ValueId>&)>;

    explicit ProgramBuilder(Mode mode) : mode_(mode) {}

    bool isExact() const { return mode_ == Mode::Exact; }
    Plan& plan() { return plan_; }
    void beginLayer(int layer) { layer_ = layer; }
    /// Lists a knob of the current layer. Of several types behind one knob, the widest is listed.
    void record(EffectiveSetting setting);

    Shape shapeOf(ValueId value) const { return plan_.program.shapeOf(value); }
    /// In the exact Program, any type.
    FixedType typeOf(ValueId value) const { return isExact() ? FixedType() : plan_.typeOf(value); }
    Bounds boundsOf(ValueId value) const { return isExact() ? Bounds() : lowering::boundsOf(plan_.values[value]); }

    /// `typing` has a type. `identity` tells this input and its layout from others.
    ValueId input(const Shape& shape, const Typing& typing, Hash identity);
    /// `typing` has a type.
    ValueId constant(const Tensor& values, const Typing& typing, ConstantCast cast = ConstantCast::Direct);
    ValueId apply(Op op, std::vector<ValueId> operands, const Typing& typing = {});
    /// `typing` has a type, which is the grid.
    ValueId quantise(ValueId input, const Typing& typing);
    /// Casts each element to its own type, in float too if the typing is a trained one. `types` are those of the
    /// typing, spread over the input's shape.
    ValueId castEach(ValueId input, const ElementTypes& types, const Typing& typing);
    ValueId contract(primitives::Contract contract, const Typing& accumulator, const Typing& result);
    ValueId matMul(primitives::MatMul product, const Typing& accumulator, const Typing& result);
    ValueId reduce(primitives::Reduce reduce, const Typing& accumulator, const Typing& result);
    ValueId table(const primitives::Table& table, const Typing& result);
    ValueId move(primitives::Move move, const Shape& shape);
    /// The value itself if it has that shape.
    ValueId reshape(ValueId input, const Shape& shape);
    ValueId concat(std::vector<ValueId> operands, int axis, const Typing& result);
    ValueId gather(ValueId input, ValueId rows, const Typing& result);
    LoopOutputs scan(const Loop& loop, const LoopBody& body);

private:
    ValueId newValue(const Shape& shape, const Typing& typing);
    /// A value that holds the cast of an exact result; `origin` covers all that decides that result.
    ValueId newResult(const Shape& shape, const Typing& typing, const Bounds& exact, Hasher origin);
    void bind(ValueId value, BoundValue bound, const Typing& typing, Hasher origin);
    /// Appends a primitive whose output is a newResult. With types for each element, that is exact and a cast follows.
    ValueId emit(Primitive primitive, const Shape& shape, const Typing& typing, const Bounds& exact, Hasher origin);
    ValueId castEachUnlessWaiting(ValueId input, const Typing& typing);
    ValueId newCopy(const Shape& shape, ValueId source, Hasher origin);
    ValueId newAccumulator(const Shape& shape, const Typing& typing, ValueId bias, int productFraction,
                           const std::function<Bounds(int)>& productsAt, Hasher origin);
    ValueId append(Primitive primitive, ValueId output);
    Hasher hashOf(std::string_view operation, const std::vector<ValueId>& operands) const;
    primitives::Scan buildBody(const Loop& loop, const LoopBody& body, const std::vector<Bounds>& stateBounds);
    primitives::Scan buildBoundBody(const Loop& loop, const LoopBody& body);

    Mode mode_;
    int layer_ = 0;
    Plan plan_;
};

} // namespace lutra::lowering
