    localparam SAMPLES = @SAMPLE_COUNT@;
    localparam LATENCY = @LATENCY@;
    localparam INTERVAL = @INTERVAL@;
    // Holds any port's element, with all its zeros before or after the point, times ten.
    localparam BITS = @CODE_BITS@;
    localparam MOST_SHOWN = 10;

    integer inputs, expected, outputs, timing, element;
    integer cycle = 0, received = 0, values = 0, faults = 0;
    integer latency = 0, ii = 0;
    reg [BITS-1:0] code;
    reg starts_line;

    task stop(input [8*64-1:0] cause);
        begin
            if (!failed) $display("FAILED: %0s", cause);
            failed = 1'b1;
            done = 1'b1;
        end
    endtask

    task read_code(input integer file, output [BITS-1:0] read);
        if ($fscanf(file, "%h", read) != 1) stop("a file in tb_data is cut short, or is not hexadecimal");
    endtask

    task start_again(input integer file);
        if ($fseek(file, 0, 0) != 0) stop("a file in tb_data cannot be read twice");
    endtask

    // Writes bits / 2^fraction with every digit.
    task write_decimal(input [BITS-1:0] bits, input integer width, input integer fraction, input is_signed);
        reg [BITS-1:0] rest;
        begin
            if (!starts_line) $fwrite(outputs, " ");
            starts_line = 1'b0;
            rest = bits;
            if (is_signed && bits[width-1]) begin
                $fwrite(outputs, "-");
                rest = (1 << width) - bits;
            end
            $fwrite(outputs, "%0d", fraction < 0 ? rest << -fraction : rest >> fraction);
            rest = fraction < 0 ? 0 : rest & ((1 << fraction) - 1);
            if (rest != 0) $fwrite(outputs, ".");
            while (rest != 0) begin
                rest = (rest << 3) + (rest << 1);
                $fwrite(outputs, "%0d", rest >> fraction);
                rest = rest & ((1 << fraction) - 1);
            end
        end
    endtask

    task check(input [8*64-1:0] port, input [BITS-1:0] got, input integer width, input integer fraction,
               input is_signed);
        reg [BITS-1:0] wanted;
        begin
            read_code(expected, wanted);
            if (received < SAMPLES) begin
                if (^got !== 1'bx) write_decimal(got, width, fraction, is_signed);
                values = values + 1;
            end
            if (got !== wanted) begin
                if (faults < MOST_SHOWN)
                    $display("sample %0d%0s: element %0d of %0s is %0h, and the emulator gave %0h",
                             received % SAMPLES + 1, received < SAMPLES ? "" : " again", element, port, got, wanted);
                faults = faults + 1;
            end
        end
    endtask

    task conclude;
        begin
            $fclose(outputs);
            timing = $fopen("sim_timing.json", "w");
            $fdisplay(timing, "{\"latency\": %0d, \"ii\": %0d}", latency, ii);
            $fclose(timing);
            if (faults != 0) stop("outputs differ from the emulator's");
            if (latency != LATENCY) stop("the latency is not the one that was exported");
            if (ii != INTERVAL) stop("the interval is not the one that was exported");
            if (!failed) begin
                $display("PASSED: all %0d outputs of %0d samples equal the emulator's, bit for bit", values, SAMPLES);
                $display("Counted in cycles: latency %0d, interval %0d", latency, ii);
            end
            done = 1'b1;
        end
    endtask

    task open_files;
        begin
            inputs = $fopen("tb_data/inputs.hex", "r");
            expected = $fopen("tb_data/expected.hex", "r");
            outputs = $fopen("sim_output.txt", "w");
            if (inputs == 0 || expected == 0 || outputs == 0) stop("a file of the test bench cannot be opened");
        end
    endtask
