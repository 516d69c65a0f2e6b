#pragma once

#include "app/window/document.hpp"
#include "app/window/job_runner.hpp"

class QAction;
class QMenu;

namespace lutra {

class Shell;

/// The menu that builds an anomaly score into the design, and a cut on it.
class ScoreController : public QObject {
    Q_OBJECT

public:
    explicit ScoreController(Shell& shell);

private:
    void addForm(QMenu& menu, const char* form, const QString& text);
    void chooseForm(const std::string& form);
    void cutAtWorkingPoint();
    void setCut(const Setting& cut, const QString& undoText);
    void showChoice();

    Shell& shell_;
    Document& document_;
    /// Each has its word of the knob as its data.
    QList<QAction*> forms_;
    QAction* removeCut_ = nullptr;
    JobRunner cutter_;
};

} // namespace lutra
