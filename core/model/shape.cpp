#include "core/model/shape.hpp"

#include "core/base/error.hpp"
#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra {
namespace {

/// The offsets of a row-major walk over `shape`, where a step along axis i moves by `strides[i]`.
std::vector<int> stridedOffsets(const Shape& shape, const std::vector<int>& strides) {
    std::vector<int> offsets{0};
    offsets.reserve(elementCount(shape));
    for (int axis = sizeOf(shape) - 1; axis >= 0; --axis) {
        const int inner = sizeOf(offsets);
        for (int position = 1; position < shape[axis]; ++position) {
            for (int i = 0; i < inner; ++i) {
                offsets.push_back(offsets[i] + position * strides[axis]);
            }
        }
    }
    return offsets;
}

} // namespace

int elementCount(const Shape& shape) {
    if (sizeOf(shape) > maxRank) {
        fail("a tensor has {} axes, and the limit is {}", shape.size(), maxRank);
    }
    return elementCount(shape, 0, sizeOf(shape));
}

int elementCount(const Shape& shape, int first, int last) {
    long long count = 1;
    for (int axis = first; axis < last; ++axis) {
        count *= shape[axis];
        if (count < 1) {
            fail("the shape {} has an axis without elements", toString(shape));
        }
        if (count > maxTensorElements) {
            fail("the shape {} has more than {} elements, which is the limit", toString(shape), maxTensorElements);
        }
    }
    return static_cast<int>(count);
}

std::vector<int> stridesOf(const Shape& shape) {
    std::vector<int> strides(shape.size(), 1);
    for (int axis = sizeOf(shape) - 2; axis >= 0; --axis) {
        strides[axis] = strides[axis + 1] * shape[axis + 1];
    }
    return strides;
}

Shape permuted(const Shape& shape, const std::vector<int>& axes) {
    Shape result;
    for (const int axis : axes) {
        result.push_back(shape.at(axis));
    }
    return result;
}

Shape broadcastShape(const Shape& a, const Shape& b) {
    Shape result = a.size() >= b.size() ? a : b;
    const Shape& shorter = a.size() >= b.size() ? b : a;
    for (int back = 1; back <= sizeOf(shorter); ++back) {
        int& extent = result[result.size() - back];
        const int other = shorter[shorter.size() - back];
        if (extent != other && extent != 1 && other != 1) {
            fail("the shapes {} and {} cannot be broadcast together", toString(a), toString(b));
        }
        extent = std::max(extent, other);
    }
    return result;
}

std::vector<int> broadcastSources(const Shape& from, const Shape& to) {
    if (broadcastShape(from, to) != to) {
        fail("the shape {} cannot be broadcast to {}", toString(from), toString(to));
    }
    std::vector<int> strides = stridesOf(from);
    for (int axis = 0; axis < sizeOf(from); ++axis) {
        strides[axis] = from[axis] == 1 ? 0 : strides[axis];
    }
    strides.insert(strides.begin(), to.size() - from.size(), 0);
    return stridedOffsets(to, strides);
}

std::vector<int> transposeSources(const Shape& shape, const std::vector<int>& axes) {
    return stridedOffsets(permuted(shape, axes), permuted(stridesOf(shape), axes));
}

std::string toString(const Shape& shape) {
    std::string text;
    for (const int extent : shape) {
        text += fmt::format("{}{}", text.empty() ? "" : ", ", extent);
    }
    return '(' + text + ')';
}

int WindowAxis::outputLength(int inputLength) const {
    const int room = inputLength + padBefore + padAfter - span();
    return room < 0 ? 0 : room / stride + 1;
}

WindowAxis WindowAxis::paddedSame(int inputLength) const {
    if (stride < 1) {
        fail("a stride must be at least 1, not {}", stride);
    }
    const int total = std::max((ceilDivide(inputLength, stride) - 1) * stride + span() - inputLength, 0);
    return {size, stride, dilation, total / 2, total - total / 2};
}

int cellCount(const Window& window) {
    Shape sizes;
    for (const WindowAxis& axis : window) {
        sizes.push_back(axis.size);
    }
    return elementCount(sizes);
}

Shape windowOutputShape(const Shape& input, const Window& window, int outputChannels) {
    const int firstSpatial = sizeOf(input) - 1 - sizeOf(window);
    if (firstSpatial < 0) {
        fail("a window of {} axes needs an input with those and channels, not {}", window.size(), toString(input));
    }
    Shape output = input;
    for (int i = 0; i < sizeOf(window); ++i) {
        const WindowAxis& axis = window[i];
        const long long reach = 1LL * axis.size * axis.dilation + axis.stride + axis.padBefore + axis.padAfter;
        if (std::min({axis.size, axis.stride, axis.dilation}) < 1 || std::min(axis.padBefore, axis.padAfter) < 0 ||
            reach > maxTensorElements) {
            fail("the window's size, stride, dilation or padding is out of range");
        }
        output[firstSpatial + i] = axis.outputLength(input[firstSpatial + i]);
        if (output[firstSpatial + i] < 1) {
            fail("a window that spans {} does not fit an input of length {}", axis.span(), input[firstSpatial + i]);
        }
    }
    output.back() = outputChannels;
    return output;
}

std::vector<int> windowSources(const Shape& input, const Window& window) {
    const int firstSpatial = sizeOf(input) - 1 - sizeOf(window);
    std::vector<int> sources = stridedOffsets({elementCount(input, 0, firstSpatial)}, {1});
    int cells = 1;
    for (int i = 0; i < sizeOf(window); ++i) {
        const WindowAxis& axis = window[i];
        const int length = input[firstSpatial + i];
        const int positions = axis.outputLength(length);
        std::vector<int> refined;
        refined.reserve(elementCount({sizeOf(sources), positions, axis.size}));
        for (int first = 0; first < sizeOf(sources); first += cells) {
            for (int position = 0; position < positions; ++position) {
                for (int cell = 0; cell < cells * axis.size; ++cell) {
                    const int outer = sources[first + cell / axis.size];
                    const int at = position * axis.stride - axis.padBefore + (cell % axis.size) * axis.dilation;
                    refined.push_back(outer < 0 || at < 0 || at >= length ? -1 : outer * length + at);
                }
            }
        }
        sources = std::move(refined);
        cells *= axis.size;
    }
    return sources;
}

} // namespace lutra
