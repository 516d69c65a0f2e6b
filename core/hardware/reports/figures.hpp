#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace lutra {

/// What is estimated and reported of a design. Latency and Ii are in cycles, Bram18 in blocks of 18 kbit.
enum class Figure { Latency, Ii, Lut, Ff, Dsp, Bram18 };

inline constexpr std::array allFigures{Figure::Latency, Figure::Ii,  Figure::Lut,
                                       Figure::Ff,      Figure::Dsp, Figure::Bram18};
inline constexpr std::array resourceFigures{Figure::Lut, Figure::Ff, Figure::Dsp, Figure::Bram18};

/// For files and flags: "latency", "ii", "lut", "ff", "dsp", "bram18".
std::string_view nameOf(Figure figure);
/// For people: "Latency", "II", "LUT", "FF", "DSP", "BRAM18".
std::string_view labelOf(Figure figure);
std::optional<Figure> findFigure(std::string_view name);

template <typename T>
struct PerFigure {
    T latency{};
    T ii{};
    T lut{};
    T ff{};
    T dsp{};
    T bram18{};

    T& operator[](Figure figure) { return this->*memberOf(figure); }
    const T& operator[](Figure figure) const { return this->*memberOf(figure); }
    bool operator==(const PerFigure&) const = default;

private:
    static constexpr T PerFigure::* memberOf(Figure figure) {
        constexpr std::array members{&PerFigure::latency, &PerFigure::ii,  &PerFigure::lut,
                                     &PerFigure::ff,      &PerFigure::dsp, &PerFigure::bram18};
        return members[static_cast<std::size_t>(figure)];
    }
};

using Figures = PerFigure<std::int64_t>;
/// A report seldom gives them all.
using ReportedFigures = PerFigure<std::optional<std::int64_t>>;

} // namespace lutra
