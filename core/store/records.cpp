#include "core/store/records.hpp"

namespace lutra {

Hash hashOf(const Design& design) {
    Hasher hasher;
    for (const auto& [key, value] : design.entries()) {
        hasher.add(static_cast<std::uint64_t>(key.scope.level)).add(key.scope.name).add(key.knob).add(toString(value));
    }
    return hasher.value();
}

std::optional<double> findValue(const MetricValues& values, std::string_view metric) {
    for (const auto& [id, value] : values) {
        if (id == metric) {
            return value;
        }
    }
    return std::nullopt;
}

} // namespace lutra
