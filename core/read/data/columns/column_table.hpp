#pragma once

#include "core/read/data/columns/column_layout.hpp"
#include "core/read/data/columns/column_reader.hpp"

namespace lutra {

/// A ROOT or Parquet file, and the child process that reads it.
struct ColumnFile {
    std::shared_ptr<ColumnReader> reader;
    ColumnFormat format = ColumnFormat::Root;
    std::filesystem::path path;
};

/// A TTree, an RNTuple or a Parquet file, of which only the columns that are wanted are read. Errors name it.
class ColumnTable {
public:
    /// `tree` is empty for Parquet.
    ColumnTable(ColumnFile file, std::string tree, const Job& job);

    /// Those that hold numbers, lists of numbers, or text.
    const std::vector<StoredColumn>& columns() const { return columns_; }
    /// Has the number of rows and the names of the columns, and knows which hold words. Its values must not be read.
    const Sheet& outline() const { return outline_; }
    ColumnGroups parse(std::string_view list) const { return parseColumnGroups(list, outline_, columns_); }

    /// With `wanted`, lists are cut or padded to fill samples of that shape.
    Sheet read(ColumnGroups groups, const std::optional<Shape>& wanted, const Job& job) const;
    /// For each of the columns, the text of its first values.
    std::vector<std::vector<std::string>> peek(const std::vector<int>& columns, int rows, const Job& job) const;

private:
    void requireReadable(const ColumnGroups& groups) const;
    Sheet receive(ColumnGroups& groups, const Job& job) const;
    void nameValues(Sheet& sheet, const ColumnGroups& groups) const;

    ColumnFile file_;
    std::string tree_;
    std::vector<StoredColumn> columns_;
    Sheet outline_;
};

} // namespace lutra
