#pragma once

#include "core/explore/results/outcome.hpp"
#include "core/explore/sweep/sweep_spec.hpp"

namespace lutra {

struct SweepSummary {
    /// Brought up to date.
    SweepRecord sweep;
    /// The points of this run, and how many of them ended in an error.
    std::int64_t added = 0;
    std::int64_t failed = 0;
    /// The first of the reasons for those errors, and of the notices of the other points.
    Notices notices;
};

/// Adds the sweep to the project, or finds it again. Nothing is computed but the float reference.
SweepRecord openSweep(Project& project, const Evaluator& evaluator, const SweepSpec& spec, const Job& job = {});
/// The indices of the points that the project lacks, ascending.
std::vector<std::int64_t> missingPoints(const Project& project, const SweepRecord& sweep);

/// Computes the points that the project lacks, and commits them as they finish. A point that fails is stored with its
/// reason. A stopped job commits what it has and throws Cancelled; running the same sweep again resumes it.
SweepSummary runSweep(Project& project, const Evaluator& evaluator, const SweepSpec& spec, const Job& job = {},
                      const ResultListener& listener = {});

/// Gives the sweep those of its points that other sweeps have computed, and computes none.
void adoptKnownPoints(Project& project, const Evaluator& evaluator, const SweepSpec& spec, const Job& job = {});

/// Where computePoints looks and puts.
struct PointSink {
    /// What a design is already known to come to, if anything. It may be empty.
    std::function<std::optional<Outcome>(const Design&)> known;
    /// Gets finished points several times a second, on any one thread at a time.
    std::function<void(const std::vector<FinishedPoint>&)> commit;
    /// Passes over the points that are not known, in place of computing them.
    bool onlyKnown = false;
};

/// The work of runSweep, without a project. Returns the notices.
Notices computePoints(const Evaluator& evaluator, const SweepSpec& spec, const std::vector<std::int64_t>& indices,
                      const PointSink& sink, const Job& job);

/// How long one thread takes for the two parts of a point.
struct Pace {
    double emulationSeconds = 0;
    double estimateSeconds = 0;
};

/// Times a design on a part of the data.
Pace measurePace(const Evaluator& evaluator, const Design& design, const Job& job = {});
/// The time that a whole sweep is expected to take.
double expectedSeconds(const SweepSpec& spec, const Pace& pace, int threads);
/// "under a second", "about 40 s", "about 3 min", "about 2.5 h".
std::string describeDuration(double seconds);

} // namespace lutra
