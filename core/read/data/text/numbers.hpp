#pragma once

#include <optional>
#include <string_view>

namespace lutra {

/// The number that a cell spells, given the decimal mark: '.' or ','. Takes grouped thousands, Unicode's minus,
/// Fortran's exponent, a percent sign, an accountant's brackets, true and false, NaN and infinity.
std::optional<double> parseCell(std::string_view cell, char decimalMark);

/// Whether the cell is a number under either decimal mark.
bool isNumber(std::string_view cell);

/// Whether it is empty, or a word for a missing value, such as NA.
bool isMissing(std::string_view cell);

} // namespace lutra
