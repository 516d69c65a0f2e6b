#include "core/base/hash.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>

namespace lutra {

Hasher& Hasher::add(std::uint64_t word) {
    // The finaliser of SplitMix64: a bijection in which every input bit reaches every output bit.
    std::uint64_t mixed = (state_ + 0x9e3779b97f4a7c15ULL) ^ word;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9ULL;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebULL;
    state_ = mixed ^ (mixed >> 31);
    return *this;
}

Hasher& Hasher::add(std::string_view bytes) {
    static_assert(std::endian::native == std::endian::little);
    add(bytes.size());
    std::uint64_t word = 0;
    for (; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
        std::memcpy(&word, bytes.data(), sizeof word);
        add(word);
    }
    word = 0;
    if (!bytes.empty()) {
        std::memcpy(&word, bytes.data(), bytes.size());
    }
    return add(word);
}

std::string toHex(Hash hash) {
    return fmt::format("{:016x}", hash);
}

} // namespace lutra
