// The handshake of an output port. The last of a sample's BEATS beats waits to be told whether it ends a packet.
module @STEM@_stream_outlet #(
    parameter integer BEATS = 1
) (
    input wire clk,
    input wire rst,
    input wire in_valid,
    output wire in_ready,
    input wire end_valid,
    output wire end_ready,
    input wire ends_packet,
    output wire tvalid,
    input wire tready,
    output wire tlast
);
    wire signed [31:0] beat;
    wire is_last = beat == BEATS - 1;
    assign tvalid = in_valid && (!is_last || end_valid);
    assign tlast = is_last && end_valid && ends_packet;
    assign in_ready = tvalid && tready;
    assign end_ready = in_ready && is_last;
    @STEM@_stream_counter #(BEATS) count_beats (clk, rst, in_ready, beat);
endmodule
