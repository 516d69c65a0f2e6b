#include "core/explore/sweep/sweep.hpp"

#include "core/base/utility.hpp"
#include "core/explore/sweep/point_designs.hpp"

#include <algorithm>
#include <chrono>
#include <set>
#include <utility>

namespace lutra {
namespace {

using Clock = std::chrono::steady_clock;

/// A commit waits for the disk, which would take longer than a quick point does.
constexpr std::chrono::milliseconds commitInterval(200);
constexpr std::size_t longestRun = 256;
constexpr std::size_t mostNotices = 12;

/// Gathers the workers' points, and hands them on in batches.
class Collector {
public:
    explicit Collector(const PointSink& sink) : sink_(sink) {}

    void add(FinishedPoint point, const Notices& notices) {
        std::unique_lock lock(mutex_);
        waiting_.push_back(std::move(point));
        for (const std::string& notice : notices) {
            if (notices_.size() < mostNotices) {
                notices_.insert(notice);
            }
        }
        if (Clock::now() - lastCommit_ >= commitInterval) {
            lastCommit_ = Clock::now();
            lock.unlock();
            flush();
        }
    }

    void flush() {
        const std::lock_guard committing(commitMutex_);
        std::unique_lock lock(mutex_);
        const std::vector<FinishedPoint> batch = std::exchange(waiting_, {});
        lock.unlock();
        if (!batch.empty()) {
            sink_.commit(batch);
        }
    }

