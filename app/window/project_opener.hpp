#pragma once

#include "app/window/job_runner.hpp"
#include "core/base/error.hpp"
#include "core/project/store/project_state.hpp"

namespace lutra {

class Project;
class ProjectSaver;
class Shell;
class StoreQueue;
struct AbandonedWork;

/// Reads a model or a project in the background. The open project stays as it is until the new one is whole.
class ProjectOpener : public QObject {
    Q_OBJECT

public:
    ProjectOpener(Shell& shell, ProjectSaver& saver);

    /// `then` is called once the file is open, and never if it cannot be.
    void open(const std::filesystem::path& file, const std::filesystem::path& weights = {},
              std::function<void()> then = {});
    void openExample(const QString& name);
    void recover(const AbandonedWork& work);

    /// Opens a project that is only waiting for its data without them, so that its recovered edits are not lost.
    void stopWaitingForData();

private:
    struct Opening {
        std::shared_ptr<Project> project;
        ProjectState state;
        std::optional<DataSet> data;
        Notices notices;
    };

    bool begin(std::function<void()> then = {});
    void readModel(const std::filesystem::path& file, const std::filesystem::path& weights);
    void adopt(std::shared_ptr<Project> project);
    void readData();
    void askForData(const std::filesystem::path& missing);
    void finishWithoutData(const std::string& cause);
    void finish();

    Shell& shell_;
    ProjectSaver& saver_;
    StoreQueue& queue_;
    Opening opening_;
    /// The open project's state when the user agreed to leave it.
    ProjectState givenUp_;
    std::function<void()> then_;
    JobRunner reader_;
    JobRunner dataReader_;
};

} // namespace lutra
