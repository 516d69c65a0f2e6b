#pragma once

#include "app/window/document.hpp"
#include "app/window/job_runner.hpp"
#include "core/explore/diagnosis/fit.hpp"

#include <QPointer>

namespace lutra {

class FitDialog;
class Shell;

/// Fit precision: the command, its dialog, and the offer when an untouched design gets its first data.
/// Also the command that settles the default types again.
class FitController : public QObject {
    Q_OBJECT

public:
    explicit FitController(Shell& shell);

private:
    void follow(const Document::Change& change);
    bool hasDataOrAsks(const QString& message);
    void settleAgain();
    void openDialog();
    void preview();

    Shell& shell_;
    Document& document_;
    bool hadData_ = false;
    QPointer<FitDialog> dialog_;
    /// Measured once for each time that the dialog opens.
    std::shared_ptr<const Ranges> ranges_;
    Design fitted_;
    JobRunner runner_;
    JobRunner settler_;
};

} // namespace lutra
