#pragma once

#include <string>
#include <vector>

namespace lutra {

/// The extents of one sample's tensor, in row-major order. The batch axis is never part of it.
using Shape = std::vector<int>;

/// The most elements of one tensor, be it weights or one sample's values.
inline constexpr int maxTensorElements = 1 << 27;
inline constexpr int maxRank = 12;

/// Throws an Error if an extent is below 1 or the shape is beyond the limits. An empty shape has one element.
int elementCount(const Shape& shape);
/// The product of the extents of the axes from `first` up to but without `last`.
int elementCount(const Shape& shape, int first, int last);
std::vector<int> stridesOf(const Shape& shape);
/// The shape whose axis i is the given shape's axis `axes[i]`.
Shape permuted(const Shape& shape, const std::vector<int>& axes);
/// NumPy's broadcast of two shapes. Throws an Error if they do not agree.
Shape broadcastShape(const Shape& a, const Shape& b);
/// For each element of `to`, the index of the element of `from` that is broadcast to it.
std::vector<int> broadcastSources(const Shape& from, const Shape& to);
/// For each element of the transposed tensor, its index in the original.
std::vector<int> transposeSources(const Shape& shape, const std::vector<int>& axes);
/// "(32, 32, 3)".
std::string toString(const Shape& shape);

/// One spatial axis of a convolution's or a pool's window.
struct WindowAxis {
    int size = 1;
    int stride = 1;
    int dilation = 1;
    int padBefore = 0;
    int padAfter = 0;

    /// The distance that the window covers.
    int span() const { return (size - 1) * dilation + 1; }
    /// The number of positions on an input of this length; below 1 if the window does not fit.
    int outputLength(int inputLength) const;
    /// The same axis padded as Keras's "same" does: an odd cell goes after the input.
    WindowAxis paddedSame(int inputLength) const;
    bool operator==(const WindowAxis&) const = default;
};

using Window = std::vector<WindowAxis>;

/// The number of cells of a window; 1 for one without axes.
int cellCount(const Window& window);
/// The output of a window that slides over `input`, which is (outer..., spatial..., channels).
Shape windowOutputShape(const Shape& input, const Window& window, int outputChannels);
/// For each output pixel and then each cell of the window, the input pixel under it, or -1 in the padding.
/// A pixel is one vector of channels.
std::vector<int> windowSources(const Shape& input, const Window& window);

} // namespace lutra
