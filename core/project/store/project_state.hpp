#pragma once

#include "core/hardware/estimate/budget.hpp"
#include "core/hardware/export/export_options.hpp"
#include "core/model/design/design.hpp"
#include "core/project/store/model_number.hpp"
#include "core/read/data/data_source.hpp"

namespace lutra {

/// What the user edits and saves: a small value. All else in a project is committed as it happens.
struct ProjectState {
    /// The current design, with its target.
    Design design;
    Budget budget;
    /// A metric's id; empty means the first that the data allows.
    std::string headlineMetric;
    /// The file stores each path relative to the project, so that the two can move together.
    std::optional<DataSource> data;
    /// DataSet::hash() of `data` when it was last loaded; 0 without data.
    Hash dataHash = 0;
    /// Saving copies the data files into the project.
    bool embedData = false;
    ExportOptions exportOptions;
    /// The one of the project's models that the design is for.
    ModelNumber model = firstModel;
    WorkingPoint workingPoint;

    /// As DataSet::scoringKey(). Results of another key are stale.
    Hash scoringKey() const { return scoringKeyOf(dataHash, workingPoint); }
    bool operator==(const ProjectState&) const = default;
};

/// The inputs, the labels, the targets and the event weights, as far as they are given.
std::vector<ArraySource*> arraysOf(DataSource& source);
/// The files that a data set is read from, each once.
std::vector<std::filesystem::path> filesOf(DataSource source);
/// `source` as it would be with all its files in one folder. Files of one name are told apart by a number.
DataSource gatheredIn(const std::filesystem::path& folder, DataSource source);

/// `source` with a file that the user has found at a new place. Other missing files are looked for beside it.
DataSource relocated(DataSource source, const std::filesystem::path& missing, const std::filesystem::path& found);

} // namespace lutra
