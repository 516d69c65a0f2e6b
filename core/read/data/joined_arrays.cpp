#include "core/read/data/joined_arrays.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <cstring>

#include <sys/mman.h>
#include <unistd.h>

namespace lutra {
namespace {

Array::Element commonElement(const std::vector<Array>& arrays) {
    using enum Array::Element;
    if (std::ranges::count(arrays, arrays.front().element(), &Array::element) == std::ssize(arrays)) {
        return arrays.front().element();
    }
    const auto fitsSingle = [](const Array& array) {
        return array.element() == Float32 || bytesOf(array.element()) <= 2;
    };
    return std::ranges::all_of(arrays, fitsSingle) ? Float32 : Float64;
}

void copyAs(Array::Element element, const Array& array, char* out) {
    if (array.element() == element) {
        std::memcpy(out, array.data(), array.samples() * array.sampleSize() * bytesOf(element));
    } else if (element == Array::Element::Float64) {
        array.read(0, array.samples(), reinterpret_cast<double*>(out));
    } else {
        std::ranges::transform(array.toVector(), reinterpret_cast<float*>(out),
                               [](double value) { return static_cast<float>(value); });
    }
}

/// Hands the whole pages within an array's values back to the system.
void releasePages(const Array& array) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    void* start = const_cast<void*>(array.data());
    std::size_t bytes = array.samples() * array.sampleSize() * bytesOf(array.element());
    if (std::align(page, page, start, bytes) != nullptr) {
        madvise(start, bytes / page * page, MADV_DONTNEED);
    }
}

} // namespace

Array joined(std::vector<Array> arrays) {
    if (arrays.size() == 1) {
        return arrays.front();
    }
    const Array::Element element = commonElement(arrays);
    const Shape shape = arrays.front().sampleShape();
    const std::size_t sampleBytes = elementCount(shape) * bytesOf(element);
    const auto blockSamples = ceilDivide<std::size_t>(1 << 22, sampleBytes);
    std::size_t samples = 0;
    for (const Array& array : arrays) {
        samples += array.samples();
    }
    const std::shared_ptr<char[]> bytes = std::make_unique_for_overwrite<char[]>(samples * sampleBytes);
    char* next = bytes.get();
    for (Array& array : arrays) {
        const bool isLastUse = !array.isShared();
        for (std::size_t first = 0; first < array.samples(); first += blockSamples) {
            const Array block = array.slice(first, blockSamples);
            copyAs(element, block, next);
            next += block.samples() * sampleBytes;
            if (isLastUse) {
                releasePages(block);
            }
        }
        array = {};
    }
    return {shape, samples, element, {bytes, bytes.get()}};
}

} // namespace lutra
