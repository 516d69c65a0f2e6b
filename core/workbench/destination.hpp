#pragma once

#include "core/workbench/workbench.hpp"

namespace lutra {

/// The project that is to get the results of a sweep or a search. It is checked at once, but neither made nor changed
/// until there is something to store, so that a job that is refused leaves no trace.
class Destination {
public:
    /// The bench's own project, if it has one. Saving its state is left to its owner.
    explicit Destination(Workbench bench);
    /// The project in `file`, which is made if need be. If it has no data, or has lost the files of the bench's data,
    /// it is saved with the bench's; any other data stays. Throws an Error if it cannot take the results.
    Destination(Workbench bench, const std::filesystem::path& file);

    /// False if the results are not to be stored.
    bool exists() const { return project_ || !file_.empty(); }
    /// The bench's and the project's.
    const std::vector<Comparison>& reports() const { return reports_; }
    /// Throws an Error unless it exists().
    Project& open();
    /// What open() had to say.
    const Notices& notices() const { return notices_; }

private:
    void create(const ProjectState& wanted);
    void adoptData(const ProjectState& wanted);
    void turnToSameModel();

    Workbench bench_;
    std::shared_ptr<Project> project_;
    /// Empty once the project is ready.
    std::filesystem::path file_;
    std::vector<Comparison> reports_;
    Notices notices_;
};

} // namespace lutra
