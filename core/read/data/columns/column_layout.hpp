#pragma once

#include "core/read/data/sheet.hpp"

/// How the columns of a ROOT or Parquet file, which may hold lists, make up a sample.
namespace lutra {

/// The extent of lists whose length may differ from row to row.
inline constexpr int jagged = -1;

struct StoredColumn {
    std::string name;
    /// Of one row's value; empty for a single one.
    Shape shape;
    /// NumPy's name of the type, or "text".
    std::string element;

    bool isText() const { return element == "text"; }
    /// "float32", "float32[4][4]" or "float32[]".
    std::string typeText() const;
};

/// What is taken of one column.
struct TakenColumn {
    int column = 0;
    /// Of each list, those before this value are skipped.
    int first = 0;
    /// Lists are cut or padded to it. Where it is `jagged`, all rows must be as the first.
    Shape shape;
    /// The user has said which values to take.
    bool isSliced = false;

    bool operator==(const TakenColumn&) const = default;
};

/// The groups lie side by side in a sample. Within one, the values of its columns take turns.
using ColumnGroups = std::vector<std::vector<TakenColumn>>;

/// Each column whole, in a group of its own.
ColumnGroups groupsOf(const std::vector<int>& chosen, const std::vector<StoredColumn>& stored);
/// Reads a list as Sheet::findColumns does. An item may also join columns by "+", and end in [INDEX] or [FIRST:END].
/// `outline` has the names of `stored`.
ColumnGroups parseColumnGroups(std::string_view list, const Sheet& outline, const std::vector<StoredColumn>& stored);
std::vector<int> columnsIn(const ColumnGroups& groups);

/// Gives jagged columns the lengths that fill a sample of this shape, and makes lists take turns if there is one for
/// each place on its last axis. Throws an Error with the cause if they cannot fill it.
ColumnGroups fittedTo(const Shape& wanted, ColumnGroups groups);

} // namespace lutra
