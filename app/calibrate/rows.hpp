#pragma once

#include "core/hardware/estimate/circuit_cost.hpp"

#include <filesystem>

namespace lutra::calibrate {

/// A table's figures need not be whole, for some are averages.
using Results = PerFigure<std::optional<double>>;

/// One of hls4ml's layers, as a table describes it. Sizes that the table leaves out are 0 or empty.
struct RowLayer {
    std::string kind;
    std::string op;
    /// Channels for layers with a window, features and units for recurrent ones, and otherwise elements.
    int inputs = 0;
    int outputs = 0;
    Shape inputSize;
    Shape outputSize;
    Shape kernel;
    int steps = 0;
    bool returnsSequences = false;
    int channels = 0;
    int tableSize = 0;
    int parallelFactor = 0;
    std::optional<FixedType> input;
    std::optional<FixedType> weight;
    std::optional<FixedType> accumulator;
    std::optional<FixedType> output;
    int reuse = 1;
    int recurrentReuse = 1;
    Strategy strategy = Strategy::Latency;
    std::optional<double> zeroShare;
    /// The weights with 0, 1, 2, 3 and more non-zero signed digits; empty if they were not published.
    std::vector<double> digitCounts;
    std::optional<double> hardProducts;

    Results results;
};

/// A synthesised design, or a layer that was synthesised alone.
struct Row {
    std::string id;
    /// These three only weight, split and tabulate the rows; no estimate depends on them.
    std::string group;
    std::string family;
    std::string architecture;

    Target target;
    std::optional<double> clockMargin;
    circuit::Multipliers multipliers = circuit::Multipliers::Auto;
    /// Each element has its own width, of which the types give the largest.
    bool hasElementWidths = false;
    /// Its kernels are not those of any release.
    bool hasForeignKernels = false;
    std::vector<RowLayer> layers;

    Results hls;
    Results fifos;
    Results synthesis;
};

/// Reads tables of designs and of layers, one JSON object a line. A layer's results join its design, if that has been
/// read before it. Any field may be null or missing. Throws an Error that names the line if one is malformed.
std::vector<Row> readRows(const std::vector<std::filesystem::path>& files);

} // namespace lutra::calibrate
