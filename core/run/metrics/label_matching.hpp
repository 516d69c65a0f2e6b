#pragma once

#include "core/read/data/data_source.hpp"

namespace lutra {

/// Reads a source's files and fits them to the model. Where the labels alone do not say what they mean, the float
/// outputs of some rows do: they put class names in order, and tell an autoencoder from a classifier.
/// Throws an Error that names the file, the row and the cause.
DataSet loadDataSet(const DataSource& source, const Model& model, const Job& job = {});

/// Throws an Error if class labels say nothing of these float outputs, or fit them far better in another order.
/// Any design would then seem as good as float.
void requireMeaningfulLabels(const DataSet& data, const std::vector<Array>& floatOutputs);

} // namespace lutra
