// SPDX-License-Identifier: 0BSD
// The product of a vector and a matrix: y[f] = result_t(accum_t(bias[f] + x[0] * w[f][0] + x[1] * w[f][1] + ...)).
//
// Each term is rounded to sum_t, which has the accumulator's fraction and rounding but wraps. Wrapping sums may be
// taken in any order, so both strategies give the same bits. Where the accumulator can saturate, sum_t is wide enough
// for the exact sum, which then saturates once.
//
// A product P has the types input_t, weight_t, bias_t, sum_t, accum_t and result_t, and these constants:
//   terms, outputs   the size of the matrix
//   groups           x holds the terms of each group in turn, and each group feeds outputs / groups sums
//   biases           sum f starts at bias (first + f) % biases
//   reuse            the cycles that one product takes, on `multipliers` multipliers
#ifndef LUTRA_PRODUCT_H
#define LUTRA_PRODUCT_H

#include "fixed.h"

namespace lutra {

static const code<1> no_bias[1] = {0};

// A matrix holds codes if it is constant, and values if it is computed.
template <class T, class Code>
struct weight {
    static T of(const Code& code) {
#pragma HLS inline
        return from_code<T>(code);
    }
};
template <class T>
struct weight<T, T> {
    static T of(const T& value) {
#pragma HLS inline
        return value;
    }
};

template <class P, class Bias>
void start_sums(const Bias bias[], int first, typename P::sum_t sums[]) {
#pragma HLS inline
    for (int f = 0; f < P::outputs; f++) {
#pragma HLS unroll
        sums[f] = from_code<typename P::bias_t>(bias[(first + f) % P::biases]);
    }
}

template <class P, class Weight>
typename P::sum_t term(const typename P::input_t x[], int f, int t, const Weight& w) {
#pragma HLS inline
    const int group = f / (P::outputs / P::groups);
    return x[group * P::terms + t] * weight<typename P::weight_t, Weight>::of(w);
}

template <class P>
void finish_sums(const typename P::sum_t sums[], typename P::result_t y[]) {
#pragma HLS inline
    for (int f = 0; f < P::outputs; f++) {
#pragma HLS unroll
        y[f] = typename P::accum_t(sums[f]);
    }
}

// Latency: every multiply is spelt out, with its weight as a constant, and the tool shares the multipliers.
template <class P, class Weight, class Bias>
void product_latency(const typename P::input_t x[P::groups * P::terms], const Weight weights[P::outputs][P::terms],
                     const Bias bias[P::biases], int first, typename P::result_t y[P::outputs]) {
#pragma HLS function_instantiate variable=weights,bias
#pragma HLS pipeline II=P::reuse
#pragma HLS allocation operation instances=mul limit=P::multipliers
    typename P::sum_t sums[P::outputs];
#pragma HLS array_partition variable=sums type=complete
    start_sums<P>(bias, first, sums);
    for (int f = 0; f < P::outputs; f++) {
        for (int t = 0; t < P::terms; t++) {
            sums[f] += term<P>(x, f, t, weights[f][t]);
        }
    }
    finish_sums<P>(sums, y);
}

// Resource: each multiplier works through `reuse` consecutive weights of the matrix, one a cycle. The weights of
// P::lanes multipliers share a bank, which the caller reshapes into a memory of `reuse` words.
template <class P, class Weight, class Bias>
void product_resource(const typename P::input_t x[P::groups * P::terms],
                      const Weight weights[P::banks][P::lanes * P::reuse], const Bias bias[P::biases], int first,
                      typename P::result_t y[P::outputs]) {
#pragma HLS function_instantiate variable=weights,bias
    static_assert(P::terms % P::reuse == 0 || P::reuse % P::terms == 0, "a multiplier takes a whole share of a sum");
    static_assert(P::multipliers * P::reuse == P::terms * P::outputs, "the multipliers take equal shares");
    typename P::sum_t sums[P::outputs];
#pragma HLS array_partition variable=sums type=complete
    start_sums<P>(bias, first, sums);
    // cycle / terms and cycle % terms, without a divider. Their widths tell the tool how few inputs a multiplier sees.
    const bool wraps = P::reuse > P::terms;
    ap_uint<bits_for(P::reuse / P::terms - 1)> sums_done = 0;
    ap_uint<bits_for(P::terms - 1)> terms_done = 0;
    for (int cycle = 0; cycle < P::reuse; cycle++) {
#pragma HLS pipeline II=1 rewind
        const int sum_offset = wraps ? sums_done.to_int() : 0;
        const int term_offset = wraps ? terms_done.to_int() : cycle;
        for (int m = 0; m < P::multipliers; m++) {
#pragma HLS unroll
            const int f = m * P::reuse / P::terms + sum_offset;
            const int t = m * P::reuse % P::terms + term_offset;
            sums[f] += term<P>(x, f, t, weights[m / P::lanes][m % P::lanes * P::reuse + cycle]);
        }
        const bool ends_sum = term_offset == P::terms - 1;
        sums_done = sum_offset + ends_sum;
        terms_done = ends_sum ? 0 : term_offset + 1;
    }
    finish_sums<P>(sums, y);
}

// Lays one (Terms, Outputs) matrix of a batch out as the products take it.
template <int Terms, int Outputs, class T, int Rows, int Columns>
void take_matrix(const T batch[], int index, T (&matrix)[Rows][Columns]) {
#pragma HLS inline
    for (int i = 0; i < Terms * Outputs; i++) {
#pragma HLS unroll
        matrix[i / Columns][i % Columns] = batch[(index * Terms + i % Terms) * Outputs + i / Terms];
    }
}

} // namespace lutra

#endif
