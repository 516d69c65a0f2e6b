#pragma once

#include "core/model/shape.hpp"

#include <map>
#include <string_view>

namespace lutra {

/// An equation such as "ab,bc->ac", checked against its operands.
struct EinsumEquation {
    std::string left;
    std::string right;
    std::string output;
    std::map<char, int> extents;

    /// Throws an Error if the equation is malformed or does not fit the shapes.
    EinsumEquation(std::string_view text, const Shape& leftShape, const Shape& rightShape);
    Shape shapeOf(std::string_view letters) const;
};

} // namespace lutra
