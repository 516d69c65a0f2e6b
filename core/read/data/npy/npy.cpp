#include "core/read/data/npy/npy.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/read/data/npy/header.hpp"
#include "core/read/data/text/encoding.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <numeric>

namespace lutra {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

struct NativeType {
    char kind;
    Array::Element element;
};

using enum Array::Element;
constexpr std::array<NativeType, 11> nativeTypes{{{'f', Float64},
                                                  {'f', Float32},
                                                  {'i', Int64},
                                                  {'i', Int32},
                                                  {'i', Int16},
                                                  {'i', Int8},
                                                  {'u', UInt64},
                                                  {'u', UInt32},
                                                  {'u', UInt16},
                                                  {'u', UInt8},
                                                  {'b', UInt8}}};

template <typename Number>
Number load(const char* at, bool bigEndian, std::size_t bytes = sizeof(Number)) {
    std::array<char, sizeof(Number)> copy{};
    if (bigEndian) {
        std::reverse_copy(at, at + bytes, copy.begin());
    } else {
        std::copy_n(at, bytes, copy.begin());
    }
    Number number;
    std::memcpy(&number, copy.data(), sizeof number);
    return number;
}

double fromHalf(std::uint16_t bits) {
    const int exponent = bits >> 10 & 0x1f;
    const int fraction = bits & 0x3ff;
    double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 0x400, exponent - 25);
    if (exponent == 0x1f) {
        magnitude = fraction == 0 ? std::numeric_limits<double>::infinity() : notANumber;
    }
    return bits >> 15 ? -magnitude : magnitude;
}

double realAt(const char* at, std::size_t bytes, bool bigEndian) {
    switch (bytes) {
    case 2:
        return fromHalf(load<std::uint16_t>(at, bigEndian));
    case 4:
        return load<float>(at, bigEndian);
    case 8:
        return load<double>(at, bigEndian);
    default:
        return static_cast<double>(load<long double>(at, bigEndian));
    }
}

double numberAt(const char* at, const NpyField& field) {
    if (field.kind == 'f') {
        return realAt(at, field.bytes, field.bigEndian);
    }
    if (field.kind == 'c') {
        const std::size_t half = field.bytes / 2;
        if (realAt(at + half, half, field.bigEndian) != 0) {
            fail("the array holds complex numbers; save their real and imaginary parts as separate columns");
        }
        return realAt(at, half, field.bigEndian);
    }
    const auto bits = load<std::uint64_t>(at, field.bigEndian, field.bytes);
    const std::size_t spare = 64 - 8 * field.bytes;
    return field.kind == 'i' ? static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare)
                             : static_cast<double>(bits);
}

std::string textAt(const char* at, const NpyField& field) {
    const char* charset = field.kind == 'S' ? "UTF-8" : field.bigEndian ? "UTF-32BE" : "UTF-32LE";
    const std::string padded = asUtf8({at, field.bytes}, charset);
    return padded.substr(0, padded.find('\0'));
}

std::optional<Array> viewInPlace(const FileBytes& bytes, const NpyHeader& header, const Shape& shape) {
    const NpyField& field = header.fields.front();
    const char* values = bytes.view.data();
    if (header.isRecord || field.bigEndian || (header.fortranOrder && elementCount(shape) > 1) ||
        std::bit_cast<std::uintptr_t>(values) % field.bytes != 0) {
        return std::nullopt;
    }
    for (const NativeType& type : nativeTypes) {
        if (type.kind == field.kind && bytesOf(type.element) == field.bytes) {
            return Array(shape, header.shape.front(), type.element, {bytes.owner, values});
        }
    }
    return std::nullopt;
}

