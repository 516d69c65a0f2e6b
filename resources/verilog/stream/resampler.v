// Pads, crops or repeats along one axis, on which each of PLACES places is PIXELS pixels long.
// A bit for each place says whether it reads pixels, whether it writes any, and whether those are zeros.
// A place that neither reads nor writes zeros repeats what was written last.
module @STEM@_stream_resampler #(
    parameter integer BITS = 8,
    parameter integer PLACES = 2,
    parameter integer PIXELS = 1,
    parameter [PLACES-1:0] READS = 1, WRITES = 3, ZEROS = 0,
    parameter STYLE = "distributed"
) (
    input wire clk,
    input wire rst,
    input wire in_valid,
    output wire in_ready,
    input wire [BITS-1:0] in_data,
    output reg out_valid,
    input wire out_ready,
    output reg [BITS-1:0] out_data
);
    // The axis starts only when its first pixel has come, even if zeros go before that.
    wire signed [31:0] pixel, place;
    wire is_free = !out_valid || out_ready;
    wire step = is_free && (in_valid || !READS[place] && (pixel != 0 || place != 0));
    assign in_ready = is_free && READS[place];
    @STEM@_stream_counter #(PIXELS) count_pixels (clk, rst, step, pixel);
    @STEM@_stream_counter #(PLACES) count_places (clk, rst, step && pixel == PIXELS - 1, place);

    wire [BITS-1:0] chosen;
    generate if (&(READS | ZEROS)) begin : plain
        assign chosen = in_data;
        wire unused = &STYLE;
    end else begin : repeating
        wire [BITS-1:0] held;
        assign chosen = READS[place] ? in_data : held;
        @STEM@_stream_delay #(BITS, PIXELS, STYLE) delay (clk, rst, step && !ZEROS[place], chosen, held);
    end endgenerate

    always @(posedge clk) begin
        out_valid <= !rst && (!is_free || step && WRITES[place]);
        if (step) out_data <= ZEROS[place] ? 0 : chosen;
    end
endmodule
