#pragma once

#include "core/explore/results/result_table.hpp"
#include "core/read/data/working_point.hpp"

namespace lutra {

class Project;

/// All that a project knows of its results at one moment. It never changes.
struct ResultSet {
    ResultTable table;
    std::vector<SweepRecord> sweeps;
    /// Of the current data.
    MetricValues floatMetrics;
    /// The id of the metric that leads.
    std::string metric;
    /// Of the project's other models.
    std::map<ModelNumber, MetricValues> otherFloatMetrics;
    /// The most that the latest search was allowed to lose of each metric.
    MetricValues lossLimits;
    /// Of the current results' efficiencies.
    WorkingPoint workingPoint;

    /// The value in a column of the present model in float, or of another, if it has one.
    std::optional<double> floatValue(std::string_view column, std::optional<ModelNumber> model = {}) const;
    /// A table of one row, with the same figures for a design that is not among the results.
    ResultTable tableOf(const Outcome& outcome) const;
};

/// `rows` are the project's results, which need not be read again while they are kept up to date.
ResultSet resultSetOf(const Project& project, ResultTable::Rows rows, Hash data, const std::string& metric,
                      const std::vector<Comparison>& reports = {});

/// A change of the marks of some designs. What is not given stays.
struct Marking {
    std::vector<Hash> designs;
    std::optional<std::string> name;
    std::optional<bool> pinned;
};

/// Stores the marks, and returns the rows with them.
ResultTable::Rows applyMarking(Project& project, ResultTable::Rows rows, const Marking& marking);

} // namespace lutra
