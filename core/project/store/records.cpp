#include "core/project/store/records.hpp"

#include "core/project/store/format_1.hpp"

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
    // Format 1 had one set of defaults, which its keys therefore leave out.
    static const Design ofFormat1 = withFormat1Defaults({});
    if (design.settled() != ofFormat1.settled()) {
        hasher.add(std::string_view("settled"));
        add(design.settled());
    }
    if (design.weights()) {
        hasher.add(std::string_view("weights")).add(design.weights()->hash());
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
