// SPDX-License-Identifier: 0BSD
// Constants, comparisons and copies of ap_fixed values.
#ifndef LUTRA_FIXED_H
#define LUTRA_FIXED_H

#include <ap_fixed.h>

// Marks an array that would be too large for the stack in C simulation.
#ifdef __SYNTHESIS__
#define LUTRA_LARGE
#elif !defined(LUTRA_LARGE)
#define LUTRA_LARGE static
#endif

// Each design has namespaces of its own, so that several can be in one program. Vitis wants its top function outside.
#if defined(__SYNTHESIS__) || defined(__VITIS_HLS__) || defined(__HLS_COSIM__) || defined(LUTRA_GLOBAL_TOP)
#define LUTRA_BEGIN_TOP(model, design)
#define LUTRA_END_TOP
#else
// clang-format off
#define LUTRA_BEGIN_TOP(model, design) inline namespace model { inline namespace design {
#define LUTRA_END_TOP } }
// clang-format on
#endif

namespace lutra {

// Constants are stored as codes: the integers n of the values n * 2^-fraction. In synthesis a code has exactly Width
// bits. C simulation takes a plain integer where one will do, which compiles many times faster.
#if defined(__SYNTHESIS__) || defined(LUTRA_EXACT_CODES)
template <int Width>
struct code_type {
    typedef ap_int<Width> type;
};
#else
template <int Width, int Words = (Width <= 32 ? 1 : Width < 64 ? 2 : 0)>
struct code_type {
    typedef ap_int<Width> type;
};
template <int Width>
struct code_type<Width, 1> {
    typedef int type;
};
template <int Width>
struct code_type<Width, 2> {
    typedef long long type;
};
#endif

template <int Width>
using code = typename code_type<Width>::type;

template <class T>
T from_code(long long code) {
#pragma HLS inline
    T value;
    value.V = code;
    return value;
}

template <class T, int Width>
T from_code(const ap_int<Width>& code) {
#pragma HLS inline
    T value;
    value.V = code.V;
    return value;
}

constexpr int larger_of(int a, int b) {
    return a > b ? a : b;
}

// The bits of a counter that runs from 0 to `last`.
constexpr int bits_for(int last) {
    return last < 2 ? 1 : 1 + bits_for(last / 2);
}

// a > b for any two types. ap_fixed's own operator follows C, and takes a wide signed operand for unsigned beside an
// unsigned one.
template <int WA, int IA, bool SA, ap_q_mode QA, ap_o_mode OA, int WB, int IB, bool SB, ap_q_mode QB, ap_o_mode OB>
bool greater(const ap_fixed_base<WA, IA, SA, QA, OA, 0>& a, const ap_fixed_base<WB, IB, SB, QB, OB, 0>& b) {
#pragma HLS inline
    const int integer = larger_of(IA + !SA, IB + !SB);
    typedef ap_fixed<integer + larger_of(WA - IA, WB - IB), integer> common_t;
    return common_t(a).V > common_t(b).V;
}

template <class T, class A, class B>
T maximum(const A& a, const B& b) {
#pragma HLS inline
    return greater(a, b) ? T(a) : T(b);
}

template <class T, class A, class B>
T minimum(const A& a, const B& b) {
#pragma HLS inline
    return greater(a, b) ? T(b) : T(a);
}

template <int Size, class T>
void copy(const T from[], T to[]) {
#pragma HLS inline
    for (int i = 0; i < Size; i++) {
#pragma HLS unroll
        to[i] = from[i];
    }
}

template <int Size, class T>
void fill(const T& value, T to[]) {
#pragma HLS inline
    for (int i = 0; i < Size; i++) {
#pragma HLS unroll
        to[i] = value;
    }
}

// Copies one row of a table of codes.
template <int Size, class Code, class T>
void load_row(const Code codes[], int row, T to[]) {
#pragma HLS inline
    for (int i = 0; i < Size; i++) {
#pragma HLS unroll
        to[i] = from_code<T>(codes[row * Size + i]);
    }
}

template <int Size, class T>
void take_row(const T from[], int row, T to[]) {
#pragma HLS inline
    for (int i = 0; i < Size; i++) {
#pragma HLS unroll
        to[i] = from[row * Size + i];
    }
}

template <int Size, class T>
void put_row(const T from[], int row, T to[]) {
#pragma HLS inline
    for (int i = 0; i < Size; i++) {
#pragma HLS unroll
        to[row * Size + i] = from[i];
    }
}

} // namespace lutra

#endif
