#pragma once

#include "core/read/data/data_set.hpp"

namespace lutra {

/// Where a design's scored output leaves that of the float model, which no average shows.
struct Departures {
    /// The element in which a row differs most.
    struct Row {
        /// Of the user's data, from 0.
        std::size_t row = 0;
        int element = 0;
        double inFloat = 0;
        double inFixed = 0;
    };
    /// Of the rows that float ranks highest by a score, those that the design ranks there too.
    struct Tail {
        /// Of all rows.
        double share = 0;
        /// For each score.
        int rows = 0;
        /// As shares of these: the mean over the scores, and the least.
        double kept = 0;
        double leastKept = 0;
        int leastScore = 0;
    };

    /// The largest first.
    std::vector<Row> rows;
    /// The widest first. One that would hold no row is left out.
    std::vector<Tail> tails;
    /// The one score is the mean squared error of a reconstruction. Otherwise each element of the output is a score.
    bool ranksAnomalies = false;
};

/// `rows` gives the number of each row in the user's data. With `reconstructed`, which is what the output should be,
/// the tails are those of the anomaly score. `rate` is the narrowest tail's share of the rows, or of their `weights`.
Departures departuresOf(const Array& inFloat, const Array& inFixed, std::span<const std::size_t> rows,
                        const std::optional<Array>& reconstructed, double rate, std::span<const double> weights = {});

/// A line for each tail, and one for each row.
std::string describe(const Departures& departures);

/// The rows in descending order: of the anomaly score if the output reconstructs something, and else of each value.
std::vector<std::vector<std::uint32_t>> rankingsOf(const Array& outputs, const std::optional<Array>& reconstructed);

} // namespace lutra
