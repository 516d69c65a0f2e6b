#pragma once

#include "core/model/model.hpp"
#include "core/read/data/data_set.hpp"
#include "core/read/data/sheet.hpp"

namespace lutra {

/// Whether samples of one shape may stand for another: they differ only in axes of length 1, or are flat rows of the
/// right length.
bool canReshape(const Shape& given, const Shape& wanted);

/// The sheet's numbers in the wanted shape. `role` says who wants it, as in "input 'jets' takes".
/// Throws an Error for a shape that does not fit, and for a cell that is not a finite number.
Array fitted(const Sheet& sheet, const Shape& wanted, const std::string& role);

/// The same for one of the model's inputs, counted from 0. It also checks the indices that feed an embedding.
Array fittedInput(const Sheet& sheet, const Model& model, int input);

void requireInputCount(const Model& model, std::size_t given);
/// A data set of one sheet for each input. Throws an Error if they differ in their rows.
DataSet fittedInputs(const std::vector<Sheet>& sheets, const Model& model);

} // namespace lutra