/// For each item of a sample in row-major order, how many items it lies after the sample's first.
std::vector<std::size_t> itemOffsets(const NpyHeader& header, const Shape& shape) {
    std::vector<std::size_t> offsets(elementCount(shape));
    std::iota(offsets.begin(), offsets.end(), 0);
    if (header.fortranOrder && !shape.empty()) {
        std::vector<int> reversedAxes(shape.size());
        std::iota(reversedAxes.rbegin(), reversedAxes.rend(), 0);
        const std::vector<int> sources = transposeSources({shape.rbegin(), shape.rend()}, reversedAxes);
        std::transform(sources.begin(), sources.end(), offsets.begin(),
                       [&](int source) { return source * header.shape.front(); });
    }
    return offsets;
}

Sheet converted(std::string_view values, const NpyHeader& header, Shape shape) {
    const std::vector<std::size_t> offsets = itemOffsets(header, shape);
    const std::size_t rows = header.shape.front();
    const std::size_t rowStride = header.fortranOrder ? 1 : offsets.size();
    const bool hasText = std::any_of(header.fields.begin(), header.fields.end(), std::mem_fn(&NpyField::isText));
    if (hasText && offsets.size() > 1) {
        fail("an array of text must have one entry a sample, but its shape is {}", extentsText(header.shape));
    }
    Sheet sheet;
    std::vector<double> numbers;
    numbers.reserve(rows * offsets.size() * header.fields.size());
    for (std::size_t row = 0; row < rows; ++row) {
        for (const std::size_t offset : offsets) {
            const char* item = values.data() + (row * rowStride + offset) * header.itemBytes;
            for (int column = 0; column < sizeOf(header.fields); ++column) {
                const NpyField& field = header.fields[column];
                if (field.isText()) {
                    sheet.words[column].push_back(textAt(item + field.offset, field));
                }
                numbers.push_back(field.isText() ? notANumber : numberAt(item + field.offset, field));
            }
        }
    }
    if (header.isRecord) {
        shape.push_back(sizeOf(header.fields));
        for (const NpyField& field : header.fields) {
            sheet.columnNames.push_back(field.name);
        }
    }
    sheet.numbers = Array(std::move(shape), std::move(numbers));
    return sheet;
}

} // namespace

Sheet readNpy(const FileBytes& bytes) {
    const NpyHeader header = parseNpyHeader(bytes.view);
    return readNpyValues(header, {bytes.view.substr(header.dataOffset), bytes.owner});
}

Sheet readNpyValues(const NpyHeader& header, const FileBytes& values) {
    const Shape shape = sampleShapeOf(header.shape);
    const std::size_t rowsPresent = values.view.size() / header.itemBytes / elementCount(shape);
    if (rowsPresent < static_cast<std::size_t>(header.shape.front())) {
        fail("the file is cut short: its shape is {}, but it holds the values of only {} samples",
             extentsText(header.shape), rowsPresent);
    }
    if (auto view = viewInPlace(values, header, shape)) {
        return {.numbers = std::move(*view)};
    }
    return converted(values.view, header, shape);
}

std::string npyHeader(const Array& array) {
    const auto* type = std::find_if(nativeTypes.begin(), nativeTypes.end(),
                                    [&](const NativeType& native) { return native.element == array.element(); });
    const std::size_t bytes = bytesOf(array.element());
    std::string header = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': {}, }}",
                                     bytes == 1 ? '|' : '<', type->kind, bytes, Sheet{.numbers = array}.shapeText());
    constexpr std::size_t alignment = 64;
    constexpr std::size_t prefixBytes = npyMagic.size() + 4;
    header.resize(ceilDivide(prefixBytes + header.size() + 1, alignment) * alignment - prefixBytes, ' ');
    header.back() = '\n';

    std::string file(npyMagic);
    file += {'\1', '\0', static_cast<char>(header.size() & 0xff), static_cast<char>(header.size() >> 8)};
    return file + header;
}

std::string toNpy(const Array& array) {
    std::string file = npyHeader(array);
    file.append(static_cast<const char*>(array.data()),
                array.samples() * array.sampleSize() * bytesOf(array.element()));
    return file;
}

} // namespace lutra
