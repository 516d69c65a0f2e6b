# SPDX-License-Identifier: 0BSD
# UNTRIED: this script has never been run in Vivado.
# Synthesises, places and routes the design as a block inside a larger one. Run it with `make vivado`.
file mkdir vivado
read_verilog [glob rtl/*.v]
read_xdc -mode out_of_context scripts/constraints.xdc

synth_design -mode out_of_context -top @TOP@ -part {@PART@}
report_utilization -file vivado/synthesis_utilization.rpt

opt_design
place_design
phys_opt_design
route_design
report_utilization -file vivado/utilization.rpt
report_utilization -hierarchical -file vivado/utilization_by_layer.rpt
report_timing_summary -file vivado/timing.rpt
write_checkpoint -force vivado/routed.dcp
