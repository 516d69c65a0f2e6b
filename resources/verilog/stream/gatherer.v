// Makes one word of WORDS words, with the first in the lowest bits.
module @STEM@_stream_gatherer #(
    parameter integer BITS = 8,
    parameter integer WORDS = 2
) (
    input wire clk,
    input wire rst,
    input wire in_valid,
    output wire in_ready,
    input wire [BITS-1:0] in_data,
    output reg out_valid,
    input wire out_ready,
    output reg [WORDS*BITS-1:0] out_data
);
    assign in_ready = !out_valid || out_ready;
    wire step = in_valid && in_ready;
    wire signed [31:0] word;
    @STEM@_stream_counter #(WORDS) count_words (clk, rst, step, word);

    always @(posedge clk) begin
        out_valid <= !rst && (!in_ready || step && word == WORDS - 1);
        if (step) out_data <= {in_data, out_data[WORDS*BITS-1:BITS]};
    end
endmodule
