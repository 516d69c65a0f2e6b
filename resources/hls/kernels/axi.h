// SPDX-License-Identifier: 0BSD
// Between the network's words and the beats of an AXI4-Stream that a DMA engine serves.
#ifndef LUTRA_AXI_H
#define LUTRA_AXI_H

#include "stream.h"

#include <ap_axi_sdata.h>

namespace lutra {

// A sample is Beats beats of Bits bits. A beat has Lanes slots of SlotBits bits, each with the code of one T.
// Lanes divides WordLanes, the values in a word of the network.
template <class T, int WordLanes, int Beats, int Bits, int Lanes, int SlotBits>
struct axi_port {
    typedef T value_t;
    typedef ap_axiu<Bits, 0, 0, 0> beat_t;
    static const int word_lanes = WordLanes;
    static const int beats = Beats;
    static const int bits = Bits;
    static const int lanes = Lanes;
    static const int slot_bits = SlotBits;
};

// Moves the values of a word down by one beat.
template <class Port>
void shift_down(typename Port::value_t values[]) {
#pragma HLS inline
    for (int i = Port::lanes; i < Port::word_lanes; i++) {
#pragma HLS unroll
        values[i - Port::lanes] = values[i];
    }
}

// Passes one sample on, and tells whether its last beat had TLAST.
template <class Port, class Word>
bool unpack(hls::stream<typename Port::beat_t>& from, hls::stream<Word>& to) {
#pragma HLS inline
    typedef typename Port::value_t T;
    T values[Port::word_lanes] = {};
#pragma HLS array_partition variable=values type=complete
    bool ends_packet = false;
    int held = 0;
    for (int count = 0; count < Port::beats; count++) {
#pragma HLS pipeline II=1
        const typename Port::beat_t beat = from.read();
        const ap_uint<Port::bits> bits = beat.data;
        shift_down<Port>(values);
        for (int i = 0; i < Port::lanes; i++) {
#pragma HLS unroll
            const ap_uint<T::width> code = bits.range(i * Port::slot_bits + T::width - 1, i * Port::slot_bits);
            values[Port::word_lanes - Port::lanes + i].V = code.V;
        }
        held += Port::lanes;
        if (held == Port::word_lanes) {
            write<Port::word_lanes>(values, to);
            held = 0;
        }
        ends_packet = beat.last != 0;
    }
    return ends_packet;
}

template <class Port, class Word>
void receive(hls::stream<typename Port::beat_t>& from, hls::stream<Word>& to) {
#pragma HLS inline off
    unpack<Port>(from, to);
}

// The same, and tells each output whether the sample ends its packet.
template <class Port, class Word, int Outputs>
void receive(hls::stream<typename Port::beat_t>& from, hls::stream<Word>& to, hls::stream<bool> (&ends)[Outputs]) {
#pragma HLS inline off
    const bool ends_packet = unpack<Port>(from, to);
    for (int i = 0; i < Outputs; i++) {
#pragma HLS unroll
        ends[i].write(ends_packet);
    }
}

// The code of a value, with its sign in all higher bits.
template <int Bits, int W, int I, bool S, ap_q_mode Q, ap_o_mode O>
ap_uint<Bits> slot_of(const ap_fixed_base<W, I, S, Q, O, 0>& value) {
#pragma HLS inline
    ap_int_base<W, S> code;
    code.V = value.V;
    return code;
}

template <class Port, class Word>
void send(hls::stream<Word>& from, hls::stream<bool>& ends, hls::stream<typename Port::beat_t>& to) {
#pragma HLS inline off
    typename Port::value_t values[Port::word_lanes] = {};
#pragma HLS array_partition variable=values type=complete
    int held = 0;
    for (int count = 0; count < Port::beats; count++) {
#pragma HLS pipeline II=1
        if (held == 0) {
            read<Port::word_lanes>(from, values);
            held = Port::word_lanes;
        }
        ap_uint<Port::bits> bits = 0;
        for (int i = 0; i < Port::lanes; i++) {
#pragma HLS unroll
            bits.range((i + 1) * Port::slot_bits - 1, i * Port::slot_bits) = slot_of<Port::slot_bits>(values[i]);
        }
        shift_down<Port>(values);
        held -= Port::lanes;
        typename Port::beat_t beat;
        beat.data = bits;
        beat.keep = -1;
        beat.strb = -1;
        beat.last = count == Port::beats - 1 && ends.read();
        to.write(beat);
    }
}

} // namespace lutra

#endif
