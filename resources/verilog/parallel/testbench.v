// SPDX-License-Identifier: 0BSD
// Runs the samples twice, first without a gap and then with pauses, and compares each output with the emulator's.
module testbench (
    input wire clk,
    output reg done = 1'b0,
    output reg failed = 1'b0
);
@BENCH_CHECKS@
    reg rst = 1'b1;
    reg in_valid = 1'b0;
    wire in_ready, out_valid;
@BENCH_PORTS@
    @TOP@ network (
@BENCH_CONNECTIONS@
    );

    integer sent = 0, first_sent = 0, last_received = 0;

    task send;
        begin
            if (sent == SAMPLES) start_again(inputs);
@BENCH_SEND@
            if (sent == 0) first_sent = cycle + 1;
            sent = sent + 1;
        end
    endtask

    // What is on the inputs without in_valid must not matter.
    task pause;
        begin
@BENCH_PAUSE@
        end
    endtask

    task receive;
        begin
            if (received == SAMPLES) start_again(expected);
            starts_line = 1'b1;
@BENCH_RECEIVE@
            if (received < SAMPLES) $fwrite(outputs, "\n");
            if (received == 0) latency = cycle - first_sent;
            else if (received <= SAMPLES && cycle - last_received > ii) ii = cycle - last_received;
            last_received = cycle;
            received = received + 1;
        end
    endtask

    initial open_files;

    always @(posedge clk) if (!done) begin
        if (!rst && out_valid !== 1'b0) receive;
        rst <= 1'b0;
        if (in_valid && !in_ready) begin
            // The sample waits.
        end else if (sent <= SAMPLES || (sent < 2 * SAMPLES && !in_valid && in_ready)) begin
            send;
            in_valid <= 1'b1;
        end else begin
            pause;
            in_valid <= 1'b0;
        end
        cycle = cycle + 1;
        if (cycle > 2 * SAMPLES * (INTERVAL + 1) + INTERVAL + LATENCY + 8) begin
            if (received != sent) stop("out_valid is not high once for each sample");
            conclude;
        end
    end
endmodule
