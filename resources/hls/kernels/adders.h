// SPDX-License-Identifier: 0BSD
// The product of a vector and a constant matrix as shifts and adds, which its sums share. It takes no multiplier.
//
// The adders are a table that an unrolled loop walks, so the tool folds every index, shift and width into wiring.
// Values are codes, and are numbered: 0 is zero; then come the inputs, the constants and one value for each row.
// A row holds the width of its sum, and three operands. An operand is the number of a value, negative if it is
// subtracted, and a shift to the left. The last rows are the sums of the matrix.
//
// Besides what product.h lists, a product P has the type word_t, which holds every operand and sum, and the constants
//   word_bits                    the width of word_t in synthesis
//   constants, rows              the lengths of the two tables
//   first_rounded, end_rounded   these rows are single products, which go from product_t to rounded_t
#ifndef LUTRA_ADDERS_H
#define LUTRA_ADDERS_H

#include "product.h"

namespace lutra {

typedef int adder_row[7];

template <int W, int I, bool S, ap_q_mode Q, ap_o_mode O>
ap_int_base<W, S> code_of(const ap_fixed_base<W, I, S, Q, O, 0>& value) {
#pragma HLS inline
    ap_int_base<W, S> code;
    code.V = value.V;
    return code;
}

template <class Word>
Word operand(const Word values[], int number, int shift) {
#pragma HLS inline
    const Word value = number < 0 ? Word(-values[-number]) : values[number];
    return shift < 0 ? Word(value >> -shift) : Word(value << shift);
}

template <class P, class Constant>
void add_up(const typename P::input_t x[P::groups * P::terms], const adder_row rows[P::rows],
            const Constant constants[P::constants], typename P::sum_t sums[P::outputs]) {
#pragma HLS inline
    typedef typename P::word_t word_t;
    const int inputs = P::groups * P::terms;
    const int first = 1 + inputs + P::constants;
    LUTRA_LARGE word_t values[first + P::rows];
#pragma HLS array_partition variable=values type=complete
    values[0] = 0;
    for (int i = 0; i < inputs; i++) {
#pragma HLS unroll
        values[1 + i] = code_of(x[i]);
    }
    for (int i = 0; i < P::constants; i++) {
#pragma HLS unroll
        values[1 + inputs + i] = constants[i];
    }
    for (int i = 0; i < P::rows; i++) {
#pragma HLS unroll
        word_t sum = operand(values, rows[i][1], rows[i][2]) + operand(values, rows[i][3], rows[i][4]) +
                     operand(values, rows[i][5], rows[i][6]);
        if (i >= P::first_rounded && i < P::end_rounded) {
            sum = code_of(typename P::rounded_t(from_code<typename P::product_t>(sum)));
        }
        // This changes no value. It tells the tool that the upper bits only repeat the sign.
        const int spare = P::word_bits - rows[i][0];
        values[first + i] = word_t(sum << spare) >> spare;
    }
    for (int f = 0; f < P::outputs; f++) {
#pragma HLS unroll
        sums[f] += from_code<typename P::sum_t>(values[first + P::rows - P::outputs + f]);
    }
}

// The bias is among the constants, unless it changes from position to position.
template <class P, class Constant, class Bias>
void product_distributed(const typename P::input_t x[P::groups * P::terms], const adder_row rows[P::rows],
                         const Constant constants[P::constants], const Bias bias[P::biases], int first,
                         typename P::result_t y[P::outputs]) {
#pragma HLS function_instantiate variable=rows,constants,bias
#pragma HLS pipeline II=1
    typename P::sum_t sums[P::outputs];
#pragma HLS array_partition variable=sums type=complete
    start_sums<P>(bias, first, sums);
    add_up<P>(x, rows, constants, sums);
    finish_sums<P>(sums, y);
}

// Where item i of group g lies in a tensor, in use u.
template <int Group, int Use, int Item>
struct strides {
    static int at(int g, int u, int i) {
#pragma HLS inline
        return g * Group + u * Use + i * Item;
    }
};

// A whole matrix product, in which each group is a matrix of a batch. P has the strides `from` and `to`, and `uses`.
template <class P, class Constant, class Bias>
void matrices_distributed(const typename P::input_t input[], const adder_row rows[P::rows],
                          const Constant constants[P::constants], const Bias bias[P::biases],
                          typename P::result_t output[]) {
#pragma HLS inline
    const int width = P::outputs / P::groups;
    for (int u = 0; u < P::uses; u++) {
#pragma HLS unroll
        typename P::input_t x[P::groups * P::terms];
        typename P::sum_t sums[P::outputs];
#pragma HLS array_partition variable=x type=complete
#pragma HLS array_partition variable=sums type=complete
        for (int i = 0; i < P::groups * P::terms; i++) {
#pragma HLS unroll
            x[i] = input[P::from::at(i / P::terms, u, i % P::terms)];
        }
        for (int f = 0; f < P::outputs; f++) {
#pragma HLS unroll
            sums[f] = from_code<typename P::bias_t>(bias[P::to::at(f / width, u, f % width) % P::biases]);
        }
        add_up<P>(x, rows, constants, sums);
        for (int f = 0; f < P::outputs; f++) {
#pragma HLS unroll
            output[P::to::at(f / width, u, f % width)] = typename P::accum_t(sums[f]);
        }
    }
}

// A value times a constant, in LUTs.
template <class T, class A, class B>
T scale(const A& a, const B& b) {
#pragma HLS inline
    const auto product = a * b;
#pragma HLS bind_op variable=product op=mul impl=fabric
    return product;
}

} // namespace lutra

#endif
