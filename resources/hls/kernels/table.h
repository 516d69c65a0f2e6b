// SPDX-License-Identifier: 0BSD
// The entry of a table that a value reads.
//
// An index I turns x into the whole number n = whole_t(x * scale), where scale has the type scale_t and the code
// `multiplier`. whole_t rounds, and saturates only beyond the table. I also has the table's size and an offset.
#ifndef LUTRA_TABLE_H
#define LUTRA_TABLE_H

#include "fixed.h"

namespace lutra {

template <class I, class T>
typename I::whole_t scaled(const T& x) {
#pragma HLS inline
    return x * from_code<typename I::scale_t>(I::multiplier);
}

template <class I>
int clamped_entry(int cell) {
#pragma HLS inline
    const int entry = cell + I::offset;
    return entry < 0 ? 0 : entry < I::size ? entry : I::size - 1;
}

template <class I, class T>
int linear_entry(const T& x) {
#pragma HLS inline
    return clamped_entry<I>(scaled<I>(x).to_int());
}

// Each octave of n has 2^I::mantissa_bits entries. whole_t is unsigned.
template <class I, class T>
int logarithmic_entry(const T& x) {
#pragma HLS inline
    const typename I::whole_t n = scaled<I>(x);
    unsigned exponent = 0;
    for (unsigned bit = I::mantissa_bits + 1; bit < I::whole_t::width; bit++) {
#pragma HLS unroll
        exponent = n[bit] ? bit - I::mantissa_bits : exponent;
    }
    return clamped_entry<I>(int(exponent << I::mantissa_bits) + (n >> exponent).to_int());
}

} // namespace lutra

#endif
