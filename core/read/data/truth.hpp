#pragma once

#include "core/model/model.hpp"
#include "core/read/data/data_source.hpp"
#include "core/read/data/sheet.hpp"

namespace lutra {

/// What a user knows of the samples, as the files hold it.
struct Truth {
    std::optional<Sheet> labels;
    std::optional<Sheet> targets;
    std::vector<std::string> classNames;
    /// Nothing means the first output that fits.
    std::optional<int> output;
    /// Whether labels of more than two classes mark anomalies, where they could also be classes of the output, or a
    /// single output's targets. Nothing means that they do unless the output has one value for each.
    std::optional<bool> marksAnomalies;
};

struct SamplesAndTruth {
    /// With its inputs alone.
    DataSet samples;
    Truth truth;
};

/// Reads a source's files and fits the inputs to the model. Throws an Error that names the file, the row and the cause.
SamplesAndTruth readSamples(const DataSource& source, const Model& model, const Job& job = {});

/// Whether the scored output could be an autoencoder's: it is no softmax, and is shaped as an input or has targets.
bool mayDetectAnomalies(const DataSet& data, const Model& model);

/// Works out what the labels mean for the model, and completes a data set that has its inputs.
DataSet withTruth(const DataSet& data, const Model& model, const Truth& truth);

} // namespace lutra
