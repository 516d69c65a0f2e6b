#pragma once

#include "core/base/number/wide.hpp"

#include <vector>

namespace lutra {

/// Sums of integer inputs times integer weights: a constant matrix, stored by output.
/// The magnitudes of an output's products and constant must add up to less than 2^126.
struct AdderProblem {
    struct Input {
        /// An input with one code is a constant, and is never read.
        CodeRange range;
        /// How many adders later than the earliest input it arrives.
        int depth = 0;
        bool operator==(const Input&) const = default;
    };
    struct Product {
        int input = 0;
        Wide weight = 0;
        bool operator==(const Product&) const = default;
    };
    struct Output {
        /// In any order. Weights may be zero, and an input may appear twice.
        std::vector<Product> products;
        Wide constant = 0;
        /// If positive, the sum wraps: it need only be right modulo 2^bits.
        int bits = 0;
        bool operator==(const Output&) const = default;
    };

    std::vector<Input> inputs;
    std::vector<Output> outputs;
    /// How many adders deeper than the shallowest tree of three-input adders the graph may be.
    int slack = 1;

    bool operator==(const AdderProblem&) const = default;
};

/// For sums that round each term, in which only an input's multiples can be shared: one exact output for each product,
/// in the problem's order. The rounded terms are then the inputs of a second problem, whose weights are powers of two.
AdderProblem separateProducts(const AdderProblem& problem);

} // namespace lutra
