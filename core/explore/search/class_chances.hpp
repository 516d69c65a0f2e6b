#pragma once

#include "core/explore/search/row_weights.hpp"

namespace lutra {

/// A classifier's float outputs as logarithms of odds, one a class for each row.
struct Logits {
    /// Two for a model with a single score.
    int classes = 2;
    /// A single score above this means the second class.
    double threshold = 0;
    std::vector<double> values;

    /// `scores` are probabilities if they all lie from 0 to 1, and else logits already.
    static Logits of(const Array& scores);
    Logits taken(std::span<const std::size_t> rows) const;
    std::size_t rows() const { return values.size() / classes; }
};

/// How logits become the chance of each class. A model may be more or less sure of itself than its labels bear out.
struct ChanceModel {
    /// The factor of the logits.
    double sharpness = 1;
    /// The share of labels that have nothing to do with the logits.
    double noise = 0;
    /// One a class, for data whose classes are mixed otherwise than in training.
    std::vector<double> offsets;

    /// One a class for each row.
    std::vector<double> chancesOf(const Logits& logits) const;
};

/// The flattest and the sharpest model that the labels leave plausible. With few labels they lie far apart.
/// `weights` is RowWeights::ofRows.
std::vector<ChanceModel> plausibleChanceModels(const Logits& logits, std::span<const std::int32_t> labels,
                                               std::span<const double> weights);

} // namespace lutra
