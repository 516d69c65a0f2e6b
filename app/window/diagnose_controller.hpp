#pragma once

#include "app/window/document.hpp"
#include "app/window/job_runner.hpp"
#include "core/explore/diagnosis/trace.hpp"

namespace lutra {

class DiagnoseView;
class FindingsPanel;
class Shell;
struct Diagnosis;
struct Finding;

/// Traces the design after each edit, and shows the result in the Diagnose tab, the findings, the graph and the
/// inspector.
class DiagnoseController : public QObject {
    Q_OBJECT

public:
    explicit DiagnoseController(Shell& shell);

signals:
    /// There is another diagnosis, or none.
    void diagnosed();

private:
    void connectViews();
    void follow(const Document::Change& change);
    void traceIfDue();
    void invalidate();
    void show(std::shared_ptr<const Diagnosis> diagnosis);
    void showNothing(const QString& reason);
    void showInGraph();
    QWidget* makeHistogram(const TypeKey& key, const std::function<void(const FixedType&)>& edit);

    void applyFix(const Finding& finding);
    void exportTrace();
    void loadReference();
    void setReferences(LayerReferences references, const QString& name);
    void measureSensitivity();
    void forgetSensitivity();

    Shell& shell_;
    Document& document_;
    DiagnoseView* view_;
    FindingsPanel* findings_;
    std::shared_ptr<const Diagnosis> diagnosis_;
    LayerReferences references_;
    /// The diagnosis is not of the current design, and no trace of that has started.
    bool isDue_ = false;
    JobRunner tracing_{JobRunner::Priority::Background};
    JobRunner sensing_{JobRunner::Priority::Background};
    JobRunner writing_;
    JobRunner reading_;
};

} // namespace lutra
