#pragma once

#include "core/read/data/data_set.hpp"
#include "core/read/data/sheet.hpp"

namespace lutra {

/// One class for each sample or pixel.
struct NamedClasses {
    std::vector<std::int32_t> indices;
    /// None if the classes only have numbers.
    std::vector<std::string> names;
    Labels::Order order = Labels::Order::Given;
};

/// A column of words cannot show by itself that it has a heading. Surplus words on top that never recur are one.
std::size_t headingRows(const Sheet& sheet, std::size_t samples);

/// Of a column of class names, for `samples` samples. The classes are those `listed`, or else the names in alphabetical
/// order. Names that differ only in letter case are one class, unless the model has a score for each.
NamedClasses classesOfWords(const Sheet& sheet, std::size_t samples, const std::vector<std::string>& listed,
                            int scores);

/// Of a column of numbers that are all listed as names, such as 21, 1 and 6. Nothing if some number is not.
std::optional<NamedClasses> classesOfListedNumbers(const Sheet& sheet, const std::vector<std::string>& listed);

/// Of one-hot rows, given the column of each row's 1. Columns that are named as `listed` classes take their order.
NamedClasses classesOfColumns(const Sheet& sheet, std::vector<std::int32_t> columns,
                              const std::vector<std::string>& listed);

/// Moves the class with a usual name for the background to the front. False if there is none.
bool putBackgroundFirst(NamedClasses& classes);

/// Gives each class its new index.
void reorder(NamedClasses& classes, const std::vector<int>& places);

/// The order that moves one of `count` classes to the front.
std::vector<int> placesWithFirst(int first, int count);

} // namespace lutra
