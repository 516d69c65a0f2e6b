#pragma once

#include "core/compile/program/element_bounds.hpp"
#include "core/hardware/schedule/product_graphs.hpp"

namespace lutra {

/// A product with a constant factor, seen as the matrices that ProductGraphs describes.
class ConstantMatrices {
public:
    /// The node is a Contract, or a MatMul with a constant factor.
    ConstantMatrices(const Plan& plan, const ElementBounds& bounds, const Node& node);

    /// All that ProductGraphs says, without the graphs.
    const ProductGraphs& layout() const { return layout_; }
    int count() const { return count_; }
    ValueId constant() const { return constant_; }
    /// The constant's codes, with zero for each weight that cannot change an output of the model.
    const std::vector<Wide>& liveCodes() const { return codes_; }

    Wide weight(int matrix, int term, int output) const { return codes_[indexOf(matrix, term, output)]; }
    /// What holds for a term in every use.
    const ElementBound& term(int matrix, int index) const { return inputs_[matrix * width_ + index % width_].bound; }
    /// The code of the bias that a sum starts from in every use; 0 if the layout holds no bias.
    Wide bias(int matrix, int output) const;

private:
    struct Term {
        ElementBound bound;
        /// In every use, so that a sum without it is one that the proofs allow for.
        bool mayBeZero = true;
    };

    int indexOf(int matrix, int term, int output) const { return weightStrides_.at(matrix, term, output); }
    void layOut(const primitives::Contract& contract);
    void layOut(const primitives::MatMul& matMul);
    void boundTerms(const ElementBounds& bounds, bool isPadded);
    void dropIdleWeights(const ElementBounds& bounds, ValueId output);
    bool hasOneBiasForEachSum() const;

    const Plan& plan_;
    ProductGraphs layout_;
    int count_ = 1;
    /// The terms that read different channels: all of a MatMul's, and those of one cell of a Contract's window.
    int width_ = 1;
    ValueId constant_ = noValue;
    ValueId bias_ = noValue;
    /// By matrix, term and output.
    GraphStrides weightStrides_;
    std::vector<Wide> codes_;
    std::vector<Term> inputs_;
};

bool hasConstantFactor(const Program& program, const Node& node);
/// Whether a product has one matrix for all its positions. Otherwise, if it is distributed, they are all parallel.
bool hasOneMatrix(const Program& program, const Node& node);

} // namespace lutra
