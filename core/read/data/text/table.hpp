#pragma once

#include "core/base/job.hpp"
#include "core/read/data/file_bytes.hpp"
#include "core/read/data/sheet.hpp"

#include <limits>

namespace lutra {

/// Reads CSV, TSV or blank-separated text as people save it, up to `maxRows` rows.
/// Errors give the line and the cause; the caller adds the file's name.
Sheet readTable(const FileBytes& bytes, std::size_t maxRows = std::numeric_limits<std::size_t>::max(),
                const Job& job = {});

struct TextRow {
    /// From 1.
    std::size_t line = 0;
    /// Without padding and quotes, and without the empty cells at the end.
    std::vector<std::string> cells;
};

/// The same kinds of file as text: every row that is not empty or a comment, a header too.
std::vector<TextRow> readRows(std::string_view bytes);

} // namespace lutra
