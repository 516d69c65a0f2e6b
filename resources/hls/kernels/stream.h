// SPDX-License-Identifier: 0BSD
// Words of several values, and their way between streams and arrays.
#ifndef LUTRA_STREAM_H
#define LUTRA_STREAM_H

#include "fixed.h"

#include <hls_stream.h>

namespace lutra {

template <class T, int Lanes>
struct word {
    T lane[Lanes];
};

template <int Size, class T, int Lanes>
void read(hls::stream<word<T, Lanes> >& from, T to[]) {
#pragma HLS inline
    static_assert(Size % Lanes == 0, "only whole words are read");
    for (int beat = 0; beat < Size / Lanes; beat++) {
#pragma HLS pipeline II=1
        const word<T, Lanes> values = from.read();
        for (int i = 0; i < Lanes; i++) {
#pragma HLS unroll
            to[beat * Lanes + i] = values.lane[i];
        }
    }
}

template <int Size, class T, int Lanes>
void write(const T from[], hls::stream<word<T, Lanes> >& to) {
#pragma HLS inline
    static_assert(Size % Lanes == 0, "only whole words are written");
    for (int beat = 0; beat < Size / Lanes; beat++) {
#pragma HLS pipeline II=1
        word<T, Lanes> values;
        for (int i = 0; i < Lanes; i++) {
#pragma HLS unroll
            values.lane[i] = from[beat * Lanes + i];
        }
        to.write(values);
    }
}

// A word at a port is one integer, with the first value in its lowest bits.

template <int Size, class T, int Bits>
void read(hls::stream<ap_uint<Bits> >& from, T to[]) {
#pragma HLS inline
    const int lanes = Bits / T::width;
    static_assert(Size % lanes == 0, "only whole words are read");
    for (int beat = 0; beat < Size / lanes; beat++) {
#pragma HLS pipeline II=1
        const ap_uint<Bits> bits = from.read();
        for (int i = 0; i < lanes; i++) {
#pragma HLS unroll
            const ap_uint<T::width> lane = bits.range(i * T::width + T::width - 1, i * T::width);
            to[beat * lanes + i].V = lane.V;
        }
    }
}

template <int Size, class T, int Bits>
void write(const T from[], hls::stream<ap_uint<Bits> >& to) {
#pragma HLS inline
    const int lanes = Bits / T::width;
    static_assert(Size % lanes == 0, "only whole words are written");
    for (int beat = 0; beat < Size / lanes; beat++) {
#pragma HLS pipeline II=1
        ap_uint<Bits> bits = 0;
        for (int i = 0; i < lanes; i++) {
#pragma HLS unroll
            ap_uint<T::width> lane;
            lane.V = from[beat * lanes + i].V;
            bits.range(i * T::width + T::width - 1, i * T::width) = lane;
        }
        to.write(bits);
    }
}

// What one step of padding, cropping or upsampling does along an axis. The steps of nested axes combine with &.
enum action {
    reads = 1,
    writes = 2,
    // It writes the input rather than zeros.
    passes = 4,

    copy_step = reads | writes | passes,
    repeat_step = writes | passes,
    skip_step = reads,
    zero_step = writes
};

} // namespace lutra

#endif
