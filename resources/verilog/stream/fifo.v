// Holds DEPTH words. Its writer claims a place while there is room, and may write the word any number of cycles later.
// A word can be read two cycles after it is written, or one if DEPTH is 1.
module @STEM@_stream_fifo #(
    parameter integer BITS = 8,
    parameter integer DEPTH = 2,
    parameter STYLE = "distributed"
) (
    input wire clk,
    input wire rst,
    output wire room,
    input wire claim,
    input wire write,
    input wire [BITS-1:0] in_data,
    output reg out_valid,
    input wire out_ready,
    output reg [BITS-1:0] out_data
);
    localparam integer COUNT_BITS = $clog2(DEPTH + 1);

    wire is_read = out_valid && out_ready;
    reg [COUNT_BITS-1:0] free;
    always @(posedge clk)
        if (rst) free <= DEPTH[COUNT_BITS-1:0];
        else if (claim != is_read) free <= free + (claim ? {COUNT_BITS{1'b1}} : 1);
    assign room = free != 0;

    wire loads;
    always @(posedge clk) out_valid <= !rst && (loads || out_valid && !out_ready);

    generate if (DEPTH == 1) begin : register
        assign loads = write;
        always @(posedge clk) if (write) out_data <= in_data;
    end else begin : memory
        // The oldest word moves on to out_data, so the ring is never full.
        (* ram_style = STYLE *) reg [BITS-1:0] ring [0:DEPTH-1];
        wire signed [31:0] head, tail;
        @STEM@_stream_counter #(DEPTH) count_head (clk, rst, write, head);
        @STEM@_stream_counter #(DEPTH) count_tail (clk, rst, loads, tail);
        assign loads = head != tail && (!out_valid || out_ready);
        always @(posedge clk) begin
            if (write) ring[head] <= in_data;
            if (loads) out_data <= ring[tail];
        end
    end endgenerate

    // Linters do not read attributes.
    wire unused = &STYLE;
endmodule
