// Starts work that cannot be stalled, once all its inputs are valid and all its FIFOs have room for the result.
// Starts lie at least INTERVAL cycles apart, and each keeps its inputs for HOLD cycles.
// Of every TURNS starts, only the first reads the inputs in FIRST_ONLY, and only the last writes the outputs in LAST_ONLY.
module @STEM@_stream_starter #(
    parameter integer INPUTS = 1,
    parameter integer OUTPUTS = 1,
    parameter integer INTERVAL = 1,
    parameter integer HOLD = 1,
    parameter integer TURNS = 1,
    parameter [INPUTS-1:0] FIRST_ONLY = 0,
    parameter [OUTPUTS-1:0] LAST_ONLY = 0
) (
    input wire clk,
    input wire rst,
    input wire [INPUTS-1:0] in_valid,
    output wire [INPUTS-1:0] in_ready,
    input wire [OUTPUTS-1:0] room,
    output wire [OUTPUTS-1:0] claim,
    output wire [OUTPUTS-1:0] write,
    output wire start,
    input wire done
);
    wire signed [31:0] age, turn, result;
    wire lets_go = HOLD == 1 ? start : age == HOLD - 1;
    @STEM@_stream_counter #(INTERVAL) count_age (clk, rst, start || age != 0, age);
    @STEM@_stream_counter #(TURNS) count_turns (clk, rst, lets_go, turn);
    @STEM@_stream_counter #(TURNS) count_results (clk, rst, done, result);

    wire [INPUTS-1:0] unread = turn == 0 ? 0 : FIRST_ONLY;
    wire [OUTPUTS-1:0] unwritten = turn == TURNS - 1 ? 0 : LAST_ONLY;
    wire may_start = age == 0 && &(room | unwritten);
    assign start = may_start && &(in_valid | unread);
    assign in_ready = (INPUTS == 1 && HOLD == 1 ? may_start : lets_go) ? ~unread : 0;
    assign claim = start ? ~unwritten : 0;
    assign write = done ? ~(result == TURNS - 1 ? 0 : LAST_ONLY) : 0;
endmodule
