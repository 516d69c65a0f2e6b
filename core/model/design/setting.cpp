#include "core/model/design/setting.hpp"

#include "core/base/utility.hpp"

#include <fmt/format.h>

namespace lutra {

std::optional<FixedType> containerOf(const Setting& setting) {
    if (const auto* each = std::get_if<ElementTypes>(&setting)) {
        return each->container();
    }
    const auto* type = std::get_if<FixedType>(&setting);
    return type != nullptr ? std::optional(*type) : std::nullopt;
}

std::string toString(const Setting& setting) {
    return std::visit(Overloaded{[](Automatic) { return std::string("auto"); },
                                 [](Grown) { return std::string("grow"); },
                                 [](const FixedType& type) { return toString(type); },
                                 [](const ElementTypes& types) { return toString(types); },
                                 [](const auto& plain) { return fmt::format("{}", plain); }},
                      setting);
}

} // namespace lutra
