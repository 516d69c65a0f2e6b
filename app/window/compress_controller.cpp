#include "app/window/compress_controller.hpp"

#include "app/window/adoption.hpp"
#include "app/window/commands.hpp"
#include "app/window/result_feed.hpp"
#include "app/window/shell.hpp"
#include "core/base/utility.hpp"
#include "core/workbench/compressing.hpp"
#include "widgets/explore/compress_dialog.hpp"
#include "widgets/explore/compress_panel.hpp"
#include "widgets/explore/remains_colouring.hpp"
#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"

#include <utility>

namespace lutra {
namespace {

QString remainsName() {
    return CompressController::tr("What is left");
}

} // namespace

CompressController::CompressController(Shell& shell, ResultFeed& feed)
    : shell_(shell), document_(shell.document()), feed_(feed), panel_(new CompressPanel),
      revert_(makeCommand(this, "originalWeights", tr("Go Back to the &Original Weights"), [this] {
          document_.setDesign(withOriginalWeights(document_.design(), document_.model()),
                              tr("Go back to the original weights"));
      })) {
    QAction* action = makeCommand(this, "compress", tr("Co&mpress…"), [this] { openDialog(); }, tr("Ctrl+Shift+M"));
    action->setIcon(icon("compress"));
    action->setIconText(tr("Compress"));
    action->setToolTip(tr("Retrain the weights for far fewer LUTs"));
    shell.addCommand(action, Shell::Menu::Explore, Shell::ToolBar::Work);
    shell.addCommand(revert_, Shell::Menu::Design);
    shell.addPanel(panel_);
    shell.watch(runner_, tr("Compressing"));
    connect(panel_, &CompressPanel::startRequested, this, &CompressController::openDialog);
    connect(panel_, &CompressPanel::stopRequested, this, [this] { runner_.finishEarly(); });
    connect(panel_, &CompressPanel::adoptRequested, this, [this](const Design& design) {
        adoptDesign(shell_, design, tr("Adopt the compressed design"));
        shell_.showColouring(remainsName());
    });
    connect(&document_, &Document::changed, this, &CompressController::follow);
    connect(&document_, &Document::evaluated, this, &CompressController::showRemains);
    connect(&runner_, &JobRunner::progressed, panel_, &CompressPanel::setProgress);
    connect(&runner_, &JobRunner::cancelled, this, [this] { panel_->end(tr("The compression was cancelled.")); });
    connect(&runner_, &JobRunner::failed, this, [this](const QString& message) {
        panel_->end(tr("The compression has stopped."));
        shell_.showError(tr("The compression has stopped: %1").arg(message));
    });
    shell.setColouring(remainsName(), {});
}

void CompressController::follow(const Document::Change& change) {
    if (change.data) {
        ++runs_;
        runner_.cancel();
        panel_->reset();
        delete dialog_;
    }
    if (change.project) {
        counter_.cancel();
        counted_.reset();
        shell_.setColouring(remainsName(), {});
    }
    revert_->setEnabled(document_.isOpen() && document_.design().isRetrained());
}

void CompressController::openDialog() {
    if (!document_.hasData()) {
        shell_.offer(tr("A compression learns from your data. It needs no labels."), tr("Attach data…"),
                     [this] { emit shell_.dataRequested({}); });
        return;
    }
    if (!dialog_) {
        dialog_ = new CompressDialog(compressionMetrics(document_.model(), *document_.bench().data()),
                                     valuesOf(document_.evaluation().floatScores), &shell_);
        connect(dialog_, &QDialog::accepted, this, [this] { run(dialog_->goal()); });
    }
    dialog_->setUsualGoal(usualCompressionGoal(document_.bench()));
    dialog_->open();
}

void CompressController::run(const CompressionGoal& goal) {
    const auto tell = [this, run = ++runs_](std::function<void()> news) {
        callOnThreadOf(*this, [this, run, news = std::move(news)] {
            if (run == runs_) {
                news();
            }
        });
    };
    const QString title = tr("Compressing: %1.").arg(toQString(goal.title()));
    const CompressionWatcher watcher{
        [this, tell, title](double seconds) {
            const QString status = tr("%1 It should take about %2.").arg(title, toQString(durationText(seconds)));
            tell([this, status] { panel_->setStatus(status); });
        },
        [this, tell](const CompressedDesign& design) { tell([this, design] { panel_->showDesign(design); }); }};
    runner_.start(
        [bench = document_.bench(), goal, watcher, listener = feed_.listener()](const Job& job) {
            Destination destination(bench);
            return compressModel(bench, goal, destination, job, watcher, listener);
        },
        [this, goal](const CompressionReport& report) {
            QString status = toQString(describe(report, goal));
            for (const std::string& notice : report.notices) {
                status += tr(" Note: %1.").arg(toQString(notice));
            }
            panel_->end(status);
            feed_.refresh();
        });
    panel_->begin(title);
    shell_.showTab(Shell::Tab::Design);
    shell_.showPanel(panel_);
}

void CompressController::showRemains() {
    const std::shared_ptr<const Plan> plan = document_.evaluation().plan;
    if (plan && std::exchange(counted_, plan) != plan) {
        counter_.start([plan](const Job&) { return remainsOf(*plan); },
                       [this, plan](const std::map<int, LayerRemains>& remains) {
                           shell_.setColouring(remainsName(),
                                               remainsColouring(remains, sizeOf(plan->program.layerOutputs),
                                                                plan->weights.has_value()));
                       });
    }
}

} // namespace lutra
