#pragma once

#include "core/base/number/wide.hpp"
#include "core/model/shape.hpp"

namespace lutra::streaming {

/// One axis of the grid of steps that a line buffer walks over.
struct GridAxis {
    WindowAxis window;
    /// Of the input.
    int length = 1;

    /// The steps before the input. Padding takes none, unless a window lies wholly in it.
    int lead() const;
    int outputs() const { return window.outputLength(length); }
    /// The step that completes the window of an output.
    int endOf(int output) const;
    /// The steps up to the end of the input and of the last window.
    int extent() const;
};

struct LineBuffer {
    GridAxis rows;
    GridAxis columns;
    /// The steps of a row.
    int pitch = 1;
    /// The code of each lane outside the image.
    Wide padding = 0;

    /// The steps of the next row in which the last windows of a row end.
    int overlap() const;
    /// Steps are counted row by row.
    int stepOf(int outputRow, int outputColumn) const;
    bool reads(int step) const;
    int steps() const;
};

/// `input` is (outer..., spatial..., channels), with one or two spatial axes. A line buffer that `hurries` spends no
/// step on the padding after a row, and pays for that with a gate for each bit that it then has to hide.
LineBuffer lineBufferOf(const Shape& input, const Window& window, Wide padding, bool hurries);

} // namespace lutra::streaming
