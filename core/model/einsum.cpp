#include "core/model/einsum.hpp"

#include "core/base/error.hpp"

namespace lutra {

EinsumEquation::EinsumEquation(std::string_view text, const Shape& leftShape, const Shape& rightShape) {
    const std::size_t comma = text.find(',');
    const std::size_t arrow = text.find("->");
    if (arrow == std::string_view::npos || comma > arrow) {
        fail("the equation '{}' is not of the form 'ab,bc->ac'", text);
    }
    left = text.substr(0, comma);
    right = text.substr(comma + 1, arrow - comma - 1);
    output = text.substr(arrow + 2);

    const auto record = [&](const std::string& letters, const Shape& shape) {
        bool fits = letters.size() == shape.size();
        for (std::size_t i = 0; fits && i < letters.size(); ++i) {
            fits = letters.find(letters[i]) == i && extents.emplace(letters[i], shape[i]).first->second == shape[i];
        }
        if (!fits) {
            fail("the equation '{}' does not fit the shapes {} and {}", text, toString(leftShape),
                 toString(rightShape));
        }
    };
    record(left, leftShape);
    record(right, rightShape);
    for (std::size_t i = 0; i < output.size(); ++i) {
        if (!extents.contains(output[i]) || output.find(output[i]) != i) {
            fail("the output of the equation '{}' has an unknown or repeated letter", text);
        }
    }
}

Shape EinsumEquation::shapeOf(std::string_view letters) const {
    Shape shape;
    for (const char letter : letters) {
        shape.push_back(extents.at(letter));
    }
    return shape;
}

} // namespace lutra
