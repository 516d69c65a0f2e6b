#pragma once

namespace lutra {

/// A visitor for std::visit, made of one lambda an alternative.
template <typename... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};
template <typename... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

/// The size of a container as an int, in which axes, elements, layers and values are counted.
template <typename Container>
constexpr int sizeOf(const Container& container) {
    return static_cast<int>(container.size());
}

/// The quotient of two positive numbers, rounded up.
template <typename Integer>
constexpr Integer ceilDivide(Integer dividend, Integer divisor) {
    return (dividend + divisor - 1) / divisor;
}

} // namespace lutra
