// SPDX-License-Identifier: 0BSD
// Gives the test bench its clock in any simulator but Verilator.
module testbench_clock;
    reg clk = 1'b0;
    wire done, failed;

    testbench bench (.clk(clk), .done(done), .failed(failed));

    always #1 clk = !clk;

    always @(negedge clk)
        if (done && failed) $fatal(1, "the test bench failed");
        else if (done) $finish;
endmodule
