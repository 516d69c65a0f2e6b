#pragma once

#include "core/base/hash.hpp"
#include "core/model/shape.hpp"

#include <functional>
#include <memory>
#include <span>

namespace lutra {

struct Job;

/// Immutable samples of one shape, row-major. Copies share their values.
class Array {
public:
    enum class Element { Float64, Float32, Int64, Int32, Int16, Int8, UInt64, UInt32, UInt16, UInt8 };

    /// No samples.
    Array() = default;
    /// `values` holds whole samples.
    Array(Shape sampleShape, std::vector<double> values);
    /// A view of aligned elements in this machine's byte order, which `data` keeps alive.
    Array(Shape sampleShape, std::size_t samples, Element element, std::shared_ptr<const void> data);
    /// Gives Float64 samples for some rows of the sources.
    using Derivation = std::function<Array(const std::vector<Array>& sources, const Job& job)>;
    /// Samples that take no memory, since they are worked out whenever they are read. Such an array has neither data()
    /// nor doubles(), but its slices and copies are ordinary.
    static Array derived(Shape sampleShape, std::vector<Array> sources, Derivation derive);
    bool isDerived() const { return recipe_ != nullptr; }
    /// The same samples, in memory.
    Array held(const Job& job) const;

    std::size_t samples() const { return samples_; }
    const Shape& sampleShape() const { return sampleShape_; }
    int sampleSize() const { return elementCount(sampleShape_); }
    Element element() const { return element_; }
    const void* data() const { return data_.get(); }
    /// Whether any other array or file's content has a part in its values.
    bool isShared() const { return data_.use_count() > 1; }
    /// All values of a Float64 array, such as a model's outputs.
    std::span<const double> doubles() const;

    /// Converts `count` samples, from `first` on, into `out`.
    void read(std::size_t first, std::size_t count, double* out) const;
    std::vector<double> toVector() const;

    /// A view of `count` samples.
    Array slice(std::size_t first, std::size_t count) const;
    /// A copy of the given samples.
    Array taken(std::span<const std::size_t> rows) const;
    /// A view with another shape of the same size.
    Array reshaped(Shape sampleShape) const;
    /// Of the sample count and the values; it reads them all.
    Hash hash() const;

private:
    struct Recipe;

    /// Derives the rows that `pick` takes of each source, on this thread.
    Array derivedFrom(const std::function<Array(const Array&)>& pick) const;

    Shape sampleShape_;
    std::size_t samples_ = 0;
    Element element_ = Element::Float64;
    std::shared_ptr<const void> data_;
    std::shared_ptr<const Recipe> recipe_;
};

std::size_t bytesOf(Array::Element element);

} // namespace lutra
