#pragma once

#include "core/project/store/project_state.hpp"
#include "core/project/store/records.hpp"
#include "core/read/model_source.hpp"

#include <chrono>

namespace lutra {

inline constexpr std::string_view projectSuffix = ".lutra";
/// How often a program with unsaved edits calls keepUnsaved, to show those on other machines that it still runs.
inline constexpr std::chrono::minutes keepingInterval{1};

/// A data file is not where the project expects it. Ask for it, and mend the source with relocated().
class MissingData : public Error {
public:
    explicit MissingData(std::filesystem::path file);
    const std::filesystem::path& file() const { return file_; }

private:
    std::filesystem::path file_;
};

/// Another program has saved the project since this one read it. Save elsewhere, or again with Overwrite::Yes.
class SavedElsewhere : public Error {
public:
    using Error::Error;
};

/// Whether a file is a project of any version, told by its content.
bool isProjectFile(const std::filesystem::path& path);

/// An open project file, as seen with one of its models: what is added or looked up is that model's.
/// Every change is one transaction: after an Error or a crash the file holds all of it or none.
/// Any thread may call any method, and several programs may have the same file open.
/// A file of an older format is read as it is, and upgraded with the first change.
class Project {
public:
    enum class Overwrite { No, Yes };

    /// Makes a new file; one that exists is refused. `model` is importModel(source).
    static std::shared_ptr<Project> create(const std::filesystem::path& path, const ModelSource& source,
                                           std::shared_ptr<const Model> model, ProjectState state = {});
    /// A project without a name yet, kept in the user's state folder until saveAs. Closing it deletes it; after a
    /// crash, abandonedWork() lists it.
    static std::shared_ptr<Project> createDraft(const ModelSource& source, std::shared_ptr<const Model> model,
                                                const ProjectState& state = {});
    /// Imports the model that was saved as the current one. A foreign, damaged or newer file is refused and left
    /// untouched.
    static std::shared_ptr<Project> open(const std::filesystem::path& path);

    Project(const Project&) = delete;
    Project& operator=(const Project&) = delete;

    /// These seven never wait for the file.
    std::filesystem::path path() const;
    bool isDraft() const;
    /// Every change will be refused, but saveAs works.
    bool isReadOnly() const;
    /// Whether it had a sweep or a report when this program last opened or changed it.
    bool holdsResults() const;
    const std::shared_ptr<const Model>& model() const { return model_; }
    ModelNumber modelNumber() const { return modelNumber_; }
    /// As this program last read or saved it.
    ProjectState savedState() const;

    ModelSource modelSource() const;
    /// All that the file holds, by number.
    std::vector<StoredModel> models() const;
    /// The same open file, as seen with another of them. Throws an Error if there is none of that number.
    std::shared_ptr<Project> withModel(ModelNumber number) const;
    /// Embeds a model beside the others, unless it is among them. `model` is importModel(source).
    std::shared_ptr<Project> addModel(const ModelSource& source, const std::shared_ptr<const Model>& model);
    /// The design that this model had when another took its place.
    std::optional<Design> lastDesign() const;
    void setLastDesign(const Design& design);

    /// Also drops what keepUnsaved kept. If the only copy of a data file leaves the project, it is written beside it,
    /// and the notices say where.
    Notices save(const ProjectState& state, Overwrite overwrite = Overwrite::No);
    /// Copies everything to another file, replacing what is there, and goes on in that one. The old file keeps its
    /// saved state; a draft is deleted. A sweep may be running meanwhile.
    Notices saveAs(const std::filesystem::path& path, const ProjectState& state);
    /// Writes a copy that needs no other file and names no folder of this machine, replacing what is there.
    void writeWholeCopy(const std::filesystem::path& path, ProjectState state) const;

    /// Keeps edits in the user's state folder against a crash; closing the project drops them. Call it after edits.
    /// False if that folder cannot be written.
    bool keepUnsaved(const ProjectState& state);
    /// The edits that a program which crashed had kept for this file, if any. They become this program's kept edits,
    /// and may be for another of its models.
    std::optional<ProjectState> recoverUnsaved();

    /// Loads `state.data`, each file from its embedded copy if there is one. Throws MissingData.
    /// If the set's hash is not `state.dataHash`, the files have changed.
    DataSet loadData(const ProjectState& state, const Job& job = {}) const;
    /// Where another program can read that data: an embedded copy is written to `folder` for it.
    DataSource unpackData(const ProjectState& state, const std::filesystem::path& folder) const;

    /// Free text by key, for zoom, selection and the like.
    std::map<std::string, std::string> viewValues() const;
    /// Sets the given keys and keeps the others. It never fails: a read-only project, or one that is still of format
    /// 1, just forgets them.
    void setViewValues(const std::map<std::string, std::string>& values);

    /// Those that were made for this model, or evaluated with it.
    std::vector<MarkedDesign> markedDesigns() const;
    /// No name and no pin takes the mark away.
    void mark(const MarkedDesign& design);
    /// It may be another model's.
    Design design(Hash hash) const;

    /// Of all models, as are results().
    std::vector<SweepRecord> sweeps() const;
    /// Adds a sweep of this model, or finds the one of the same kind, definition, data and engine.
    SweepRecord addSweep(const SweepRecord& sweep);
    /// Also removes the results that no other sweep shares, unless their design is named or pinned.
    void removeSweep(RowId sweep);
    /// The indices of the sweep's points that are stored, ascending.
    std::vector<std::int64_t> finishedPoints(RowId sweep) const;
    /// Commits points and returns their rows. A point that the sweep has already is left as it is.
    std::vector<Result> addPoints(RowId sweep, const std::vector<FinishedPoint>& points);
    /// Gives the design's quick rows the costs of a full search. Adding a point that has them does so too.
    void replaceQuickCosts(Hash design, const Outcome& full);
    /// By sweep and point, whenever each was computed.
    std::vector<Result> results() const;
    /// What this design came to on this data, if this engine has evaluated it without an error.
    std::optional<Outcome> findOutcome(Hash design, Hash data) const;

    /// The metrics of this model, or of another, in float on a data set.
    MetricValues floatMetrics(Hash data, int engine = engineVersion, std::optional<ModelNumber> model = {}) const;
    void setFloatMetrics(Hash data, const MetricValues& metrics);

    std::vector<StoredReport> reports() const;
    /// `estimate` is the design's, uncorrected. The same text for the same design is stored once.
    /// Throws an Error if the text is no report.
    StoredReport addReport(const std::string& name, const std::string& text, const Design& design,
                           const Estimate& estimate);
    void removeReport(RowId report);

    /// The folders of the cluster jobs whose results are still awaited.
    std::vector<std::filesystem::path> clusterJobs() const;
    void addClusterJob(const std::filesystem::path& folder);
    void removeClusterJob(const std::filesystem::path& folder);

private:
    struct Connection;
    Project(std::shared_ptr<Connection> connection, ModelNumber number);

    std::shared_ptr<Connection> connection_;
    ModelNumber modelNumber_;
    std::shared_ptr<const Model> model_;
};

/// A project whose program ended without closing it.
struct AbandonedWork {
    /// For Project::open; recoverUnsaved() then gives the edits.
    std::filesystem::path project;
    bool isDraft = false;
    /// The model's file name for a draft, and else the project's.
    std::string title;
};

/// The newest first. Projects that are open in a running program are not among them.
std::vector<AbandonedWork> abandonedWork();
/// Drops the edits, and deletes the project if it is a draft.
void discard(const AbandonedWork& work);

} // namespace lutra
