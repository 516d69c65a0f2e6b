#include "core/workbench/models.hpp"

#include "core/base/text.hpp"
#include "core/explore/results/outcome.hpp"
#include "core/model/anomaly_score.hpp"
#include "core/workbench/data.hpp"
#include "core/workbench/following.hpp"
#include "core/workbench/projects.hpp"
#include "core/workbench/trigger.hpp"
#include "core/workbench/types.hpp"

#include <algorithm>

namespace lutra {
namespace {

LoadedData dataFitting(const Model& model, const Workbench& bench, const DataSource& source, const Job& job) {
    LoadedData loaded;
    withDataFiles(bench, source, [&](const DataSource& files) { loaded = tryData(model, files, job); });
    loaded.source = source;
    return loaded;
}

/// The bench's state with the model that `project` is seen with, and of its design only the anomaly score.
Workbench benchWith(const Workbench& bench, const std::shared_ptr<Project>& project, std::optional<LoadedData> loaded) {
    ProjectState state = bench.state();
    state.design = scorePartOf(state.design);
    state.model = project->modelNumber();
    Workbench other(project, std::move(state));
    if (loaded) {
        other.setData(loaded->source, std::move(loaded->data), loaded->hash);
    }
    return other;
}

void noteWhatStayed(const std::set<std::string>& unplaced, bool lostWeights, Notices& notices) {
    if (!unplaced.empty()) {
        notices.push_back("these settings found no layer: " + join({unplaced.begin(), unplaced.end()}, ", "));
    }
    if (lostWeights) {
        notices.emplace_back("the design's retrained weights, and the types learnt with them, stay with the model that "
                             "they were made from; compress this one to get its own");
    }
}

/// A design that cannot be built gives an outcome that says why.
Outcome outcomeOn(const Workbench& bench, const Job& job) {
    try {
        const auto known = bench.project()->findOutcome(hashOf(bench.design()), bench.state().scoringKey());
        return known ? *known : outcomeOf(bench.evaluator()->evaluate(bench.design(), job));
    } catch (const Error& error) {
        return {.error = error.what()};
    }
}

MetricValues floatMetricsOn(const Workbench& bench, const Job& job) {
    const MetricValues known = bench.project()->floatMetrics(bench.state().scoringKey());
    return known.empty() ? floatMetricsOf(*bench.evaluator(), job) : known;
}

/// The bench with a design whose types are settled on its data, unless that design cannot be built.
Workbench settledWith(Workbench bench, Design design, Notices& notices, const Job& job) {
    bench.setDesign(std::move(design));
    try {
        std::ranges::move(settleTypes(bench, job), std::back_inserter(notices));
    } catch (const Error& error) {
        notices.push_back(fmt::format("the design does not suit this model: {}", error.what()));
    }
    return bench;
}

/// Makes a design's outcome a pinned row of the bench's model. A name that the design has with any model stays.
void keepPinned(const Workbench& bench, const std::string& name, const Outcome& outcome, const Job& job) {
    Project& project = *bench.project();
    const Hash design = hashOf(bench.design());
    MarkedDesign mark{bench.design(), name, true};
    for (const Result& row : project.results()) {
        mark.name = row.design == design && !row.name.empty() ? row.name : mark.name;
    }
    if (project.findOutcome(design, bench.state().scoringKey())) {
        project.mark(mark);
    } else if (!outcome.failed()) {
        keepOutcome(project, *bench.evaluator(), mark, outcome, job);
    }
}

class Replacer {
public:
    Replacer(Workbench before, Workbench after) : before_(std::move(before)), result_{.bench = std::move(after)} {
        const std::vector<StoredModel> models = before_.project()->models();
        result_.from = *std::ranges::find(models, before_.state().model, &StoredModel::number);
        result_.to = *std::ranges::find(models, after_.state().model, &StoredModel::number);
        result_.notices = after_.model().notices;
    }

    Replacement run(const Job& job) && {
        std::vector<MarkedDesign> pins = before_.project()->markedDesigns();
        std::erase_if(pins, [](const MarkedDesign& mark) { return !mark.pinned; });
        const auto step = [&, steps = static_cast<double>(pins.size() + 2)](std::size_t index) {
            return job.part(static_cast<double>(index) / steps, static_cast<double>(index + 1) / steps);
        };
        const bool lostWeights = carryCurrentDesign(step(0));
        if (after_.data()) {
            scoreCurrentDesign(step(1));
            for (std::size_t i = 0; i < pins.size(); ++i) {
                scorePin(pins[i], step(i + 2));
            }
        } else if (!pins.empty()) {
            result_.notices.emplace_back("without data the pinned designs cannot be scored again");
        }
        if (after_.data() && after_.state().dataHash != before_.state().dataHash) {
            result_.notices.emplace_back("the data is not the same as before, so the earlier results are stale");
        }
        noteWhatStayed(result_.unplaced, lostWeights, result_.notices);
        if (!before_.project()->reports().empty()) {
            result_.notices.push_back(fmt::format("the imported reports stay with model {}", result_.from.title()));
        }
        before_.project()->setLastDesign(before_.design());
        return std::move(result_);
    }

private:
    /// True if it leaves retrained weights behind.
    bool carryCurrentDesign(const Job& job) {
        const std::optional<Design> last = after_.project()->lastDesign();
        if (last) {
            result_.notices.push_back(fmt::format("model {} is back, with the design that it had", result_.to.title()));
        }
        const FollowedDesign next = last ? FollowedDesign{*last} : follow(before_.design());
        after_ = settledWith(after_, next.design, result_.notices, job);
        return next.lostWeights;
    }

