#pragma once

#include "core/base/hash.hpp"
#include "core/base/number/fixed_type.hpp"
#include "core/model/shape.hpp"

#include <memory>
#include <span>

namespace lutra {

/// The type of an element that is pruned: whatever is cast to it becomes zero.
inline constexpr FixedType noBits{.width = 0, .integer = 0, .isSigned = false};

/// A type for each element of a tensor, against which it is broadcast as in NumPy. It never changes, and copies share
/// their types.
class ElementTypes {
public:
    /// A type whose width is below 1 becomes noBits. Throws an Error if the number of types is not that of the shape,
    /// or if no type of maxWidth bits holds them all.
    ElementTypes(Shape shape, std::vector<FixedType> types);
    /// A plain list.
    explicit ElementTypes(const std::vector<FixedType>& types);

    const Shape& shape() const { return shape_; }
    int size() const { return static_cast<int>(types_->size()); }
    std::span<const FixedType> types() const { return *types_; }
    const FixedType& operator[](int index) const { return (*types_)[index]; }
    /// The narrowest type that holds every value of every element. It has at least one bit.
    const FixedType& container() const { return container_; }
    Hash hash() const { return hash_; }

    /// The code in the container of the value code * 2^-fraction, after the cast to the type at an index.
    Wide cast(int index, Wide code, int fraction) const;
    /// A code of the type at an index as a code of the container.
    Wide contained(int index, Wide code) const;

    /// Element i of the result is element `sources[i]`.
    ElementTypes gathered(Shape shape, const std::vector<int>& sources) const;
    /// One type for each element of a tensor. A plain list may have one for each element or for each position on
    /// `channelAxis`; other shapes are broadcast. Throws an Error that says which counts would do.
    ElementTypes spreadOver(const Shape& shape, int channelAxis) const;
    /// The same types without the leading axes along which they repeat. If they were spread over a tensor, its element
    /// i then has the type at i modulo size().
    ElementTypes shortened() const;

    bool operator==(const ElementTypes& other) const;

private:
    Shape shape_;
    std::shared_ptr<const std::vector<FixedType>> types_;
    FixedType container_;
    Hash hash_ = 0;
};

/// Lists in brackets, one level for each axis: "[ap_fixed<8,3>, none, ap_ufixed<4,0>]".
std::string toString(const ElementTypes& types);
/// For tight places: "0-8 bits".
std::string toShortString(const ElementTypes& types);
/// Reads what toString writes, with types in any spelling of parseFixedType. Throws an Error that names the entry.
ElementTypes parseElementTypes(std::string_view text);
/// One entry of such a list: a type, or "none" for noBits.
FixedType parseElementType(std::string_view text);
std::string elementTypeText(const FixedType& type);

} // namespace lutra
