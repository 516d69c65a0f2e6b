#pragma once

#include "core/read/data/data_source.hpp"

/// A data source whose samples lie in several files, or sets of files: its parts.
namespace lutra {

/// The source itself and then its `more`, each with only its arrays, label and weight.
std::vector<DataSource> partsOf(const DataSource& source);
/// The reverse. What is not a part's is taken from `whole`.
DataSource withParts(const DataSource& whole, std::vector<DataSource> parts);

/// The part for another file that is laid out as the first input's file of `part` is: it gives the same arrays and
/// columns. Labels, targets and weights from any other file are left out.
DataSource partLike(DataSource part, const std::filesystem::path& file);

/// Parts as they are listed on a command line.
struct PartLists {
    /// Those of the first part, then those of the second, and so on. One without a selector takes that of the first
    /// part, if their names end alike. The name of a part's first file may hold * and ?, and stands for all that match.
    std::vector<ArraySource> inputs;
    /// Each of these has none, or one for each part, or else one that lies in the first input's file and so in each.
    std::vector<ArraySource> labels;
    std::vector<ArraySource> targets;
    std::vector<ArraySource> eventWeights;
    /// None, or one for each part.
    std::vector<std::string> fileLabels;
    std::vector<double> fileWeights;
};

/// Throws an Error if the lists do not agree in length.
std::vector<DataSource> partsFrom(const PartLists& lists, const Model& model);
/// The source with other event weights, which are listed as in PartLists.
DataSource withEventWeights(const DataSource& source, const std::vector<ArraySource>& weights);

} // namespace lutra
