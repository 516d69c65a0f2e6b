# SPDX-License-Identifier: 0BSD
#   make csim AP_TYPES=FOLDER   compile with g++, and compare every output bit with Lutra's emulator
#   make synth                  C synthesis in Vitis HLS
#   make cosim                  the same, then co-simulation of the RTL
#   make ip                     the same, then an IP for Vivado
# Under io_stream, PORTS=axi makes the last three build the top function that has ports for a DMA engine.

# The folder of AMD's ap_fixed.h.
AP_TYPES ?= $(or $(XILINX_HLS),$(XILINX_VITIS))/include
export AP_TYPES
CXXFLAGS ?= -std=c++14 @OPTIMISATION@ -DNDEBUG -fno-exceptions
VITIS_HLS ?= $(if $(shell command -v vitis-run),vitis-run --mode hls --tcl,vitis_hls -f)
# That top function calls the other, so a simulation of it checks both.
AXI = $(if $(wildcard firmware/axi_ports.cpp),-DLUTRA_AXI -idirafter stand_in -include firmware/axi_ports.cpp)

.PHONY: csim synth cosim ip clean

# The firmware and the test bench are one translation unit, so ap_fixed.h is compiled once.
csim:
	@test -f "$$AP_TYPES/ap_fixed.h" || { echo "Set AP_TYPES to the folder of ap_fixed.h; see README.md."; exit 1; }
	@rm -f csim_output.txt
	$(CXX) $(CXXFLAGS) -isystem "$$AP_TYPES" -include ap_fixed.h -include firmware/network.cpp $(AXI) testbench.cpp -o csim.exe
	./csim.exe

synth cosim ip:
	LUTRA_STEPS=$@ LUTRA_PORTS=$(PORTS) $(VITIS_HLS) build.tcl

clean:
	rm -rf csim.exe csim_output.txt vitis

-include twin/twin.mk
