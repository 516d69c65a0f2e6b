#pragma once

#include "core/hardware/estimate/correction.hpp"
#include "core/model/design/design.hpp"
#include "core/project/store/model_number.hpp"

namespace lutra {

/// The number of a row of a project's table, from 1.
using RowId = std::int64_t;

/// Names the emulator, the metrics and the estimator together. Raise it in each release that changes what a design
/// comes to: what another engine has stored is then kept, but never taken for this one's.
inline constexpr int engineVersion = 2;

/// Names a design within a project.
Hash hashOf(const Design& design);

/// One of the models that a project holds.
struct StoredModel {
    ModelNumber number = firstModel;
    /// Of its file.
    std::string name;
    /// Model::hash.
    Hash hash = 0;

    /// "2: model.keras", since a retrained model's file often has the name of the earlier one.
    std::string title() const { return fmt::format("{}: {}", number, name); }
    bool operator==(const StoredModel&) const = default;
};

/// A design that the user has named or pinned.
struct MarkedDesign {
    Design design;
    std::string name;
    bool pinned = false;

    bool operator==(const MarkedDesign&) const = default;
};

/// Metric ids with their values, sorted by id. A metric that has no value is left out.
using MetricValues = std::vector<std::pair<std::string, double>>;
std::optional<double> findValue(const MetricValues& values, std::string_view metric);

/// What a design came to. Metrics are emulated; `basis` says what the other figures are.
struct Outcome {
    /// Why the design could not be evaluated; the figures then mean nothing.
    std::string error;
    MetricValues metrics;
    Figures figures;
    double area = 0;
    std::string part;
    double clockNs = 0;
    CostBasis basis;

    bool failed() const { return !error.empty(); }
    bool operator==(const Outcome&) const = default;
};

/// The knobs that a sweep varied, with their values at one point: {"bits", "8"}, {"fc1:reuse", "4"}.
using Coordinates = std::vector<std::pair<std::string, std::string>>;

/// The coordinate that a project adds to each result of a design with weights of its own.
inline const Coordinates::value_type retrainedCoordinate{"weights", "retrained"};

/// A point of a sweep, on its way into a project.
struct FinishedPoint {
    /// Counts the sweep's points from 0.
    std::int64_t index = 0;
    Coordinates coordinates;
    Design design;
    Outcome outcome;
};

/// A row of results. Sweeps that meet at a point share it.
struct Result {
    RowId id = 0;
    std::vector<RowId> sweeps;
    Coordinates coordinates;
    /// For Project::design().
    Hash design = 0;
    /// Of the data that the metrics were measured on.
    Hash data = 0;
    Outcome outcome;
    /// Both are the design's.
    std::string name;
    bool pinned = false;
    int engine = engineVersion;
    ModelNumber model = firstModel;

    bool operator==(const Result&) const = default;
};

/// A sweep, a search, or any other group of results. All of them are of one model, on one data set, and by one engine.
struct SweepRecord {
    RowId id = 0;
    std::string name;
    /// "sweep", "search", "compression" or "kept".
    std::string kind;
    /// Text from which its points can be made again.
    std::string definition;
    Hash data = 0;
    /// How many points it has when complete; 0 if that is not known ahead.
    std::int64_t points = 0;
    std::int64_t finished = 0;
    int engine = engineVersion;
    /// The retrained weights that the definition names.
    std::optional<OwnWeights> weights;
    ModelNumber model = firstModel;

    bool operator==(const SweepRecord&) const = default;
};

/// A report of the vendor's tools, with the design that it was made from.
struct StoredReport {
    RowId id = 0;
    /// The file as it was imported, for parseReport.
    std::string text;
    Design design;
    /// Its name and figures, beside the estimate at the time of the import.
    Comparison comparison;
    /// That made that estimate.
    int engine = engineVersion;
};

} // namespace lutra
