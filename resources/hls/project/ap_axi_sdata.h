// SPDX-License-Identifier: 0BSD
// Stands in for AMD's header of this name, which the open ap_types lack. `make csim` looks here last.
#ifndef LUTRA_AP_AXI_SDATA_H
#define LUTRA_AP_AXI_SDATA_H

#include <ap_int.h>

template <int Bits, int UserBits, int IdBits, int DestinationBits>
struct ap_axiu {
    ap_uint<Bits> data;
    ap_uint<Bits / 8> keep;
    ap_uint<Bits / 8> strb;
    ap_uint<1> last;
};

#endif
