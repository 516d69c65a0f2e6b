// Gives what it was given DEPTH steps before.
module @STEM@_stream_delay #(
    parameter integer BITS = 8,
    parameter integer DEPTH = 4,
    parameter STYLE = "distributed"
) (
    input wire clk,
    input wire rst,
    input wire step,
    input wire [BITS-1:0] in_data,
    output reg [BITS-1:0] out_data
);
    generate if (DEPTH == 1) begin : register
        always @(posedge clk) if (step) out_data <= in_data;
    end else if (DEPTH == 2) begin : registers
        reg [BITS-1:0] between;
        always @(posedge clk) if (step) {out_data, between} <= {between, in_data};
    end else begin : memory
        (* ram_style = STYLE *) reg [BITS-1:0] ring [0:DEPTH-2];
        wire signed [31:0] place;
        @STEM@_stream_counter #(DEPTH - 1) count_places (clk, rst, step, place);
        always @(posedge clk) if (step) begin
            out_data <= ring[place];
            ring[place] <= in_data;
        end
        wire unused_place = &place;
    end endgenerate

    // Linters do not read attributes, and registers need no reset.
    wire unused = &{STYLE, rst};
endmodule
