#pragma once

#include "core/model/model.hpp"
#include "core/read/data/data_set.hpp"
#include "core/read/data/sheet.hpp"

namespace lutra {

/// What a user knows of the samples, as the files hold it.
struct Truth {
    std::optional<Sheet> labels;
    std::optional<Sheet> targets;
    std::vector<std::string> classNames;
    /// Nothing means the first output that fits.
    std::optional<int> output;
};

/// Works out what the labels mean for the model, and completes a data set that has its inputs.
DataSet withTruth(const DataSet& data, const Model& model, const Truth& truth);

} // namespace lutra
