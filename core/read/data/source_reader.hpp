#pragma once

#include "core/read/data/columns/column_reader.hpp"
#include "core/read/data/data_source.hpp"
#include "core/read/data/sheet.hpp"

namespace lutra {

struct SourceSheets {
    std::vector<Sheet> inputs;
    std::optional<Sheet> labels;
    std::optional<Sheet> targets;
    std::optional<Sheet> eventWeights;
    Notices notices;
};

/// Reads what a source names, but not its `more`, each file once. Where it names no array or no columns and only one
/// choice suits the model, that is taken, with a notice.
SourceSheets readSheets(const DataSource& source, const Model& model, const Job& job,
                        const std::shared_ptr<ColumnReader>& reader);

} // namespace lutra
