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
    constexpr std::size_t mostFunctions = 64;
    static std::array<std::once_flag, mostFunctions> made;
    static std::array<std::vector<float>, mostFunctions> chords;
    const auto index = static_cast<std::size_t>(function);
    std::call_once(made.at(index), [&] { chords[index] = makeChords(function); });
    return chords[index].data();
}

} // namespace lutra::training
