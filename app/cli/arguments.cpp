#include "app/cli/arguments.hpp"

#include "core/base/quantity.hpp"
#include "core/base/text.hpp"

#include <fmt/format.h>

namespace lutra::cli {

void Arguments::add(const std::string& option, std::string value) {
    values_[option].push_back(std::move(value));
}

const std::vector<std::string>& Arguments::all(std::string_view option) const {
    static const std::vector<std::string> none;
    const auto found = values_.find(option);
    return found == values_.end() ? none : found->second;
}

std::string Arguments::text(std::string_view option, std::string_view fallback) const {
    return has(option) ? all(option).back() : std::string(fallback);
}

std::optional<int> Arguments::integer(std::string_view option, int least, int most) const {
    if (!has(option)) {
        return std::nullopt;
    }
    const auto number = parseInteger(text(option));
    if (!number || *number < least || *number > most) {
        throw UsageError(
            fmt::format("{} takes a whole number from {} to {}, not '{}'", option, least, most, text(option)));
    }
    return static_cast<int>(*number);
}

std::optional<double> Arguments::real(std::string_view option, double least, double most) const {
    if (!has(option)) {
        return std::nullopt;
    }
    const auto number = parseShare(text(option));
    if (!number || !(*number >= least && *number <= most)) {
        throw UsageError(fmt::format("{} takes a number from {} to {}, not '{}'", option, least, most, text(option)));
    }
    return number;
}

} // namespace lutra::cli
