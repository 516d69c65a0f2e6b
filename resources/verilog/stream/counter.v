// Counts steps from 0 to COUNT - 1, and starts again. Synthesis keeps only the bits of `value` that can be set.
module @STEM@_stream_counter #(
    parameter integer COUNT = 2
) (
    input wire clk,
    input wire clear,
    input wire step,
    output wire signed [31:0] value
);
    localparam integer BITS = COUNT > 1 ? $clog2(COUNT) : 1;

    reg [BITS-1:0] count;
    always @(posedge clk)
        if (clear || step && value == COUNT - 1) count <= 0;
        else if (step) count <= count + 1'b1;
    assign value = COUNT > 1 ? {{32 - BITS{1'b0}}, count} : 0;
endmodule
