#pragma once

#include "core/hardware/schedule/schedule.hpp"

namespace lutra {

/// An HLS export's top function with such ports is named after the plain one.
inline constexpr const char* axiTopSuffix = "_axi";

/// How the words of a port travel on an AXI4-Stream that a DMA engine serves. Both back ends lay them out alike.
struct AxiBeats {
    /// The widest stream that AMD's DMA engines take.
    static constexpr int mostBits = 1024;

    /// The elements of a beat, which divide those of a word. The first is in the lowest bits.
    int lanes = 1;
    /// The room of one element: a power of two of whole bytes, which it fills as a C integer would.
    int slotBits = 8;
    /// Of TDATA: a power of two. Those above the last slot are zero.
    int bits = 8;
    /// The beats of one sample.
    int count = 1;
};

AxiBeats axiBeatsOf(const Plan& plan, const Link& port);

/// "1024 of 32 bits: 3 x int8, and 8 bits unused"
std::string toString(const AxiBeats& beats, const FixedType& type);

} // namespace lutra
