#pragma once

#include "core/base/error.hpp"
#include "core/read/data/array.hpp"

#include <map>
#include <optional>

namespace lutra {

/// One array or table as its file holds it, before it is fitted to a model. Its columns are the last axis.
struct Sheet {
    /// A cell that holds no number.
    struct BadCell {
        std::size_t row = 0;
        std::string cause;
    };

    /// How messages call it: the file, and the part of it.
    std::string name;
    /// NaN where a cell is not a number.
    Array numbers;
    /// None, or one a column.
    std::vector<std::string> columnNames;
    /// The cells of the columns that hold words.
    std::map<int, std::vector<std::string>> words;
    /// The first of each column that has any.
    std::map<int, BadCell> badCells;
    /// For a text file, each row's line and each column's place in it, from 1.
    std::vector<std::size_t> lines;
    std::vector<int> columnNumbers;
    Notices notices;

    std::size_t rows() const { return numbers.samples(); }
    int columns() const { return numbers.sampleShape().empty() ? 1 : numbers.sampleShape().back(); }
    /// The shape as NumPy prints it, with the samples first.
    std::string shapeText() const;
    /// "line 12" in a text file, and else "row 11 (from 0)".
    std::string placeOf(std::size_t row) const;
    /// "column 3 ('pt')".
    std::string columnText(int column) const;

    std::vector<int> allColumns() const;
    /// The columns that a list of names, numbers from 1 and ranges of either stands for.
    std::vector<int> findColumns(std::string_view list) const;
    Sheet withColumns(const std::vector<int>& chosen) const;
    /// Throws an Error that gives the place of the first cell that is not a finite number.
    void requireNumbers() const;
};

/// Puts `name` in front of the Errors of an action.
template <typename Action>
auto naming(const std::string& name, const Action& action) {
    try {
        return action();
    } catch (const Error& error) {
        fail("{}: {}", name, error.what());
    }
}

/// The sample shape of an array whose first extent counts samples. Throws an Error if it has none, or absurd ones.
Shape sampleShapeOf(const std::vector<std::int64_t>& extents);
/// "(1024, 16)".
std::string extentsText(const std::vector<std::int64_t>& extents);
/// Which of the names from a file a user's word means: the same one, or else the first that differs from it only in
/// letter case, or in letters that the file's encoding has lost.
std::optional<int> findName(const std::vector<std::string>& names, std::string_view word);
/// Text from a file, cut to a length that suits a message.
std::string excerpt(std::string_view text);

} // namespace lutra
