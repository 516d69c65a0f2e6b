# SPDX-License-Identifier: 0BSD
#   make sim      simulate in Verilator, and compare every output bit with Lutra's emulator
#   make icarus   the same in Icarus Verilog
#   make lint     Verilator's checks, with all warnings on
#   make synth    synthesise in Yosys, and count the resources
#   make vivado   synthesise, place and route in Vivado, out of context (untried)

TOP = @TOP@
RTL = rtl/*.v
BENCH = testbench/testbench.v

# -O1 takes longer to compile, and pays for a simulation of many cycles.
OPT ?= @OPTIMISATION@
OBJCACHE ?= $(shell command -v ccache)
# Clang compiles Verilator's C++ in a third of the time that g++ takes.
SIM_CXX ?= $(shell clang++ -include cstdio -fsyntax-only -x c++ /dev/null 2>/dev/null && echo clang++)

.PHONY: sim icarus lint synth vivado clean

# CURDIR lets Verilator's makefile work in a folder with a space in its path.
sim:
	@rm -f sim_output.txt sim_timing.json
	verilator --cc --exe --Mdir verilator --unroll-count 1 -fno-dfg --no-decoration --output-split-cfuncs 500 \
	    -CFLAGS -w --top-module testbench $(BENCH) $(RTL) ../testbench/main.cpp
	@$(MAKE) -s -C verilator -f Vtestbench.mk CURDIR=. VM_PARALLEL_BUILDS=0 OBJCACHE="$(OBJCACHE)" \
	    $(if $(SIM_CXX),CXX=$(SIM_CXX) LINK=$(SIM_CXX)) OPT_FAST=$(OPT) OPT_GLOBAL=-O0 > /dev/null
	verilator/Vtestbench

icarus:
	@rm -f sim_output.txt sim_timing.json
	@mkdir -p icarus
	iverilog -g2005 -o icarus/testbench -s testbench_clock testbench/clock.v $(BENCH) $(RTL)
	vvp icarus/testbench

lint:
	verilator --lint-only -Wall --top-module $(TOP) $(RTL)

synth:
	@rm -f @REPORT@
	@mkdir -p yosys
	yosys -q -l yosys/yosys.log -s scripts/yosys.ys
	python3 scripts/count_cells.py yosys/cells.json @REPORT@

vivado:
	@mkdir -p vivado
	vivado -mode batch -nojournal -log vivado/vivado.log -source scripts/vivado.tcl

clean:
	rm -rf sim_output.txt sim_timing.json verilator icarus yosys vivado

-include twin/twin.mk