    void scoreCurrentDesign(const Job& job) {
        const bool hadData = before_.data().has_value();
        Notices ignored;
        const Workbench before = settledWith(before_, before_.design(), ignored, job.quiet());
        result_.designs.push_back(
            {"Current design", outcomeBefore(before, job.part(0, 0.5)), outcomeOn(after_, job.part(0.5, 1))});
        result_.floatBefore = hadData ? floatMetricsOn(before_, job.quiet()) : MetricValues();
        result_.floatAfter = floatMetricsOn(after_, job.quiet());
        std::ranges::move(cutNotices(after_, job.quiet()), std::back_inserter(result_.notices));
    }

    void scorePin(const MarkedDesign& pin, const Job& job) {
        Workbench before = before_;
        before.setDesign(pin.design);
        Rescored& row = result_.designs.emplace_back(
            Rescored{.name = pin.name.empty() ? "design " + toHex(hashOf(pin.design)) : pin.name,
                     .before = outcomeBefore(before, job.part(0, 0.4))});
        if (before.data()) {
            keepPinned(before, pin.name, row.before, job.quiet());
        }
        // A model that comes back still has its own design of that name.
        const std::vector<MarkedDesign> own = after_.project()->markedDesigns();
        const auto namesake = pin.name.empty() ? own.end() : std::ranges::find(own, pin.name, &MarkedDesign::name);
        const FollowedDesign next = namesake != own.end() ? FollowedDesign{namesake->design} : follow(pin.design);
        if (next.lostWeights) {
            row.after.error = "its weights were retrained from the earlier model; compress this one anew";
            return;
        }
        Notices ignored;
        const Workbench after = settledWith(after_, next.design, ignored, job.quiet());
        row.after = outcomeOn(after, job.part(0.4, 1));
        keepPinned(after, pin.name, row.after, job.quiet());
    }

    static Outcome outcomeBefore(const Workbench& before, const Job& job) {
        return before.data() ? outcomeOn(before, job) : Outcome{.error = "the earlier model has no data"};
    }

    FollowedDesign follow(const Design& design) {
        const bool lostScore = before_.model().score && !after_.model().score;
        FollowedDesign next =
            followed(lostScore ? scoredBy(design, "none", "") : design, before_.model(), after_.model());
        result_.unplaced.insert(next.unplaced.begin(), next.unplaced.end());
        return next;
    }

    Workbench before_;
    Replacement result_;
    Workbench& after_ = result_.bench;
};

} // namespace

Workbench benchOf(const Workbench& bench, ModelNumber model, const Job& job) {
    if (model == bench.state().model) {
        return bench;
    }
    const std::shared_ptr<Project> project = bench.project()->withModel(model);
    const Model other = withScore(*project->model(), bench.model().score);
    if (!bench.data()) {
        return benchWith(bench, project, std::nullopt);
    }
    const DataSource& source = bench.state().data.value();
    const bool isShapedAlike =
        other.inputShapes() == bench.model().inputShapes() && other.outputShapes() == bench.model().outputShapes();
    return benchWith(bench, project,
                     isShapedAlike ? LoadedData{source, *bench.data(), bench.state().dataHash}
                                   : dataFitting(other, bench, source, job));
}

Design designFor(const Workbench& bench, const Result& result, Notices& notices) {
    const Project& project = *bench.project();
    if (result.model == bench.state().model) {
        return project.design(result.design);
    }
    FollowedDesign next =
        followed(project.design(result.design), *project.withModel(result.model)->model(), bench.model());
    notices.push_back(fmt::format("this design was scored with model {}, and is now applied to model {}", result.model,
                                  bench.state().model));
    noteWhatStayed({next.unplaced.begin(), next.unplaced.end()}, next.lostWeights, notices);
    return std::move(next.design);
}

Replacement replaceModel(const Workbench& bench, const ModelSource& source, const ReplaceOptions& options,
                         const Job& job) {
    const auto model = std::make_shared<const Model>(importModel(source));
    const std::string& name = source.files.front().name;
    if (model->hash == bench.project()->model()->hash) {
        fail("{}: this is already the project's model", name);
    }
    if (!bench.project()->clusterJobs().empty()) {
        fail("Slurm jobs are still at work with the present model; wait for them, or cancel them");
    }
    Workbench carried = bench;
    Notices notices;
    std::optional<Model> scored;
    try {
        scored = withScore(*model, bench.model().score);
    } catch (const Error& error) {
        notices.push_back(fmt::format("the anomaly score stays behind, and with it any cut: {}", error.what()));
        ProjectState plain = bench.state();
        plain.design = Design();
        carried = Workbench(bench.project(), std::move(plain));
    }
    std::optional<LoadedData> loaded;
    if (!options.withoutData && (options.data || bench.state().data)) {
        try {
            loaded = dataFitting(scored ? *scored : *model, bench, options.data ? *options.data : *bench.state().data,
                                 job.part(0, 0.1));
        } catch (const Error& error) {
            throw DataMisfit(fmt::format("the data cannot be used with {}: {}", name, error.what()));
        }
    }
    const Workbench after = benchWith(carried, bench.project()->addModel(source, model), std::move(loaded));
    Replacement done = Replacer(bench, after).run(job.part(0.1, 1));
    done.notices.insert(done.notices.begin(), notices.begin(), notices.end());
    return done;
}

} // namespace lutra
