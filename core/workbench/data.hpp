#pragma once

#include "core/workbench/workbench.hpp"

namespace lutra {

/// Data that has been read, and is ready for Workbench::setData.
struct LoadedData {
    DataSource source;
    DataSet data;
    Hash hash = 0;
};

/// Reads data for a model and changes nothing, so that the user can see it before it is attached.
LoadedData tryData(const Model& model, const DataSource& source, const Job& job = {});

/// What a user can say of saved data beside its files. What is left out stays as it was.
struct LabelChoices {
    std::vector<std::string> classNames;
    std::optional<int> output;
    /// As in PartLists.
    std::vector<ArraySource> eventWeights;
};

DataSource withChoices(DataSource source, const LabelChoices& choices);
/// Workbench::loadSavedData, with the labels read by these choices.
Notices loadSavedData(Workbench& bench, const LabelChoices& choices, const Job& job = {});

} // namespace lutra
