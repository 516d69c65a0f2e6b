#include "core/model/design/setting.hpp"

#include "core/base/utility.hpp"

#include <fmt/core.h>

namespace lutra {

std::string toString(const Setting& setting) {
    return std::visit(Overloaded{[](Automatic) { return std::string("auto"); },
                                 [](Grown) { return std::string("grow"); },
                                 [](const FixedType& type) { return toString(type); },
                                 [](const auto& plain) { return fmt::format("{}", plain); }},
                      setting);
}

} // namespace lutra
