#pragma once

#include "app/window/document.hpp"
#include "app/window/job_runner.hpp"

#include <QPointer>

#include <filesystem>

namespace lutra {

class Shell;
class WarningsDialog;
struct ExportWarning;
struct Remedy;

/// Export, and the steps before any export: the warnings with their fixes, then the choice of a folder.
class ExportController : public QObject {
    Q_OBJECT

public:
    using Proceed = std::function<void(const Workbench&, const std::filesystem::path& folder)>;

    explicit ExportController(Shell& shell);

    /// Takes the user through those steps, and calls `proceed` unless they cancel. `verb` names what follows.
    void prepare(const Design& design, const QString& verb, Proceed proceed);

private:
    /// An export that has been asked for, and has no folder yet.
    struct Request {
        Design design;
        /// Fixes are edits of the open design, and not of a copy.
        bool followsDocument = false;
        QString verb;
        Proceed proceed;
        /// With the design, once that has been checked.
        std::optional<Workbench> checked;
    };

    void exportDesign(const Design& design);
    void editOptions();
    void follow(const Document::Change& change);
    void check();
    void review(const std::vector<ExportWarning>& warnings);
    void apply(const Remedy& remedy);
    void askForFolder();
    void abandon();
    void write(const Workbench& bench, const std::filesystem::path& folder);

    Shell& shell_;
    Document& document_;
    std::optional<Request> request_;
    QPointer<WarningsDialog> dialog_;
    JobRunner checking_;
    JobRunner writing_;
};

} // namespace lutra
