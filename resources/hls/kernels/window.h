// SPDX-License-Identifier: 0BSD
// How the cells of a sliding window reach a product or a reduction: from an array, or through a line buffer.
// A pixel is one vector of channels.
#ifndef LUTRA_WINDOW_H
#define LUTRA_WINDOW_H

#include "fixed.h"

namespace lutra {

// A window of Cells cells along Inputs pixels, which are padded at both ends.
template <int Inputs, int Cells, int Stride = 1, int Dilation = 1, int Before = 0, int After = 0>
struct axis {
    static const int inputs = Inputs;
    static const int cells = Cells;
    static const int stride = Stride;
    static const int dilation = Dilation;
    static const int before = Before;
    static const int span = (Cells - 1) * Dilation + 1;
    static const int padded = Before + Inputs + After;
    static const int outputs = (padded - span) / Stride + 1;

    // The output pixel at which the window stands.
    int output = 0;

    // The input pixel under a cell, or -1 in the padding.
    int source(int cell) const {
#pragma HLS inline
        const int position = output * Stride + cell * Dilation - Before;
        return position >= 0 && position < Inputs ? position : -1;
    }

    int cells_inside() const {
#pragma HLS inline
        int count = 0;
        for (int cell = 0; cell < Cells; cell++) {
#pragma HLS unroll
            count += (Before <= 0 && After <= 0) || source(cell) >= 0;
        }
        return count;
    }

    // Goes to the next output pixel, and tells whether it started again.
    bool advance() {
#pragma HLS inline
        const bool at_end = output == outputs - 1;
        output = at_end ? 0 : output + 1;
        return at_end;
    }
};

// Two axes as one, in row-major order. Either may be a grid itself. Each counts for itself, so nothing is divided.
template <class Rows, class Columns>
struct grid {
    static const int inputs = Rows::inputs * Columns::inputs;
    static const int cells = Rows::cells * Columns::cells;

    Rows row;
    Columns column;

    int source(int cell) const {
#pragma HLS inline
        const int y = row.source(cell / Columns::cells);
        const int x = column.source(cell % Columns::cells);
        return y < 0 || x < 0 ? -1 : y * Columns::inputs + x;
    }

    int cells_inside() const {
#pragma HLS inline
        return row.cells_inside() * column.cells_inside();
    }

    bool advance() {
#pragma HLS inline
        return column.advance() && row.advance();
    }
};

// A patch holds each group of channels in turn, and in it the group's channels of each cell in turn.
template <int Cells, int Channels, int Groups>
int patch_index(int cell, int channel) {
#pragma HLS inline
    const int width = Channels / Groups;
    return (channel / width * Cells + cell) * width + channel % width;
}

template <int Channels, int Groups, class Window, class T>
void take_patch(const T image[], const Window& window, const T& padding, T patch[]) {
#pragma HLS inline
    for (int cell = 0; cell < Window::cells; cell++) {
#pragma HLS unroll
        const int source = window.source(cell);
        for (int c = 0; c < Channels; c++) {
#pragma HLS unroll
            patch[patch_index<Window::cells, Channels, Groups>(cell, c)] =
                source < 0 ? padding : image[source * Channels + c];
        }
    }
}

// Walks along a padded axis, and starts again at its end.
template <class Axis>
struct cursor {
    int position = 0;
    // The next window, and the steps until it is complete.
    Axis next;
    int wait = Axis::span - 1;

    bool is_inside() const {
#pragma HLS inline
        return position >= Axis::before && position < Axis::before + Axis::inputs;
    }

    // Tells whether it started again.
    bool advance() {
#pragma HLS inline
        const bool at_end = position == Axis::padded - 1;
        position = at_end ? 0 : position + 1;
        next.output = at_end ? 0 : next.output + (wait == 0);
        wait = at_end ? Axis::span - 1 : wait == 0 ? Axis::stride - 1 : wait - 1;
        return at_end;
    }
};

// Keeps as much of a padded image as the window spans, while the image passes one pixel a step.
template <class Rows, class Columns, int Channels, class T>
class line_buffer {
public:
    line_buffer() {
#pragma HLS array_partition variable=lines type=complete dim=1
#pragma HLS array_partition variable=lines type=complete dim=3
#pragma HLS array_partition variable=window type=complete dim=0
    }

    // Whether this step takes a pixel of the input, rather than padding.
    bool is_inside() const {
#pragma HLS inline
        return row.is_inside() && column.is_inside();
    }

    void push(const T pixel[]) {
#pragma HLS inline
#pragma HLS dependence variable=lines type=inter direction=raw dependent=true distance=Columns::padded
        for (int c = 0; c < Channels; c++) {
#pragma HLS unroll
            T value = pixel[c];
            for (int line = Rows::span - 1; line >= 0; line--) {
#pragma HLS unroll
                if (line % Rows::dilation == 0) {
                    shift_in(line / Rows::dilation, c, value);
                }
                if (line > 0) {
                    const T above = lines[line - 1][column.position][c];
                    lines[line - 1][column.position][c] = value;
                    value = above;
                }
            }
        }
    }

    // Whether the last push completed the window of an output pixel.
    bool has_patch() const {
#pragma HLS inline
        return row.wait == 0 && column.wait == 0;
    }

    template <int Groups>
    void take_patch(T patch[]) const {
#pragma HLS inline
        const int cells = Rows::cells * Columns::cells;
        for (int cell = 0; cell < cells; cell++) {
#pragma HLS unroll
            for (int c = 0; c < Channels; c++) {
#pragma HLS unroll
                patch[patch_index<cells, Channels, Groups>(cell, c)] =
                    window[cell / Columns::cells][cell % Columns::cells * Columns::dilation][c];
            }
        }
    }

    int cells_inside() const {
#pragma HLS inline
        return row.next.cells_inside() * column.next.cells_inside();
    }

    void advance() {
#pragma HLS inline
        if (column.advance()) {
            row.advance();
        }
    }

private:
    void shift_in(int window_row, int c, const T& value) {
#pragma HLS inline
        for (int i = 0; i < Columns::span - 1; i++) {
#pragma HLS unroll
            window[window_row][i][c] = window[window_row][i + 1][c];
        }
        window[window_row][Columns::span - 1][c] = value;
    }

    T lines[larger_of(Rows::span - 1, 1)][Rows::span == 1 ? 1 : Columns::padded][Channels];
    T window[Rows::cells][Columns::span][Channels];
    cursor<Rows> row;
    cursor<Columns> column;
};

} // namespace lutra

#endif
