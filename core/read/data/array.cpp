#include "core/read/data/array.hpp"

#include "core/base/error.hpp"
#include "core/base/job.hpp"

#include <algorithm>
#include <bit>

namespace lutra {
namespace {

/// Calls `action` with a null pointer of the element's C++ type.
template <typename Action>
auto withElementType(Array::Element element, const Action& action) {
    using enum Array::Element;
    switch (element) {
    case Float32:
        return action(static_cast<const float*>(nullptr));
    case Int64:
        return action(static_cast<const std::int64_t*>(nullptr));
    case Int32:
        return action(static_cast<const std::int32_t*>(nullptr));
    case Int16:
        return action(static_cast<const std::int16_t*>(nullptr));
    case Int8:
        return action(static_cast<const std::int8_t*>(nullptr));
    case UInt64:
        return action(static_cast<const std::uint64_t*>(nullptr));
    case UInt32:
        return action(static_cast<const std::uint32_t*>(nullptr));
    case UInt16:
        return action(static_cast<const std::uint16_t*>(nullptr));
    case UInt8:
        return action(static_cast<const std::uint8_t*>(nullptr));
    case Float64:
        break;
    }
    return action(static_cast<const double*>(nullptr));
}

} // namespace

std::size_t bytesOf(Array::Element element) {
    return withElementType(element, []<typename Number>(const Number*) { return sizeof(Number); });
}

Array::Array(Shape sampleShape, std::vector<double> values)
    : sampleShape_(std::move(sampleShape)), samples_(values.size() / sampleSize()) {
    if (samples_ * sampleSize() != values.size()) {
        fail("{} values are not whole samples of shape {}", values.size(), toString(sampleShape_));
    }
    const auto owner = std::make_shared<const std::vector<double>>(std::move(values));
    data_ = {owner, owner->data()};
}

Array::Array(Shape sampleShape, std::size_t samples, Element element, std::shared_ptr<const void> data)
    : sampleShape_(std::move(sampleShape)), samples_(samples), element_(element), data_(std::move(data)) {}

struct Array::Recipe {
    std::vector<Array> sources;
    Derivation derive;
};

Array Array::derived(Shape sampleShape, std::vector<Array> sources, Derivation derive) {
    Array array(std::move(sampleShape), sources.front().samples(), Element::Float64, nullptr);
    array.recipe_ = std::make_shared<const Recipe>(Recipe{std::move(sources), std::move(derive)});
    return array;
}

Array Array::held(const Job& job) const {
    return isDerived() ? recipe_->derive(recipe_->sources, job).reshaped(sampleShape_) : *this;
}

Array Array::derivedFrom(const std::function<Array(const Array&)>& pick) const {
    std::vector<Array> rows;
    std::ranges::transform(recipe_->sources, std::back_inserter(rows), pick);
    return recipe_->derive(rows, {.threads = 1}).reshaped(sampleShape_);
}

std::span<const double> Array::doubles() const {
    if (element_ != Element::Float64 || isDerived()) {
        throw std::logic_error("Array::doubles needs Float64 elements in memory");
    }
    return {static_cast<const double*>(data()), samples_ * sampleSize()};
}

void Array::read(std::size_t first, std::size_t count, double* out) const {
    if (isDerived()) {
        slice(first, count).read(0, count, out);
        return;
    }
    const std::size_t size = sampleSize();
    withElementType(element_, [&]<typename Number>(const Number*) {
        const Number* begin = static_cast<const Number*>(data()) + first * size;
        std::transform(begin, begin + count * size, out, [](Number value) { return static_cast<double>(value); });
    });
}

std::vector<double> Array::toVector() const {
    std::vector<double> values(samples_ * sampleSize());
    read(0, samples_, values.data());
    return values;
}

Array Array::slice(std::size_t first, std::size_t count) const {
    if (isDerived()) {
        return derivedFrom([&](const Array& source) { return source.slice(first, count); });
    }
    first = std::min(first, samples_);
    const char* begin = static_cast<const char*>(data()) + first * sampleSize() * bytesOf(element_);
    return {sampleShape_, std::min(count, samples_ - first), element_, {data_, begin}};
}

Array Array::taken(std::span<const std::size_t> rows) const {
    if (isDerived()) {
        return derivedFrom([&](const Array& source) { return source.taken(rows); });
    }
    const std::size_t rowBytes = sampleSize() * bytesOf(element_);
    const auto bytes = std::make_shared<std::vector<char>>();
    bytes->reserve(rows.size() * rowBytes);
    for (const std::size_t row : rows) {
        const char* first = static_cast<const char*>(data()) + row * rowBytes;
        bytes->insert(bytes->end(), first, first + rowBytes);
    }
    return {sampleShape_, rows.size(), element_, {bytes, bytes->data()}};
}

Array Array::reshaped(Shape sampleShape) const {
    if (elementCount(sampleShape) != sampleSize()) {
        fail("samples of shape {} cannot be reshaped to {}", toString(sampleShape_), toString(sampleShape));
    }
    Array view = *this;
    view.sampleShape_ = std::move(sampleShape);
    return view;
}

Hash Array::hash() const {
    Hasher hasher;
    hasher.add(samples_);
    std::vector<double> sample(sampleSize());
    for (std::size_t row = 0; row < samples_; ++row) {
        read(row, 1, sample.data());
        for (const double value : sample) {
            hasher.add(std::bit_cast<std::uint64_t>(value));
        }
    }
    return hasher.value();
}

} // namespace lutra
