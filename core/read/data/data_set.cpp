#include "core/read/data/data_set.hpp"

#include "core/base/utility.hpp"

namespace lutra {
namespace {

/// The same data set with `change` applied to each of its arrays.
template <typename Change>
DataSet transformed(DataSet data, const Change& change) {
    for (Array& input : data.inputs) {
        input = change(input);
    }
    if (data.labels) {
        data.labels->classes = change(data.labels->classes);
    }
    if (data.targets) {
        data.targets = change(*data.targets);
    }
    if (data.eventWeights) {
        data.eventWeights = change(*data.eventWeights);
    }
    return data;
}

} // namespace

Labels Labels::of(Kind kind, std::size_t samples, std::vector<std::int32_t> indices, std::vector<std::string> names,
                  Order order) {
    const Shape shape{static_cast<int>(indices.size() / samples)};
    const auto owner = std::make_shared<const std::vector<std::int32_t>>(std::move(indices));
    return {kind, Array(shape, samples, Array::Element::Int32, {owner, owner->data()}), std::move(names), order};
}

std::span<const std::int32_t> Labels::indices() const {
    return {static_cast<const std::int32_t*>(classes.data()), classes.samples() * classes.sampleSize()};
}

ClassLayout ClassLayout::of(const Shape& shape, int classAxis) {
    if (classAxis >= sizeOf(shape)) {
        return {.positions = elementCount(shape)};
    }
    return {elementCount(shape) / shape[classAxis], shape[classAxis],
            elementCount(shape, classAxis + 1, sizeOf(shape))};
}

std::span<const std::int32_t> DataSet::sampleClasses() const {
    return labels && labels->kind != Labels::Kind::Pixels ? labels->indices() : std::span<const std::int32_t>();
}

DataSet DataSet::slice(std::size_t first, std::size_t count) const {
    return transformed(*this, [&](const Array& array) { return array.slice(first, count); });
}

DataSet DataSet::taken(std::span<const std::size_t> rows) const {
    return transformed(*this, [&](const Array& array) { return array.taken(rows); });
}

Hash DataSet::hash() const {
    Hasher hasher;
    for (const Array& input : inputs) {
        hasher.add(input.hash());
    }
    hasher.add(output).add(labels ? labels->classes.hash() : 0).add(targets ? targets->hash() : 0);
    if (eventWeights) {
        hasher.add(eventWeights->hash());
    }
    if (!builtScore.empty()) {
        hasher.add(builtScore);
    }
    return hasher.value();
}

} // namespace lutra
