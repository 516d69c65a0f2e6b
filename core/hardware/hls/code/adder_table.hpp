#pragma once

#include "core/hardware/schedule/product_graphs.hpp"

namespace lutra::hls {

/// The graphs of a product as the tables that resources/hls/kernels/adders.h walks, and describes.
struct AdderTable {
    static constexpr int columns = 7;

    /// Row after row.
    std::vector<int> cells;
    /// At least one.
    std::vector<Wide> constants;
    int wordBits = 2;
    int firstRounded = 0;
    int endRounded = 0;

    int rows() const { return static_cast<int>(cells.size()) / columns; }
};

AdderTable adderTableOf(const ProductGraphs& graphs);

} // namespace lutra::hls
