#include "core/project/store/records.hpp"

namespace lutra {

Hash hashOf(const Design& design) {
    Hasher hasher;
    const auto add = [&](const std::map<Design::Key, Setting>& entries) {
        for (const auto& [key, value] : entries) {
            hasher.add(static_cast<std::uint64_t>(key.scope.level))
                .add(key.scope.name)
                .add(key.knob)
                .add(toString(value));
        }
    };
    add(design.entries());
    if (!design.settled().empty()) {
        hasher.add(std::string_view("settled"));
        add(design.settled());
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
