// SPDX-License-Identifier: 0BSD
// Sends the samples in one burst without a gap, and waits for their results. Then it sends a few again, with random gaps
// and back pressure. It compares each output with the emulator's.
module testbench (
    input wire clk,
    output reg done = 1'b0,
    output reg failed = 1'b0
);
@BENCH_CHECKS@
    // The interval is the mean over the second half of so many samples. The burst repeats samples if there are fewer.
    localparam TIMED = @TIMED_SAMPLES@;
    localparam BURST = SAMPLES > TIMED ? SAMPLES : TIMED;
    localparam ALL = BURST + 2;
    localparam INPUTS = @INPUTS@, OUTPUTS = @OUTPUTS@, PORTS = INPUTS + OUTPUTS;
    // The elements of one sample, and the bits of the widest port.
    localparam INPUT_SIZE = @INPUT_SIZE@, OUTPUT_SIZE = @OUTPUT_SIZE@, BEAT = @BEAT_BITS@;

    reg rst = 1'b1;
    reg [INPUTS*BEAT-1:0] in_data;
    reg [INPUTS-1:0] in_valid = 0, in_last;
    wire [INPUTS-1:0] in_ready;
    wire [OUTPUTS*BEAT-1:0] out_data;
    wire [OUTPUTS-1:0] out_valid, out_last;
    reg [OUTPUTS-1:0] out_ready = 0;

    @TOP@ network (
@BENCH_CONNECTIONS@
    );

    // By port, the inputs first. `first` is the place of its first element among the inputs, or among the outputs.
    reg [8*64-1:0] names [0:PORTS-1];
    integer beats [0:PORTS-1], lanes [0:PORTS-1], slot [0:PORTS-1], first [0:PORTS-1], passed [0:PORTS-1];
    integer widths [0:PORTS-1], fractions [0:PORTS-1];
    reg [PORTS-1:0] are_signed;
    // By sample, and then in the order of the streams.
    reg [BITS-1:0] given [0:SAMPLES*INPUT_SIZE-1];
    reg [BITS-1:0] results [0:ALL*OUTPUT_SIZE-1];
    // The place in its stream of each element of the model file's layout.
    reg [31:0] order [0:INPUT_SIZE+OUTPUT_SIZE-1];

    integer p, lane, sample, complete, first_sent = -1, halfway = 0, quiet = 0;
    reg [BEAT+BITS-1:0] beat, wide;
    reg [31:0] dice = 1;

    task describe(input integer at, input [8*64-1:0] name, input integer count, input integer in_beat,
                  input integer slot_bits, input integer width, input integer fraction, input is_signed);
        begin
            names[at] = name;
            beats[at] = count;
            lanes[at] = in_beat;
            slot[at] = slot_bits;
            widths[at] = width;
            fractions[at] = fraction;
            are_signed[at] = is_signed;
            first[at] = at == 0 || at == INPUTS ? 0 : first[at > 0 ? at - 1 : 0] + size_of(at - 1);
            passed[at] = 0;
        end
    endtask

    function integer size_of(input integer at);
        size_of = beats[at] * lanes[at];
    endfunction

    // Of the beat that a port is at. A packet is two samples, so that TLAST is seen both high and low.
    function ends_packet(input integer at);
        ends_packet = (passed[at] + 1) % (2 * beats[at]) == 0;
    endfunction

    // Says whether a port may go on in the next cycle.
    task roll(output goes);
        begin
            dice = dice * 1664525 + 1013904223;
            goes = received < BURST || dice[31];
        end
    endtask

    task send;
        reg goes;
        begin
            if (in_valid[p]) begin
                if (first_sent < 0) first_sent = cycle;
                passed[p] = passed[p] + 1;
                quiet = 0;
            end
            roll(goes);
            sample = passed[p] / beats[p];
            if (goes && sample < (received < BURST ? BURST : ALL)) begin
                beat = 0;
                element = sample % SAMPLES * INPUT_SIZE + first[p] + passed[p] % beats[p] * lanes[p];
                for (lane = 0; lane < lanes[p]; lane = lane + 1) begin
                    wide = {{BEAT{1'b0}}, given[element+lane]};
                    beat = beat | wide << lane * slot[p];
                end
                in_data[p*BEAT+:BEAT] <= beat[BEAT-1:0];
                in_last[p] <= ends_packet(p);
                in_valid[p] <= 1'b1;
            end else begin
                // What is on an input without TVALID must not matter.
                in_data[p*BEAT+:BEAT] <= ~in_data[p*BEAT+:BEAT];
                in_valid[p] <= 1'b0;
            end
        end
    endtask

    task take(input integer at);
        begin
            sample = passed[at] / beats[at];
            if (sample == ALL) stop("an output has more beats than its samples");
            if (out_last[at-INPUTS] !== ends_packet(at)) stop("TLAST of an output is not the input's");
            element = sample * OUTPUT_SIZE + first[at] + passed[at] % beats[at] * lanes[at];
            beat = {{BITS{1'b0}}, out_data[(at-INPUTS)*BEAT+:BEAT]};
            for (lane = 0; lane < lanes[at]; lane = lane + 1) begin
                wide = beat >> lane * slot[at];
                results[element+lane] = wide[BITS-1:0] & ~({BITS{1'b1}} << widths[at]);
            end
            passed[at] = passed[at] + 1;
            quiet = 0;
        end
    endtask

    task receive;
        begin
            if (received % SAMPLES == 0) start_again(expected);
            starts_line = 1'b1;
            for (p = INPUTS; p < PORTS; p = p + 1)
                for (element = 0; element < size_of(p); element = element + 1)
                    check(names[p], results[received*OUTPUT_SIZE+first[p]+order[INPUT_SIZE+first[p]+element]],
                          widths[p], fractions[p], are_signed[p]);
            if (received < SAMPLES) $fwrite(outputs, "\n");
            if (received == 0) latency = cycle - first_sent;
            received = received + 1;
            if (received == TIMED / 2) halfway = cycle;
            if (received == TIMED) ii = (cycle - halfway + TIMED / 2 - 1) / (TIMED / 2);
        end
    endtask

    initial begin
@BENCH_PORTS@
        open_files;
        $readmemh("tb_data/order.hex", order);
        for (sample = 0; sample < SAMPLES; sample = sample + 1)
            for (p = 0; p < INPUTS; p = p + 1)
                for (element = 0; element < size_of(p); element = element + 1) begin
                    read_code(inputs, code);
                    given[sample*INPUT_SIZE+first[p]+order[first[p]+element]] = code;
                end
    end

    always @(posedge clk) if (!done) begin : tick
        reg goes;
        rst <= 1'b0;
        quiet = quiet + 1;
        for (p = 0; p < INPUTS; p = p + 1) if (!in_valid[p] || in_ready[p]) send;
        complete = ALL;
        for (p = INPUTS; p < PORTS; p = p + 1) begin
            if (out_ready[p-INPUTS] && out_valid[p-INPUTS] !== 1'b0) take(p);
            if (passed[p] / beats[p] < complete) complete = passed[p] / beats[p];
            roll(goes);
            out_ready[p-INPUTS] <= goes;
        end
        if (received < complete) receive;
        cycle = cycle + 1;
        if (quiet > (received < ALL ? 2 * (LATENCY + INTERVAL) : 0) + 64) begin
            if (received < ALL) stop("the streams have stopped before the last result");
            conclude;
        end
    end
endmodule
