#include "app/window/diagnose_controller.hpp"

#include "app/window/output_prompt.hpp"
#include "app/window/prompts.hpp"
#include "app/window/shell.hpp"
#include "core/explore/diagnosis/sensitivity.hpp"
#include "core/explore/diagnosis/trace_files.hpp"
#include "core/workbench/diagnose.hpp"
#include "widgets/diagnose/diagnose_view.hpp"
#include "widgets/diagnose/findings_panel.hpp"
#include "widgets/diagnose/graph_marks.hpp"
#include "widgets/diagnose/sensitivity_view.hpp"
#include "widgets/diagnose/type_histogram.hpp"
#include "widgets/theme/labels.hpp"

#include <QAction>

namespace lutra {

DiagnoseController::DiagnoseController(Shell& shell)
    : QObject(&shell), shell_(shell), document_(shell.document()), view_(new DiagnoseView),
      findings_(new FindingsPanel) {
    shell.addTab(Shell::Tab::Diagnose, view_);
    shell.addPanel(findings_);
    auto* exportAction = new QAction(tr("&Trace…"), this);
    exportAction->setObjectName("exportTrace");
    connect(exportAction, &QAction::triggered, this, &DiagnoseController::exportTrace);
    shell.addCommand(exportAction, Shell::Menu::Export);
    shell.setTypeDecorator(
        [this](int layer, const std::string& knob, const std::function<void(const FixedType&)>& edit) {
            return makeHistogram({layer, knob}, edit);
        });

    shell.watch(tracing_, tr("Tracing"));
    shell.watch(sensing_, tr("Measuring sensitivity"));
    shell.watch(writing_, tr("Writing the trace"));
    shell.watch(reading_, tr("Reading the reference"));
    connect(&tracing_, &JobRunner::failed, this, &DiagnoseController::showNothing);
    connect(&tracing_, &JobRunner::cancelled, this, [this] {
        if (!isDue_) {
            showNothing(tr("Tracing was cancelled. It starts again with the next edit."));
        }
    });
    connect(&document_.evaluationRunner(), &JobRunner::cancelled, this, [this] {
        if (isDue_ && document_.hasData()) {
            showNothing(tr("The evaluation was cancelled. Tracing starts again with the next one."));
        }
    });
    connect(&sensing_, &JobRunner::failed, &view_->sensitivity(), &SensitivityView::setStatus);
    connect(&sensing_, &JobRunner::cancelled, this, &DiagnoseController::forgetSensitivity);
    connect(&writing_, &JobRunner::failed, &shell, &Shell::showError);
    connect(&reading_, &JobRunner::failed, &shell, &Shell::showError);

    connect(&document_, &Document::changed, this, &DiagnoseController::follow);
    connect(&document_, &Document::evaluated, this, &DiagnoseController::traceIfDue);
    connect(&document_, &Document::selectionChanged, this, [this] { view_->setSelection(document_.selection()); });
    connectViews();
    follow({.project = true, .design = true, .numbers = true, .data = true});
}

void DiagnoseController::connectViews() {
    const auto select = [this](int layer) { document_.select({layer}); };
    connect(view_, &DiagnoseView::layerChosen, this, select);
    connect(findings_, &FindingsPanel::layerChosen, this, select);
    connect(findings_, &FindingsPanel::fixRequested, this, &DiagnoseController::applyFix);
    connect(view_, &DiagnoseView::fixRequested, this, &DiagnoseController::applyFix);
    connect(view_, &DiagnoseView::dataRequested, this, [this] { emit shell_.dataRequested({}); });
    connect(view_, &DiagnoseView::thresholdChanged, this, &DiagnoseController::invalidate);
    connect(view_, &DiagnoseView::exportRequested, this, &DiagnoseController::exportTrace);
    connect(view_, &DiagnoseView::referenceRequested, this, &DiagnoseController::loadReference);
    connect(view_, &DiagnoseView::referenceDropped, this, [this] { setReferences({}, {}); });
    connect(&view_->sensitivity(), &SensitivityView::measureRequested, this, &DiagnoseController::measureSensitivity);
}

void DiagnoseController::follow(const Document::Change& change) {
    if (change.data) {
        reading_.cancel();
        references_.clear();
        view_->setReferenceName({});
        showNothing(document_.hasData() ? tr("Tracing…") : tr("Attach data to see where fixed point leaves float."));
    }
    if (change.data || change.metric) {
        view_->sensitivity().setMetrics(document_.hasData() ? metricsFor(*document_.evaluator()->data())
                                                            : std::vector<const Metric*>(),
                                        document_.headlineMetric());
    }
    if (change.data || change.design) {
        sensing_.cancel();
        forgetSensitivity();
    }
    if (change.data || change.numbers) {
        invalidate();
    }
}

void DiagnoseController::invalidate() {
    isDue_ = true;
    tracing_.cancel();
    if (document_.hasData()) {
        view_->setOutdated(tr("Tracing…"));
        findings_->setOutdated();
        traceIfDue();
    }
}

void DiagnoseController::traceIfDue() {
    // The scoreboard goes first.
    const bool isScored =
        document_.freshness() == Document::Freshness::Current || !document_.evaluationError().isEmpty();
    if (!isDue_ || !document_.hasData() || !isScored) {
        return;
    }
    isDue_ = false;
    tracing_.start(
        [bench = document_.bench(), options = TraceOptions{view_->threshold(), references_}](const Job& job) {
            return std::make_shared<const Diagnosis>(diagnoseDesign(bench, options, job));
        },
        [this](std::shared_ptr<const Diagnosis> diagnosis) { show(std::move(diagnosis)); });
}

void DiagnoseController::show(std::shared_ptr<const Diagnosis> diagnosis) {
    diagnosis_ = std::move(diagnosis);
    view_->setDiagnosis(diagnosis_);
    findings_->setDiagnosis(diagnosis_);
    showInGraph();
    emit diagnosed();
}

void DiagnoseController::showNothing(const QString& reason) {
    diagnosis_.reset();
    view_->clear(reason, document_.isOpen() && !document_.hasData());
    findings_->clear(reason);
    showInGraph();
    emit diagnosed();
}

void DiagnoseController::showInGraph() {
    shell_.setColouring(tr("Error"), errorColouring(diagnosis_.get()));
    shell_.setColouring(tr("Overflow"), overflowColouring(diagnosis_.get()));
    shell_.setBadges(diagnosis_ ? badgesOf(*diagnosis_) : std::vector<Badge>());
}

QWidget* DiagnoseController::makeHistogram(const TypeKey& key, const std::function<void(const FixedType&)>& edit) {
    auto* histogram = new TypeHistogram;
    const auto followTrace = [this, histogram, key] {
        const TypeTrace* trace = diagnosis_ ? diagnosis_->trace.findType(key) : nullptr;
        histogram->setTrace(trace != nullptr ? std::shared_ptr<const TypeTrace>(diagnosis_, trace) : nullptr);
    };
    const auto followType = [this, histogram, key] {
        const std::shared_ptr<const Plan>& plan = document_.evaluation().plan;
        const EffectiveSetting* setting = plan ? plan->findSetting(key.layer, key.knob) : nullptr;
        const auto* type = setting != nullptr ? std::get_if<FixedType>(&setting->value) : nullptr;
        if (type != nullptr && document_.freshness() != Document::Freshness::Stale) {
            histogram->setType(*type);
        }
    };
    connect(this, &DiagnoseController::diagnosed, histogram, followTrace);
    connect(&document_, &Document::evaluated, histogram, followType);
    connect(histogram, &TypeHistogram::typeEdited, this, edit);
    followType();
    followTrace();
    return histogram;
}

void DiagnoseController::applyFix(const Finding& finding) {
    document_.setDesign(finding.fix->appliedTo(document_.design()),
                        tr("Fix %1").arg(toQString(finding.fix->edits.front().layer)));
}

void DiagnoseController::exportTrace() {
    if (!document_.hasData()) {
        shell_.showError(tr("A trace needs input data; attach some first."));
        return;
    }
    const std::filesystem::path path =
        askForOutput(shell_, tr("Export trace"), tr("NumPy archives (*.npz)"), "trace.npz");
    if (path.empty()) {
        return;
    }
    writing_.start(
        [path, bench = document_.bench()](const Job& job) {
            writeTrace(bench, path, {}, job);
            return Notices{fmt::format("The trace is in {}.", path.string())};
        },
        [this](const Notices& notices) { shell_.showNotices(notices); });
}

void DiagnoseController::loadReference() {
    const std::filesystem::path path = shell_.prompts().fileToOpen(&shell_, tr("Load your framework's layer outputs"),
                                                                   tr("Arrays named after layers (*.npz *.h5 *.hdf5)"));
    if (path.empty()) {
        return;
    }
    reading_.start(
        [path, model = document_.evaluator()->sharedModel()](const Job&) {
            std::pair<LayerReferences, Notices> read;
            read.first = readLayerReferences(path, *model, read.second);
            return read;
        },
        [this, path](std::pair<LayerReferences, Notices> read) {
            shell_.showNotices(read.second);
            setReferences(std::move(read.first), pathToQString(path.filename()));
        });
}

void DiagnoseController::setReferences(LayerReferences references, const QString& name) {
    references_ = std::move(references);
    view_->setReferenceName(name);
    invalidate();
}

void DiagnoseController::measureSensitivity() {
    view_->sensitivity().setStatus(tr("Measuring…"));
    sensing_.start(
        [evaluator = document_.evaluator(), design = document_.design(), metric = view_->sensitivity().metric()](
            const Job& job) { return lutra::measureSensitivity(*evaluator, design, metric, job); },
        [this](const Sensitivity& sensitivity) {
            view_->sensitivity().setSensitivity(document_.model(), sensitivity);
            shell_.setColouring(tr("Sensitivity"), sensitivityColouring(document_.model(), sensitivity));
            shell_.showColouring(tr("Sensitivity"));
        });
}

void DiagnoseController::forgetSensitivity() {
    view_->sensitivity().setStatus(tr("Measure what one bit less in each type costs and saves."));
    shell_.setColouring(tr("Sensitivity"), {.caption = tr("Press Measure under Diagnose, Sensitivity.")});
}

} // namespace lutra
