#pragma once

#include "app/window/job_runner.hpp"
#include "core/workbench/data.hpp"

#include <QPointer>

namespace lutra {

class DataDialog;
class Shell;

/// Opens the data dialog, reads files for it in the background, and attaches what the user accepts.
class DataController : public QObject {
    Q_OBJECT

public:
    explicit DataController(Shell& shell);

private:
    void open(const std::vector<std::filesystem::path>& files);
    void preview(const ArraySource& source);
    void load(const DataSource& source);
    void finish(int result);

    Shell& shell_;
    QPointer<DataDialog> dialog_;
    /// What the runners were last asked for, and so what a failure is about.
    ArraySource previewed_;
    DataSource tried_;
    std::optional<LoadedData> loaded_;
    JobRunner previewer_;
    JobRunner loader_;
};

} // namespace lutra