    Notices notices() const { return {notices_.begin(), notices_.end()}; }

private:
    const PointSink& sink_;
    std::mutex commitMutex_;
    std::mutex mutex_;
    std::vector<FinishedPoint> waiting_;
    std::set<std::string> notices_;
    Clock::time_point lastCommit_;
};

/// Where each run of points with the same numbers starts, and the end. One worker takes a run, and emulates once.
std::vector<std::size_t> runStarts(const SweepPoints& points, const std::vector<std::int64_t>& indices) {
    std::vector<std::size_t> starts;
    for (std::size_t i = 0; i < indices.size(); ++i) {
        if (i == 0 || i - starts.back() == longestRun ||
            points.numbersAt(indices[i]) != points.numbersAt(indices[i - 1])) {
            starts.push_back(i);
        }
    }
    starts.push_back(indices.size());
    return starts;
}

template <typename Action>
double secondsOf(const Action& action) {
    const Clock::time_point start = Clock::now();
    action();
    return std::chrono::duration<double>(Clock::now() - start).count();
}

} // namespace

SweepRecord openSweep(Project& project, const Evaluator& evaluator, const SweepSpec& spec, const Job& job) {
    checkSweep(spec);
    return openGroup(project, evaluator,
                     {.name = spec.title(),
                      .kind = "sweep",
                      .definition = toText(spec),
                      .points = pointCount(spec),
                      .weights = spec.base.weights()},
                     job);
}

std::vector<std::int64_t> missingPoints(const Project& project, const SweepRecord& sweep) {
    const std::vector<std::int64_t> finished = project.finishedPoints(sweep.id);
    std::vector<std::int64_t> missing;
    for (std::int64_t index = 0; index < std::min(sweep.points, mostSweepPoints); ++index) {
        if (!std::binary_search(finished.begin(), finished.end(), index)) {
            missing.push_back(index);
        }
    }
    return missing;
}

Notices computePoints(const Evaluator& evaluator, const SweepSpec& spec, const std::vector<std::int64_t>& indices,
                      const PointSink& sink, const Job& job) {
    const SweepPoints points(spec);
    const PointDesigns designs(evaluator, spec);
    const std::vector<std::size_t> starts = runStarts(points, indices);
    Job inner = job.quiet();
    inner.threads = sizeOf(starts) > 4 * job.workers() ? 1 : job.threads;
    Collector collector(sink);

    const auto compute = [&](std::int64_t index) {
        FinishedPoint point{.index = index, .coordinates = points.coordinatesAt(index), .design = spec.base};
        Notices notices;
        const auto attempt = [&](const auto& action) {
            try {
                action();
            } catch (const Error& error) {
                point.outcome = {.error = error.what()};
                notices = {fmt::format("a point failed: {}", error.what())};
            }
        };
        attempt([&] { point.design = designs.designAt(points.at(index), inner); });
        // An Error of the sink is the disk's fault and not the point's, so it ends the sweep.
        if (const auto known = !point.outcome.failed() && sink.known ? sink.known(point.design) : std::nullopt) {
            point.outcome = *known;
        } else if (sink.onlyKnown) {
            return;
        } else if (!point.outcome.failed()) {
            attempt([&] {
                Evaluation evaluation = evaluator.evaluate(point.design, inner, {}, GraphEffort::Quick);
                point.outcome = outcomeOf(evaluation);
                notices = std::move(evaluation.notices);
            });
        }
        collector.add(std::move(point), notices);
    };
    try {
        parallelFor(starts.size() - 1, job, [&](std::size_t run, int) {
            for (std::size_t i = starts[run]; i < starts[run + 1]; ++i) {
                job.throwIfStopped();
                compute(indices[i]);
            }
        });
    } catch (const Cancelled&) {
        collector.flush();
        throw;
    }
    collector.flush();
    Notices notices = designs.idleAxes();
    for (std::string& notice : collector.notices()) {
        notices.push_back(std::move(notice));
    }
    return notices;
}

SweepSummary runSweep(Project& project, const Evaluator& evaluator, const SweepSpec& spec, const Job& job,
                      const ResultListener& listener) {
    SweepSummary summary{.sweep = openSweep(project, evaluator, spec, job)};
    const SweepRecord& sweep = summary.sweep;
    const PointSink sink{.known = [&](const Design& design) { return project.findOutcome(hashOf(design), sweep.data); },
                         .commit =
                             [&](const std::vector<FinishedPoint>& points) {
                                 const std::vector<Result> rows = project.addPoints(sweep.id, points);
                                 for (const FinishedPoint& point : points) {
                                     ++summary.added;
                                     summary.failed += point.outcome.failed() ? 1 : 0;
                                 }
                                 if (listener) {
                                     listener(rows);
                                 }
                             }};
    const double done = static_cast<double>(sweep.finished) / static_cast<double>(sweep.points);
    summary.notices = computePoints(evaluator, spec, missingPoints(project, sweep), sink, job.part(done, 1));
    summary.sweep.finished = sweep.points;
    return summary;
}

void adoptKnownPoints(Project& project, const Evaluator& evaluator, const SweepSpec& spec, const Job& job) {
    const SweepRecord sweep = openSweep(project, evaluator, spec, job);
    const std::vector<SweepRecord> sweeps = project.sweeps();
    if (std::any_of(sweeps.begin(), sweeps.end(),
                    [&](const SweepRecord& other) { return other.id != sweep.id && other.data == sweep.data; })) {
        const PointSink sink{
            .known = [&](const Design& design) { return project.findOutcome(hashOf(design), sweep.data); },
            .commit = [&](const auto& points) { project.addPoints(sweep.id, points); },
            .onlyKnown = true};
        computePoints(evaluator, spec, missingPoints(project, sweep), sink, job);
    }
}

Pace measurePace(const Evaluator& evaluator, const Design& design, const Job& job) {
    constexpr std::size_t timedRows = 512;
    const DataSet& data = evaluator.data().value();
    const Evaluator trial(evaluator.sharedModel(), data.slice(0, timedRows));
    const Job single{.stop = job.stop, .threads = 1};
    trial.floatOutputs(single);
    const double compiling = secondsOf([&] { trial.plan(design); });
    const double scoring = secondsOf([&] { trial.scoreOnly(design, single); });
    const double rows = static_cast<double>(data.samples()) / static_cast<double>(trial.data()->samples());
    // The scores are cached by now, and points may well mend what the back end refuses in this design.
    return {compiling + scoring * rows, secondsOf([&] { trial.glance(design, single); })};
}

double expectedSeconds(const SweepSpec& spec, const Pace& pace, int threads) {
    const auto points = static_cast<double>(pointCount(spec));
    double emulations = 1;
    for (const SweepAxis& axis : spec.axes) {
        emulations *= parseAxisKnob(axis.knob).affectsNumbers() ? sizeOf(axis.values) : 1;
    }
    return (std::min(emulations, points) * pace.emulationSeconds + points * pace.estimateSeconds) / threads;
}

std::string describeDuration(double seconds) {
    if (seconds < 1) {
        return "under a second";
    }
    return seconds < 90     ? fmt::format("about {:.0f} s", seconds)
           : seconds < 5400 ? fmt::format("about {:.0f} min", seconds / 60)
                            : fmt::format("about {:.1f} h", seconds / 3600);
}

} // namespace lutra
