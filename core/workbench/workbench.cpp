#include "core/workbench/workbench.hpp"

#include "core/hardware/export/firmware_project.hpp"
#include "core/model/anomaly_score.hpp"
#include "core/project/store/project.hpp"
#include "core/run/metrics/label_matching.hpp"
#include "core/run/reference/reference.hpp"
#include "core/workbench/projects.hpp"
#include "core/workbench/reports.hpp"
#include "core/workbench/types.hpp"

#include <algorithm>
#include <utility>

namespace lutra {

bool namesProject(const std::filesystem::path& path) {
    return isProjectFile(path) || path.extension() == projectSuffix;
}

Workbench Workbench::open(const std::filesystem::path& path, const std::filesystem::path& weights, Use use) {
    if (!namesProject(path)) {
        return {readModelSource(path, weights), use};
    }
    const std::shared_ptr<Project> project = Project::open(path);
    Workbench bench(project, project->savedState());
    bench.use_ = use;
    bench.comparisons_ = reportComparisons(bench);
    return bench;
}

Workbench::Workbench(ModelSource files, Use use)
    : files_(std::make_shared<const ModelSource>(std::move(files))), use_(use),
      evaluator_(std::make_shared<const Evaluator>(std::make_shared<const Model>(importModel(*files_)))) {}

Workbench::Workbench(std::shared_ptr<Project> project, ProjectState state, std::optional<DataSet> data)
    : project_(std::move(project)), state_(std::move(state)),
      evaluator_(std::make_shared<const Evaluator>(
          Evaluator(scoredModel(project_->model(), state_.design), std::move(data)), state_.workingPoint)) {}

ModelSource Workbench::modelSource() const {
    return files_ ? *files_ : project_->modelSource();
}

const Metric* Workbench::headlineMetric() const {
    if (!data()) {
        return nullptr;
    }
    const std::vector<const Metric*> allowed = metricsFor(*data());
    const auto chosen = std::find(allowed.begin(), allowed.end(), findMetric(state_.headlineMetric));
    return chosen != allowed.end() ? *chosen : allowed.front();
}

void Workbench::setDesign(Design design, const Job& job) {
    if (addedScoreOf(design) != model().score) {
        const std::shared_ptr<const Model> next = scoredModel(evaluator_->sharedModel(), design);
        // A design that was settled elsewhere is no edit of the present one, and suits its own model.
        if (design.settled() == state_.design.settled()) {
            design = carriedOver(std::move(design), model(), *next);
        }
        std::optional<DataSet> fitting = data();
        if (scoreNameOf(*next) != scoreNameOf(model())) {
            if (fitting) {
                withDataFiles(*this, state_.data.value(),
                              [&](const DataSource& files) { fitting = loadDataSet(files, *next, job); });
            }
            state_.dataHash = fitting && project_ ? fitting->hash() : 0;
        }
        useData(std::move(fitting), next);
    }
    state_.design = std::move(design);
}

void Workbench::setExportOptions(ExportOptions options) {
    exportNamesOf(model(), options.name);
    state_.exportOptions = std::move(options);
}

Notices Workbench::loadData(const DataSource& source, const Job& job) {
    DataSet loaded = loadDataSet(source, model(), job);
    // Only a project has a use for the hash, which takes a pass over the data.
    const Hash hash = project_ ? loaded.hash() : 0;
    setData(source, std::move(loaded), hash);
    return data()->notices;
}

Notices Workbench::loadSavedData(const Job& job) {
    if (!project_ || !state_.data) {
        return {};
    }
    useData(project_->loadData(state_, job));
    Notices notices = data()->notices;
    // There is no hash to compare with once the design has got another score.
    if (const Hash saved = std::exchange(state_.dataHash, data()->hash()); saved != 0 && saved != state_.dataHash) {
        notices.insert(notices.begin(), "the project's data files have changed since it was saved, or its labels are "
                                        "now read otherwise, so its stored results are stale");
    }
    return notices;
}

void Workbench::setData(const DataSource& source, DataSet data, Hash hash) {
    useData(std::move(data));
    state_.data = source;
    state_.dataHash = hash;
}

void Workbench::useData(std::optional<DataSet> data, const std::shared_ptr<const Model>& model) {
    const auto cacheBytes = use_ == Use::OneDesign ? std::optional<std::size_t>(0) : std::nullopt;
    evaluator_ = std::make_shared<const Evaluator>(
        Evaluator(model ? model : evaluator_->sharedModel(), std::move(data), cacheBytes), state_.workingPoint);
}

void Workbench::setWorkingPoint(const WorkingPoint& point) {
    if (std::exchange(state_.workingPoint, point) != point) {
        evaluator_ = std::make_shared<const Evaluator>(*evaluator_, point);
    }
}

const DataSet& Workbench::requireData() const {
    if (!data()) {
        fail("this needs data: give the samples that the model is to run on");
    }
    return *data();
}

std::vector<EffectiveSetting> Workbench::settings(Notices& notices) const {
    const std::shared_ptr<const Plan> plan = evaluator_->plan(design());
    const Schedule scheduled = outlineSchedule(model(), *plan, design());
    notices.insert(notices.end(), plan->notices.begin(), plan->notices.end());
    notices.insert(notices.end(), scheduled.notices.begin(), scheduled.notices.end());
    std::vector<EffectiveSetting> all = plan->settings;
    all.insert(all.end(), scheduled.settings.begin(), scheduled.settings.end());
    return all;
}

Evaluation Workbench::withReports(Evaluation evaluation) const {
    if (evaluation.estimate) {
        evaluation.estimate = std::make_shared<const Estimate>(corrected(*evaluation.estimate, comparisons_));
    }
    return evaluation;
}

Evaluation Workbench::estimate(const Job& job) const {
    return withReports(evaluator_->estimateOnly(design(), job));
}

Evaluation Workbench::score(const ScoreOptions& options, const Job& job) const {
    requireData();
    return evaluator_->scoreOnly(design(), job, options);
}

Evaluation Workbench::evaluate(const ScoreOptions& options, const Job& job) const {
    return withReports(evaluator_->glance(design(), job, options));
}

std::vector<Array> Workbench::predict(Notices& notices, const Job& job) const {
    const std::shared_ptr<const Plan> plan = evaluator_->plan(design());
    notices.insert(notices.end(), plan->notices.begin(), plan->notices.end());
    requireData();
    std::vector<Array> outputs = evaluator_->countedRun(design(), job).outputs;
    for (Array& output : outputs) {
        output = output.held(job);
    }
    std::ranges::move(wrapNotices(*this, job), std::back_inserter(notices));
    return outputs;
}

std::vector<Array> Workbench::predictInFloat(const Job& job) const {
    return runFloat(evaluator_->exactProgram(), requireData().inputs, job);
}

} // namespace lutra
