#include "core/workbench/destination.hpp"

#include "core/model/anomaly_score.hpp"
#include "core/project/store/project.hpp"
#include "core/workbench/outputs.hpp"
#include "core/workbench/reports.hpp"

#include <algorithm>

namespace lutra {
namespace {

std::shared_ptr<Project> takingResults(std::shared_ptr<Project> project) {
    if (project && project->isReadOnly()) {
        fail("{}: the project is read-only, so it cannot take results; use a copy", project->path().string());
    }
    return project;
}

} // namespace

Destination::Destination(Workbench bench)
    : bench_(std::move(bench)), project_(takingResults(bench_.project())), reports_(bench_.comparisons()) {}

Destination::Destination(Workbench bench, const std::filesystem::path& file)
    : bench_(std::move(bench)), file_(file), reports_(bench_.comparisons()) {
    std::error_code ignored;
    if (bench_.project() && std::filesystem::equivalent(file, bench_.project()->path(), ignored)) {
        project_ = takingResults(bench_.project());
    } else if (std::filesystem::exists(file, ignored)) {
        project_ = takingResults(Project::open(file));
        turnToSameModel();
        std::ranges::copy(reportComparisons(Workbench(project_, project_->savedState())), std::back_inserter(reports_));
    } else {
        // Another job may make the project meanwhile, and open() will then find it.
        checkWritable(file);
    }
}

void Destination::turnToSameModel() {
    const std::vector<StoredModel> models = project_->models();
    const auto same = std::ranges::find(models, bench_.model().hash, &StoredModel::hash);
    if (same == models.end()) {
        fail("{}: this project holds another model; put this one into it with replace-model, or give the results a "
             "project of their own",
             file_.string());
    }
    project_ = project_->withModel(same->number);
}

Project& Destination::open() {
    if (!exists()) {
        fail("this needs a project to store its results in");
    }
    if (!file_.empty()) {
        ProjectState wanted = bench_.state();
        wanted.dataHash = bench_.requireData().hash();
        if (!project_) {
            create(wanted);
        }
        adoptData(wanted);
        file_.clear();
    }
    return *project_;
}

void Destination::create(const ProjectState& wanted) {
    try {
        project_ = Project::create(file_, bench_.modelSource(), bench_.evaluator()->sharedModel(), wanted);
    } catch (const Error&) {
        // Another job may have made it meanwhile.
        if (!isProjectFile(file_)) {
            throw;
        }
        project_ = Project::open(file_);
        turnToSameModel();
    }
}

void Destination::adoptData(const ProjectState& wanted) {
    ProjectState state = project_->savedState();
    const bool isSame = state.dataHash == wanted.dataHash;
    const bool isLinked = state.data && !state.embedData;
    const auto isLost = [](const std::filesystem::path& file) { return !std::filesystem::exists(file); };
    const bool hasMoved = isLinked && isSame && std::ranges::any_of(filesOf(*state.data), isLost);
    const bool wasRewritten =
        isLinked && !isSame && state.data == wanted.data && addedScoreOf(state.design) == addedScoreOf(wanted.design);
    if (!state.data || hasMoved || wasRewritten) {
        state.workingPoint = state.data ? state.workingPoint : wanted.workingPoint;
        state.data = wanted.data;
        state.dataHash = wanted.dataHash;
        project_->save(state);
    } else if (!isSame && addedScoreOf(state.design) != addedScoreOf(wanted.design) &&
               (state.data == wanted.data || state.embedData)) {
        notices_.emplace_back("the project's design has another anomaly score, so these results count as stale in it; "
                              "give `results` the same --score to list them as current");
    } else if (!isSame) {
        notices_.emplace_back("the project keeps its own data, so these results count as stale in it; give `results` "
                              "the same data to list them as current");
    }
    if (state.dataHash == wanted.dataHash && state.scoringKey() != wanted.scoringKey()) {
        notices_.push_back(
            fmt::format("the project keeps its own working point, {}, so these results count as stale in "
                        "it; give `results` the same --background-rate to list them as current",
                        toString(state.workingPoint)));
    }
}

} // namespace lutra
