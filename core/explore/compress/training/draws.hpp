#pragma once

#include <random>

namespace lutra::training {

/// Seeded random numbers that are the same with every standard library.
class Draws {
public:
    explicit Draws(std::uint64_t seed) : engine_(seed) {}

    std::size_t below(std::size_t count) { return engine_() % count; }
    bool oneIn(std::size_t chances) { return below(chances) == 0; }
    /// From -1 to 1.
    double even() { return static_cast<double>(engine_() >> 11) * 0x1p-52 - 1; }

private:
    std::mt19937_64 engine_;
};

} // namespace lutra::training
