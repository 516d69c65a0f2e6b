# SPDX-License-Identifier: 0BSD
# In this folder:  vitis-run --mode hls --tcl build.tcl   or, before 2023.1:  vitis_hls -f build.tcl
# C synthesis always runs. The environment variable LUTRA_STEPS may add any of: csim cosim ip
set steps {}
if {[info exists ::env(LUTRA_STEPS)]} {
    set steps [split $::env(LUTRA_STEPS)]
}

# Without NDEBUG, ap_fixed.h aborts on a bit that it reads and then ignores, if a rounding cast drops all of a value's bits.
open_project -reset vitis
add_files firmware/network.cpp -cflags {-std=c++14 -DNDEBUG}
add_files -tb tb_data
set_top @TOP@
# Under io_stream, LUTRA_PORTS=axi builds the top function that has ports for a DMA engine.
if {[info exists ::env(LUTRA_PORTS)] && $::env(LUTRA_PORTS) eq "axi"} {
    add_files firmware/axi_ports.cpp -cflags {-std=c++14 -DNDEBUG}
    add_files -tb testbench.cpp -cflags {-std=c++14 -DNDEBUG -DLUTRA_AXI}
    set_top @TOP@_axi
} else {
    add_files -tb testbench.cpp -cflags {-std=c++14 -DNDEBUG}
}
open_solution -reset solution -flow_target vivado
set_part {@PART@}
create_clock -period @CLOCK@

if {"csim" in $steps} {
    csim_design
}
csynth_design
if {"cosim" in $steps} {
    cosim_design
}
if {"ip" in $steps} {
    export_design -format ip_catalog
}
exit
