// Slides a window of ROWS x COLUMNS pixels over an image, and gives each window as one word, row-major.
//
// It walks over a grid with PITCH steps in a row, up to the step (END_X, END_Y). The image lies at (LEFT, TOP) in it, and
// only the steps there read a pixel. The newest cell of the window is at the step that was taken last.
module @STEM@_stream_line_buffer #(
    parameter integer BITS = 8,
    parameter [BITS-1:0] PADDING = 0,
    parameter integer ROWS = 3, COLUMNS = 3, ROW_DILATION = 1, COLUMN_DILATION = 1,
    parameter integer TOP = 0, LEFT = 0, HEIGHT = 8, WIDTH = 8,
    parameter integer PITCH = 8, END_Y = 7, END_X = 7,
    // The last windows of a row end in the first OVERLAP steps of the next, whose pixels are hidden from them.
    parameter integer OVERLAP = 0,
    parameter integer OUT_ROWS = 6, OUT_COLUMNS = 6,
    // The steps that end no window: before the very first, and then before the next in a row, in an image, and in all.
    parameter integer FIRST_GAP = 18, COLUMN_GAP = 0, ROW_GAP = 2, IMAGE_GAP = 18,
    parameter STYLE = "distributed"
) (
    input wire clk,
    input wire rst,
    input wire in_valid,
    output wire in_ready,
    input wire [BITS-1:0] in_data,
    output reg out_valid,
    input wire out_ready,
    output reg [ROWS*COLUMNS*BITS-1:0] out_data
);
    localparam integer SPAN = (COLUMNS - 1) * COLUMN_DILATION + 1;
    localparam integer LONGER_GAP = ROW_GAP > COLUMN_GAP ? ROW_GAP : COLUMN_GAP;
    localparam integer GAP_BITS = $clog2((IMAGE_GAP > LONGER_GAP ? IMAGE_GAP : LONGER_GAP) + 2);

    // An image starts only when its first pixel has come, even if padding goes before that.
    wire signed [31:0] x, y;
    wire is_free = !out_valid || out_ready;
    wire in_columns = x >= LEFT && x < LEFT + WIDTH;
    wire reads = in_columns && y >= TOP && y < TOP + HEIGHT;
    wire step = is_free && (in_valid || !reads && (x != 0 || y != 0));
    wire restarts = rst || step && x == END_X && y == END_Y;
    assign in_ready = is_free && reads;
    @STEM@_stream_counter #(PITCH) count_x (clk, restarts, step, x);
    @STEM@_stream_counter #(END_Y + 1) count_y (clk, restarts, step && x == PITCH - 1, y);

    reg [GAP_BITS-1:0] gap;
    wire signed [31:0] out_x, out_y;
    wire writes = step && gap == 0;
    @STEM@_stream_counter #(OUT_COLUMNS) count_out_x (clk, rst, writes, out_x);
    @STEM@_stream_counter #(OUT_ROWS) count_out_y (clk, rst, writes && out_x == OUT_COLUMNS - 1, out_y);
    always @(posedge clk) begin
        out_valid <= !rst && (!is_free || writes);
        if (rst) gap <= FIRST_GAP[GAP_BITS-1:0];
        else if (step) gap <= gap != 0 ? gap - 1'b1
                            : out_x != OUT_COLUMNS - 1 ? COLUMN_GAP[GAP_BITS-1:0]
                            : out_y != OUT_ROWS - 1 ? ROW_GAP[GAP_BITS-1:0] : IMAGE_GAP[GAP_BITS-1:0];
    end

    // The pixel of this step, after those above it.
    wire [ROWS*BITS-1:0] column;
    assign column[ROWS*BITS-1-:BITS] = in_data;
    generate if (ROWS > 1) begin : lines
        @STEM@_stream_delay #((ROWS - 1) * BITS, PITCH * ROW_DILATION, STYLE) delay (
            clk, rst, step, column[ROWS*BITS-1:BITS], column[(ROWS-1)*BITS-1:0]);
    end else begin : no_lines
        wire unused = &STYLE;
    end endgenerate

    // Padding is the synchronous reset of these registers, and so takes no logic for each bit.
    reg [ROWS*SPAN*BITS-1:0] cells;
    reg [SPAN-1:0] is_hidden;
    always @(posedge clk) begin : shift
        integer r, c;
        if (step) begin
            for (r = 0; r < ROWS; r = r + 1) begin
                for (c = 0; c < SPAN - 1; c = c + 1)
                    cells[(r*SPAN+c)*BITS+:BITS] <=
                        x == OVERLAP && c < SPAN - 1 - OVERLAP ? PADDING : cells[(r*SPAN+c+1)*BITS+:BITS];
                cells[(r*SPAN+SPAN-1)*BITS+:BITS] <=
                    in_columns && y >= TOP + (ROWS - 1 - r) * ROW_DILATION
                               && y < TOP + (ROWS - 1 - r) * ROW_DILATION + HEIGHT ? column[r*BITS+:BITS] : PADDING;
            end
            for (c = 0; c < SPAN; c = c + 1) is_hidden[c] <= SPAN - 1 - c < OVERLAP && x < OVERLAP && x >= SPAN - 1 - c;
        end
    end

    always @* begin : choose
        integer r, c;
        for (r = 0; r < ROWS; r = r + 1)
            for (c = 0; c < COLUMNS; c = c + 1)
                out_data[(r*COLUMNS+c)*BITS+:BITS] =
                    is_hidden[c*COLUMN_DILATION] ? PADDING : cells[(r*SPAN+c*COLUMN_DILATION)*BITS+:BITS];
    end
endmodule
