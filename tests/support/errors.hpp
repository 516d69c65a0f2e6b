#pragma once

#include "core/base/error.hpp"

#include <string>

namespace lutra::testing {

/// The message of the Error that `action` throws, or "(no error)".
template <typename Action>
std::string errorOf(const Action& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "(no error)";
}

} // namespace lutra::testing
