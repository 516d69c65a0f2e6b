#include "core/hardware/stream/line_buffer.hpp"

#include "core/hardware/schedule/slices.hpp"

#include <algorithm>

namespace lutra::streaming {

int GridAxis::lead() const {
    return std::max(window.padBefore - (window.span() - 1), 0);
}

int GridAxis::endOf(int output) const {
    return lead() - window.padBefore + output * window.stride + window.span() - 1;
}

int GridAxis::extent() const {
    return std::max(lead() + length, endOf(outputs() - 1) + 1);
}

int LineBuffer::overlap() const {
    return std::max(columns.extent() - pitch, 0);
}

int LineBuffer::stepOf(int outputRow, int outputColumn) const {
    return rows.endOf(outputRow) * pitch + columns.endOf(outputColumn);
}

bool LineBuffer::reads(int step) const {
    const auto isInside = [](const GridAxis& axis, int at) {
        return at >= axis.lead() && at < axis.lead() + axis.length;
    };
    return isInside(rows, step / pitch) && isInside(columns, step % pitch);
}

int LineBuffer::steps() const {
    const int afterLastPixel = (rows.lead() + rows.length - 1) * pitch + columns.lead() + columns.length;
    return std::max(afterLastPixel, stepOf(rows.outputs() - 1, columns.outputs() - 1) + 1);
}

LineBuffer lineBufferOf(const Shape& input, const Window& window, Wide padding, bool hurries) {
    const Shape lengths = spatialShapeOf(input, window);
    LineBuffer buffer{.columns = {window.back(), lengths.back()}, .padding = padding};
    if (window.size() > 1) {
        buffer.rows = {window.front(), lengths.front()};
    } else if (window.front().dilation > 1) {
        // Between rows, the pixels that a dilation skips lie in memory rather than in registers.
        std::swap(buffer.rows, buffer.columns);
    }
    const GridAxis& columns = buffer.columns;
    // A row's windows must all end before the first of the next row does.
    const int leastPitch = std::max(
        {columns.lead() + columns.length, columns.endOf(0) + 1, (columns.outputs() - 1) * columns.window.stride + 1});
    buffer.pitch = hurries && buffer.rows.extent() > 1 ? leastPitch : columns.extent();
    return buffer;
}

} // namespace lutra::streaming
