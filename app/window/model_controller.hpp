#pragma once

#include "app/window/job_runner.hpp"
#include "core/workbench/models.hpp"

#include <QPointer>

class QDialog;
class QMenu;

namespace lutra {

class Document;
class Shell;

/// Replace Model, and the menu that brings an earlier model back.
class ModelController : public QObject {
    Q_OBJECT

public:
    explicit ModelController(Shell& shell);

private:
    /// Gives a model's files, in the background.
    using Fetch = std::function<ModelSource(const Project&)>;

    void chooseFile();
    void bringBack(ModelNumber number);
    void replace(const Fetch& fetch, bool withoutData = false);
    void offerWithoutData(const Fetch& fetch, const DataMisfit& misfit);
    void show(const Replacement& done);
    void listModels();

    Shell& shell_;
    Document& document_;
    QMenu* earlier_;
    QPointer<QDialog> dialog_;
    JobRunner runner_;
};

} // namespace lutra
