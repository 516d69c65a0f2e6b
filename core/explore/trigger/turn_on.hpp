#pragma once

#include "core/explore/trigger/trigger_report.hpp"

namespace lutra {

/// How to cut a column's values into bins.
struct Binning {
    /// About so many, with round edges.
    int count = 16;
    /// If there are any, these serve instead. They ascend.
    std::vector<double> edges;
};

/// Reads a number of bins, or edges such as "0,20,40,80". An empty text gives the default. Throws an Error.
Binning parseBinning(std::string_view text);

/// The share of each signal that passes, in bins of a column.
struct TurnOn {
    struct Bin {
        std::size_t samples = 0;
        /// Each at its own threshold. NaN in a bin without weight.
        MeasuredShare inFloat;
        MeasuredShare inDesign;
    };
    struct Curve {
        std::string name;
        std::vector<Bin> bins;
    };

    std::string column;
    /// A bin holds its low edge, and the last also its high edge.
    std::vector<double> edges;
    /// One for each of the report's signals.
    std::vector<Curve> curves;
};

/// `report` is of the same evaluator and design. `values` has one number for each sample.
TurnOn turnOnAlong(const std::vector<double>& values, const Binning& binning, const TriggerReport& report,
                   const Evaluator& evaluator, const Design& design, const Job& job = {});

} // namespace lutra
