// SPDX-License-Identifier: 0BSD
// Words of several values, and their way between streams and arrays.
#ifndef LUTRA_STREAM_H
#define LUTRA_STREAM_H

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
