#pragma once

#include "core/base/job.hpp"
#include "core/read/data/data_set.hpp"

#include <filesystem>

namespace lutra {

struct HeldArray;
struct Model;

/// Where one array comes from.
struct ArraySource {
    std::filesystem::path path;
    /// The array's name in an HDF5 or .npz file, or columns of a table: names, numbers from 1 and ranges, such as
    /// "pt,eta,5-16". Both may be given, as "jets:1-16". Empty means all that the file holds.
    std::string selector;
    /// If set, the array is in memory, and `path` only names it in messages.
    std::shared_ptr<const HeldArray> held;

    bool operator==(const ArraySource&) const = default;
};

/// Reads FILE or FILE:SELECTOR. A colon in the name of a file that exists is part of that name.
ArraySource parseArraySource(std::string_view text);
std::string toString(const ArraySource& source);

/// Seeded inputs for a user without data: standard normal numbers, or valid indices where they feed an embedding.
struct RandomInputs {
    int samples = 1000;
    int seed = 1;

    bool operator==(const RandomInputs&) const = default;
};

/// Where a data set comes from: a small value that a project stores.
struct DataSource {
    /// One for each input of the model. None means `random`.
    std::vector<ArraySource> inputs;
    RandomInputs random;
    /// One-hot rows, class indices, class names or regression targets.
    std::optional<ArraySource> labels;
    std::optional<ArraySource> targets;
    /// One number for each sample.
    std::optional<ArraySource> eventWeights;
    /// In the order of the model's scores, or the background and then the signals. Without them, names in the labels
    /// are put in order by the model's outputs.
    std::vector<std::string> classNames;
    /// The model's output that labels and targets describe. Without it, the first that they fit.
    std::optional<int> output;
    /// The class of every sample in these files, in place of `labels`.
    std::string fileLabel;
    /// Multiplies the weight of every sample in them.
    double fileWeight = 1;
    /// Further files, whose samples follow. Of each, only the arrays, the label and the weight count.
    std::vector<DataSource> more;

    bool operator==(const DataSource&) const = default;
};

/// Fits arrays in memory to the model. Labels are taken by their shape alone; loadDataSet also asks the model.
DataSet makeDataSet(const Model& model, const std::vector<Array>& inputs, const std::optional<Array>& labels = {},
                    const std::optional<Array>& targets = {});

/// The same seed gives the same values on every machine.
std::vector<Array> randomInputs(const Model& model, const RandomInputs& random);

} // namespace lutra
