#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lutra {

using Hash = std::uint64_t;

/// A 64-bit fingerprint for cache keys. Project files store it, so its values must never change.
class Hasher {
public:
    Hasher& add(std::uint64_t word);
    Hasher& add(std::string_view bytes);
    Hash value() const { return state_; }

private:
    Hash state_ = 0x4c75747261ULL;
};

/// Sixteen hexadecimal digits.
std::string toHex(Hash hash);

} // namespace lutra
