// SPDX-License-Identifier: 0BSD
// Gives the test bench its clock in Verilator.
#include "Vtestbench.h"

int main() {
    Vtestbench bench;
    for (bench.clk = 0; !bench.done; bench.clk = !bench.clk) {
        bench.eval();
    }
    bench.final();
    return bench.failed;
}
