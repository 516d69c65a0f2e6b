#include "app/window/status_controller.hpp"

#include "app/window/document.hpp"
#include "app/window/project_saver.hpp"
#include "app/window/shell.hpp"
#include "widgets/theme/labels.hpp"

#include <QLabel>
#include <QStatusBar>

namespace lutra {
namespace {

QString dataSummary(const Document& document) {
    if (!document.hasData()) {
        return StatusController::tr("no data");
    }
    QStringList names;
    for (const std::filesystem::path& file : filesOf(*document.state().data)) {
        names << pathToQString(file.filename());
    }
    const auto samples = static_cast<qulonglong>(document.evaluator()->data()->samples());
    return names.isEmpty() ? StatusController::tr("%L1 random samples").arg(samples)
                           : StatusController::tr("%L1 samples from %2").arg(samples).arg(names.join(", "));
}

} // namespace

StatusController::StatusController(Shell& shell) : QObject(&shell), shell_(shell), summary_(plainLabel()) {
    summary_->setObjectName("projectSummary");
    summary_->setForegroundRole(QPalette::PlaceholderText);
    summary_->setContentsMargins(6, 0, 6, 0);
    summary_->setMinimumWidth(1);
    shell.statusBar()->addWidget(summary_);

    const Document& document = shell.document();
    connect(&document, &Document::changed, this, &StatusController::showProject);
    connect(&document, &Document::saved, this, &StatusController::showProject);
    connect(&document, &Document::reportsChanged, this, &StatusController::showProject);
    showProject();
}

void StatusController::showProject() {
    const Document& document = shell_.document();
    if (!document.isOpen()) {
        shell_.setWindowModified(false);
        shell_.setWindowTitle("Lutra");
        summary_->clear();
        return;
    }
    // Qt reads "[*]" as the place of the modified mark, and a doubled one as text.
    shell_.setWindowTitle(projectTitle(document).replace("[*]", "[*][*]") + " [*]– Lutra");
    shell_.setWindowModified(document.isModified());
    summary_->setText(tr("%1 layers · %2").arg(document.model().layers.size()).arg(dataSummary(document)) +
                      (document.design().isRetrained() ? tr(" · retrained weights") : QString()));
}

} // namespace lutra
