#include "core/model/element_types.hpp"

#include "core/base/error.hpp"
#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"

#include <algorithm>
#include <optional>

namespace lutra {
namespace {

FixedType hullOf(std::span<const FixedType> types) {
    std::optional<FixedType> hull;
    for (const FixedType& type : types) {
        if (type != noBits) {
            hull = holdingBoth(hull.value_or(type), type);
        }
    }
    if (hull && hull->width > maxWidth) {
        fail("the types of the elements span {} bits together, and the limit is {}", hull->width, maxWidth);
    }
    return hull.value_or(FixedType{.width = 1, .integer = 1, .isSigned = false});
}

bool broadcastsTo(const Shape& from, const Shape& to) {
    return from.size() <= to.size() &&
           std::equal(from.rbegin(), from.rend(), to.rbegin(), [](int a, int b) { return a == 1 || a == b; });
}

std::string countsThatFit(const Shape& shape, int channelAxis) {
    const int size = elementCount(shape);
    if (shape.empty() || shape[channelAxis] == size) {
        return fmt::format("give {}, one for each element", size);
    }
    return fmt::format("give {}, one for each channel, or {}, one for each element of {}", shape[channelAxis], size,
                       toString(shape));
}

} // namespace

ElementTypes::ElementTypes(Shape shape, std::vector<FixedType> types) : shape_(std::move(shape)) {
    if (elementCount(shape_) != sizeOf(types)) {
        fail("{} types do not fill the shape {}", types.size(), toString(shape_));
    }
    Hasher hasher;
    hasher.add(toString(shape_));
    for (FixedType& type : types) {
        type = type.width < 1 ? noBits : type;
        if (type.width > maxWidth || type.integer < -maxIntegerBits || type.integer > maxIntegerBits) {
            fail("the bits of an element's type, {}, are out of range", toString(type));
        }
        hasher.add(type.width).add(type.integer).add(type.isSigned ? 1 : 0);
        hasher.add(static_cast<std::uint64_t>(type.rounding)).add(static_cast<std::uint64_t>(type.overflow));
    }
    hash_ = hasher.value();
    container_ = hullOf(types);
    types_ = std::make_shared<const std::vector<FixedType>>(std::move(types));
}

ElementTypes::ElementTypes(const std::vector<FixedType>& types) : ElementTypes({sizeOf(types)}, types) {}

Wide ElementTypes::cast(int index, Wide code, int fraction) const {
    return contained(index, castCode(code, fraction, (*this)[index]));
}

Wide ElementTypes::contained(int index, Wide code) const {
    return code == 0 ? 0 : shiftLeft(code, container_.fraction() - (*this)[index].fraction());
}

ElementTypes ElementTypes::gathered(Shape shape, const std::vector<int>& sources) const {
    std::vector<FixedType> types;
    types.reserve(sources.size());
    for (const int source : sources) {
        types.push_back((*this)[source]);
    }
    return {std::move(shape), std::move(types)};
}

ElementTypes ElementTypes::spreadOver(const Shape& shape, int channelAxis) const {
    Shape own = shape_;
    const bool isList = shape_.size() == 1;
    if (isList && size() == elementCount(shape)) {
        own = shape;
    } else if (isList && !shape.empty() && size() == shape[channelAxis]) {
        own.resize(shape.size() - channelAxis, 1);
    } else if (isList && !broadcastsTo(own, shape)) {
        fail("the list has {} types; {}", size(), countsThatFit(shape, channelAxis));
    } else if (!broadcastsTo(own, shape)) {
        fail("the types have the shape {}, which does not fit {}", toString(shape_), toString(shape));
    }
    return gathered(shape, broadcastSources(own, shape));
}

ElementTypes ElementTypes::shortened() const {
    Shape shape = shape_;
    std::span<const FixedType> kept = types();
    while (!shape.empty()) {
        const std::size_t period = kept.size() / shape.front();
        if (!std::ranges::equal(kept.subspan(period), kept.first(kept.size() - period))) {
            break;
        }
        kept = kept.first(period);
        shape.erase(shape.begin());
    }
    return {shape, {kept.begin(), kept.end()}};
}

bool ElementTypes::operator==(const ElementTypes& other) const {
    return hash_ == other.hash_ && shape_ == other.shape_ && (types_ == other.types_ || *types_ == *other.types_);
}

} // namespace lutra
