# SPDX-License-Identifier: 0BSD
# UNTRIED: these constraints have never been read by Vivado.
create_clock -name clk -period @CLOCK@ [get_ports clk]

# The design around this block is taken to drive its inputs from registers, and to take its outputs into registers.
set_input_delay -clock clk 0 [get_ports -filter {DIRECTION == IN && NAME != clk}]
set_output_delay -clock clk 0 [all_outputs]
