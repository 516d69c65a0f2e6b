#pragma once

#include "core/explore/results/result_table.hpp"

#include <map>

namespace lutra {

/// How the user looks at the results. A column is named by its id; an empty or unknown one means the usual choice.
struct ViewSettings {
    /// Its ranges are the brushes of the parallel coordinates.
    RowFilter filter;
    bool frontOnly = false;
    std::string x;
    std::string y;
    std::string colour;
    bool logX = true;
    bool logY = false;
    std::string sortBy;
    bool descending = false;
    /// Of the scatter plot.
    std::string title;
    /// The most that the leading metric may lose, as typed: "0.5%". It replaces the limit of the latest search.
    std::string limit;

    bool operator==(const ViewSettings&) const = default;
};

/// For Project::setViewValues, and back. Brushes are not kept.
std::map<std::string, std::string> toViewValues(const ViewSettings& settings);
ViewSettings viewSettingsFrom(const std::map<std::string, std::string>& values);

} // namespace lutra
