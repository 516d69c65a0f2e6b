#include "core/hardware/schedule/constant_matrices.hpp"

#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/schedule/slices.hpp"

#include <algorithm>

namespace lutra {
namespace {

bool isAlwaysZero(const ElementBound& bound) {
    return bound.range == CodeRange{};
}

ElementBound unitedBound(const ElementBound& a, const ElementBound& b) {
    const int zeroBits = isAlwaysZero(a) ? b.zeroBits : isAlwaysZero(b) ? a.zeroBits : std::min(a.zeroBits, b.zeroBits);
    return {.range = {std::min(a.range.low, b.range.low), std::max(a.range.high, b.range.high)}, .zeroBits = zeroBits};
}

} // namespace

ConstantMatrices::ConstantMatrices(const Plan& plan, const ElementBounds& bounds, const Node& node)
    : plan_(plan), bias_(factorsOf(plan.program, node).value().bias) {
    const auto* contract = std::get_if<primitives::Contract>(&node.primitive);
    if (contract != nullptr) {
        layOut(*contract);
    } else {
        layOut(std::get<primitives::MatMul>(node.primitive));
    }
    layout_.uses = plan.program.sizeOf(node.output) / count_ / layout_.outputs;
    layout_.holdsBias = hasOneBiasForEachSum();
    layout_.droppedBits = std::max(0, plan.typeOf(layout_.input).fraction() + plan.typeOf(constant_).fraction() -
                                          plan.typeOf(accumulatorOf(node)).fraction());
    codes_ = plan.codesOf(constant_);
    boundTerms(bounds, contract != nullptr && isPadded(contract->window));
    dropIdleWeights(bounds, node.output);
}

void ConstantMatrices::layOut(const primitives::Contract& contract) {
    const int filters = pixelSizeOf(plan_.program, contract.weights);
    const int channels = pixelSizeOf(plan_.program, contract.input);
    count_ = contract.groups;
    width_ = channels / count_;
    constant_ = contract.weights;
    weightStrides_ = {filters / count_, filters, 1};
    layout_ = {.input = contract.input,
               .terms = plan_.program.sizeOf(contract.weights) / filters,
               .outputs = filters / count_,
               .inputStrides = {width_, channels, 1},
               .outputStrides = {filters / count_, filters, 1}};
}

void ConstantMatrices::layOut(const primitives::MatMul& matMul) {
    const Shape& left = plan_.program.shapeOf(matMul.left);
    const int rows = left[1];
    const int depth = left[2];
    const int columns = pixelSizeOf(plan_.program, matMul.right);
    count_ = left[0];
    width_ = depth;
    if (plan_.program.isConstant(matMul.right)) {
        constant_ = matMul.right;
        weightStrides_ = {depth * columns, columns, 1};
        layout_ = {.input = matMul.left,
                   .terms = depth,
                   .outputs = columns,
                   .inputStrides = {rows * depth, depth, 1},
                   .outputStrides = {rows * columns, columns, 1}};
    } else {
        constant_ = matMul.left;
        weightStrides_ = {rows * depth, 1, depth};
        layout_ = {.input = matMul.right,
                   .terms = depth,
                   .outputs = rows,
                   .inputStrides = {depth * columns, 1, columns},
                   .outputStrides = {rows * columns, 1, columns}};
    }
}

void ConstantMatrices::boundTerms(const ElementBounds& bounds, bool isPadded) {
    const int uses = plan_.program.sizeOf(layout_.input) / count_ / width_;
    for (int index = 0; index < count_ * width_; ++index) {
        const auto boundIn = [&](int use) {
            return bounds.at(layout_.input, layout_.inputStrides.at(index / width_, use, index % width_));
        };
        Term& term = inputs_.emplace_back(Term{.bound = isPadded ? ElementBound{} : boundIn(0)});
        for (int use = 0; use < uses; ++use) {
            const ElementBound bound = boundIn(use);
            term.bound = unitedBound(term.bound, bound);
            term.mayBeZero = term.mayBeZero && bound.range.contains({});
        }
    }
}

void ConstantMatrices::dropIdleWeights(const ElementBounds& bounds, ValueId output) {
    for (int matrix = 0; matrix < count_; ++matrix) {
        for (int sum = 0; sum < layout_.outputs; ++sum) {
            bool isNeeded = false;
            for (int use = 0; use < layout_.uses && !isNeeded; ++use) {
                isNeeded = bounds.at(output, layout_.outputStrides.at(matrix, use, sum)).isNeeded;
            }
            for (int index = 0; index < layout_.terms; ++index) {
                const Term& term = inputs_[matrix * width_ + index % width_];
                if (isAlwaysZero(term.bound) || (!isNeeded && term.mayBeZero)) {
                    codes_[indexOf(matrix, index, sum)] = 0;
                }
            }
        }
    }
}

bool ConstantMatrices::hasOneBiasForEachSum() const {
    if (bias_ == noValue) {
        return true;
    }
    const std::vector<Wide>& codes = plan_.codesOf(bias_);
    for (int index = 0; index < count_ * layout_.outputs; ++index) {
        const auto codeIn = [&](int use) {
            return codes[layout_.outputStrides.at(index / layout_.outputs, use, index % layout_.outputs) %
                         codes.size()];
        };
        for (int use = 1; use < layout_.uses; ++use) {
            if (codeIn(use) != codeIn(0)) {
                return false;
            }
        }
    }
    return true;
}

Wide ConstantMatrices::bias(int matrix, int output) const {
    if (bias_ == noValue || !layout_.holdsBias) {
        return 0;
    }
    return plan_.codesOf(bias_)[layout_.outputStrides.at(matrix, 0, output) % plan_.program.sizeOf(bias_)];
}

bool hasConstantFactor(const Program& program, const Node& node) {
    const std::optional<Factors> factors = factorsOf(program, node);
    return factors && (program.isConstant(factors->left) || program.isConstant(factors->right));
}

bool hasOneMatrix(const Program& program, const Node& node) {
    const auto* matMul = std::get_if<primitives::MatMul>(&node.primitive);
    return matMul == nullptr || (program.isConstant(matMul->right) && program.shapeOf(matMul->right).front() == 1);
}

} // namespace lutra
