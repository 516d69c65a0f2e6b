#include "core/model/einsum.hpp"

#include "core/base/utility.hpp"
#include "core/compile/lower/normalisation.hpp"
#include "core/compile/lower/products.hpp"
#include "core/compile/lower/reductions.hpp"

namespace lutra::lowering {
namespace {

/// The letters of `letters` that are, or are not, in `others`.
std::string select(std::string_view letters, std::string_view others, bool inside = true) {
    std::string selected;
    for (const char letter : letters) {
        if ((others.find(letter) != std::string_view::npos) == inside) {
            selected += letter;
        }
    }
    return selected;
}

std::vector<int> axesOf(std::string_view wanted, std::string_view letters) {
    std::vector<int> axes;
    for (const char letter : wanted) {
        axes.push_back(static_cast<int>(letters.find(letter)));
    }
    return axes;
}

/// One operand of an equation.
struct Factor {
    std::string letters;
    View view;
    std::optional<Weights> constant;
};

class Einsum {
public:
    Einsum(const LayerContext& context, const layers::Einsum& einsum, const std::vector<View>& inputs)
        : context_(context), builder_(context.builder()), einsum_(einsum),
          equation_(einsum.equation, context.model().shapeOf(context.layer().operands[0]),
                    context.model().shapeOf(context.layer().operands[1])),
          left_{equation_.left, inputs[0], context.layer().operands[0].constant},
          right_{equation_.right, inputs[1], context.layer().operands[1].constant} {
        if (left_.constant) {
            std::swap(left_, right_);
        }
        const std::string shared = select(left_.letters, right_.letters);
        batch_ = select(shared, equation_.output);
        depth_ = select(shared, equation_.output, false);
        rows_ = select(select(left_.letters, shared, false), equation_.output);
        columns_ = select(select(right_.letters, shared, false), equation_.output);
    }

    View lower() {
        prepare(left_);
        prepare(right_);
        const std::string letters = batch_ + rows_ + columns_;
        const ValueId product = right_.constant && batch_.empty() ? asDense(letters) : asMatMul(letters);
        return View(builder_, product)
            .reshaped(equation_.shapeOf(letters))
            .transposed(builder_, axesOf(equation_.output, letters));
    }

private:
    int sizeOfAxes(std::string_view letters) const { return elementCount(equation_.shapeOf(letters)); }

    /// Sums over the letters that only this operand has, and normalises it.
    void prepare(Factor& factor) const {
        const std::string lone = select(factor.letters, batch_ + depth_ + rows_ + columns_, false);
        if (lone.empty() && !einsum_.normalise) {
            return;
        }
        ValueId value = factor.constant ? context_.weights(*factor.constant, knobs::weight, "weights")
                                        : factor.view.stored(builder_);
        if (!lone.empty()) {
            value = reduceAxes(builder_, ReduceOp::Sum, value, axesOf(lone, factor.letters));
            factor.letters = select(factor.letters, lone, false);
            value = builder_.reshape(value, equation_.shapeOf(factor.letters));
        }
        if (einsum_.normalise) {
            value = toUnitLength(context_, value, axesOf(select(factor.letters, depth_), factor.letters));
        }
        factor = {factor.letters, View(builder_, value)};
    }

    ValueId arranged(const Factor& factor, const std::string& letters, const Shape& shape) const {
        const std::vector<int> axes = axesOf(letters, factor.letters);
        if (!factor.constant) {
            return factor.view.transposed(builder_, axes).reshaped(shape).stored(builder_);
        }
        const auto arrange = [&](const Tensor& values) { return values.transposed(axes).reshaped(shape); };
        return context_.weights(rearranged(*factor.constant, arrange), knobs::weight, "weights");
    }

    ValueId bias(const std::string& letters, ValueId left, ValueId right) const {
        if (!einsum_.bias) {
            return noValue;
        }
        const Weights ordered = arrangedFor(*einsum_.bias, axesOf(letters, equation_.output));
        return biasFor(context_, periodicBias(ordered, equation_.shapeOf(letters)), knobs::bias, left, right);
    }

    std::pair<Typing, Typing> typings(ValueId left, ValueId right) const {
        const FixedType grown = growth::ofProducts(builder_.typeOf(left), builder_.typeOf(right), sizeOfAxes(depth_));
        return {context_.grown(context_.accumulator(), grown), context_.grown(context_.result(), grown)};
    }

    ValueId asDense(const std::string& letters) const {
        Shape shape = equation_.shapeOf(rows_);
        shape.push_back(sizeOfAxes(depth_));
        const ValueId input = arranged(left_, rows_ + depth_, shape);
        const ValueId weights = arranged(right_, depth_ + columns_, {sizeOfAxes(depth_), sizeOfAxes(columns_)});
        const auto [accumulator, result] = typings(input, weights);
        return builder_.contract({.input = input, .weights = weights, .bias = bias(letters, input, weights)},
                                 accumulator, result);
    }

    ValueId asMatMul(const std::string& letters) const {
        const int batch = sizeOfAxes(batch_);
        const ValueId left = arranged(left_, batch_ + rows_ + depth_, {batch, sizeOfAxes(rows_), sizeOfAxes(depth_)});
        const ValueId right =
            arranged(right_, batch_ + depth_ + columns_, {batch, sizeOfAxes(depth_), sizeOfAxes(columns_)});
        const auto [accumulator, result] = typings(left, right);
        return builder_.matMul({left, right, bias(letters, left, right)}, accumulator, result);
    }

    const LayerContext& context_;
    ProgramBuilder& builder_;
    const layers::Einsum& einsum_;
    EinsumEquation equation_;
    Factor left_;
    Factor right_;
    std::string batch_;
    std::string rows_;
    std::string depth_;
    std::string columns_;
};

} // namespace

View lowerEinsum(const LayerContext& context, const layers::Einsum& einsum, const std::vector<View>& inputs) {
    return Einsum(context, einsum, inputs).lower();
}

} // namespace lutra::lowering
