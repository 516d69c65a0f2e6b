#include "core/explore/compress/training/chords.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <mutex>
#include <vector>

namespace lutra::training {
namespace {

std::vector<float> makeChords(TableFunction function) {
    // Sums and squares of this stay finite.
    constexpr double largest = 1e15;
    const auto bounded = [&](double y) { return std::isnan(y) ? 0 : std::clamp(y, -largest, largest); };
    std::vector<float> chords;
    for (std::uint32_t piece = 0; piece < 1U << (32 - chordShift); ++piece) {
        const double from = std::bit_cast<float>(piece << chordShift);
        const double to = std::bit_cast<float>((piece + 1) << chordShift);
        const double start = bounded(evaluate(function, from));
        // Near zero the ends of a piece are too close to tell the slope.
        constexpr double leastRun = 1e-10;
        const double run = std::copysign(std::max(std::abs(to - from), leastRun), from);
        chords.push_back(static_cast<float>(start));
        chords.push_back(static_cast<float>(bounded((bounded(evaluate(function, from + run)) - start) / run)));
    }
    return chords;
}

} // namespace

const float* chordsOf(TableFunction function) {
    struct Made {
        std::once_flag once;
        std::vector<float> chords;
    };
    static std::array<Made, static_cast<std::size_t>(TableFunction::Log) + 1> all;
    Made& made = all.at(static_cast<std::size_t>(function));
    std::call_once(made.once, [&] { made.chords = makeChords(function); });
    return made.chords.data();
}

} // namespace lutra::training
