// Makes WORDS words of one, from its lowest bits up.
module @STEM@_stream_scatterer #(
    parameter integer BITS = 8,
    parameter integer WORDS = 2
) (
    input wire clk,
    input wire rst,
    input wire in_valid,
    output wire in_ready,
    input wire [WORDS*BITS-1:0] in_data,
    output reg out_valid,
    input wire out_ready,
    output wire [BITS-1:0] out_data
);
    wire signed [31:0] word;
    wire is_free = !out_valid || out_ready;
    wire step = is_free && (word != 0 || in_valid);
    assign in_ready = is_free && word == 0;
    @STEM@_stream_counter #(WORDS) count_words (clk, rst, step, word);

    reg [WORDS*BITS-1:0] words;
    always @(posedge clk) begin
        out_valid <= !rst && (!is_free || step);
        if (step) words <= word == 0 ? in_data : {in_data[WORDS*BITS-1-:BITS], words[WORDS*BITS-1:BITS]};
    end
    assign out_data = words[BITS-1:0];
endmodule
