#pragma once

#include <span>
#include <string_view>

namespace lutra::fuzz {

struct Parser {
    /// Also the name of its folder in tests/fuzz/cases.
    std::string_view name;
    /// Throws an Error for input that is refused. Any other exception is a fault, as is a crash.
    void (*read)(std::string_view bytes) = nullptr;
    bool readsText = true;
};

std::span<const Parser> allParsers();

/// False if the parser refuses the bytes.
bool accepts(const Parser& parser, std::string_view bytes);

} // namespace lutra::fuzz
