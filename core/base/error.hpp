#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace lutra {

/// A refused input or a failed job. The message is for the user: it names the cause and, if possible, the remedy.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
    throw Error(fmt::format(format, std::forward<Args>(args)...));
}

/// Sentences for the user about work that went ahead all the same.
using Notices = std::vector<std::string>;

} // namespace lutra
