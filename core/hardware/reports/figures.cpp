#include "core/hardware/reports/figures.hpp"

namespace lutra {

std::string_view nameOf(Figure figure) {
    static constexpr PerFigure<std::string_view> names{"latency", "ii", "lut", "ff", "dsp", "bram18"};
    return names[figure];
}

std::string_view labelOf(Figure figure) {
    static constexpr PerFigure<std::string_view> labels{"Latency", "II", "LUT", "FF", "DSP", "BRAM18"};
    return labels[figure];
}

std::optional<Figure> findFigure(std::string_view name) {
    for (const Figure figure : allFigures) {
        if (nameOf(figure) == name) {
            return figure;
        }
    }
    return std::nullopt;
}

} // namespace lutra
