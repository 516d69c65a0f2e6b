#include "app/window/code_controller.hpp"

#include "app/window/shell.hpp"
#include "core/workbench/firmware.hpp"
#include "widgets/code/code_view.hpp"

namespace lutra {

CodeController::CodeController(Shell& shell, const QList<QAction*>& commands)
    : QObject(&shell), document_(shell.document()), view_(new CodeView(commands)) {
    shell.addTab(Shell::Tab::Code, view_);
    connect(view_, &CodeView::shown, this, &CodeController::generateIfDue);
    connect(view_, &CodeView::layerChosen, this, [this](int layer) { document_.select({layer}); });
    connect(&runner_, &JobRunner::failed, view_, &CodeView::clear);
    connect(&document_, &Document::changed, this, &CodeController::follow);
    connect(&document_, &Document::selectionChanged, this, [this] { view_->setSelection(document_.selection()); });
    follow({.project = true, .design = true});
}

void CodeController::follow(const Document::Change& change) {
    if (change.project || change.layers) {
        view_->clear({});
    }
    if (change.design || change.exportOptions) {
        runner_.cancel();
        view_->setOutdated();
        isDue_ = document_.isOpen();
        generateIfDue();
    }
}

void CodeController::generateIfDue() {
    if (!isDue_ || !view_->isVisible()) {
        return;
    }
    isDue_ = false;
    generate(GraphEffort::Quick);
}

void CodeController::generate(GraphEffort effort) {
    runner_.start(
        [bench = document_.bench(), effort](const Job& job) {
            return std::make_shared<const FirmwareListing>(listDesign(bench, effort, job));
        },
        [this, effort](const std::shared_ptr<const FirmwareListing>& firmware) {
            view_->setFirmware(firmware);
            if (firmware->isQuick && effort == GraphEffort::Quick) {
                generate(GraphEffort::Full);
            }
        });
}

} // namespace lutra
