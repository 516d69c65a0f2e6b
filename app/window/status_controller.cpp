#include "app/window/status_controller.hpp"

#include "app/window/document.hpp"
#include "app/window/project_saver.hpp"
#include "app/window/shell.hpp"
#include "widgets/theme/icons.hpp"
#include "widgets/theme/labels.hpp"

#include <QLabel>
#include <QStatusBar>
#include <QToolButton>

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

StatusController::StatusController(Shell& shell)
    : QObject(&shell), shell_(shell), summary_(plainLabel()), notices_(new QToolButton) {
    summary_->setObjectName("projectSummary");
    summary_->setForegroundRole(QPalette::PlaceholderText);
    summary_->setContentsMargins(6, 0, 6, 0);
    summary_->setMinimumWidth(1);
    notices_->setObjectName("designNotices");
    notices_->setIcon(icon("warning"));
    notices_->setAutoRaise(true);
    notices_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    shell.statusBar()->addWidget(summary_);
    shell.statusBar()->addWidget(notices_);

    const Document& document = shell.document();
    connect(notices_, &QToolButton::clicked, this,
            [this] { shell_.showNotices(shell_.document().evaluation().notices); });
    connect(&document, &Document::changed, this, &StatusController::showProject);
    connect(&document, &Document::saved, this, &StatusController::showProject);
    connect(&document, &Document::reportsChanged, this, &StatusController::showProject);
    connect(&document, &Document::evaluated, this, &StatusController::showNotices);
    showProject();
    showNotices();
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
    summary_->setText(tr("%1 layers · %2").arg(document.model().layers.size()).arg(dataSummary(document)));
}

void StatusController::showNotices() {
    const Notices& notices = shell_.document().evaluation().notices;
    notices_->setVisible(!notices.empty());
    if (notices.empty()) {
        return;
    }
    constexpr int room = 520;
    QString text = notices_->fontMetrics().elidedText(toQString(notices.front()), Qt::ElideRight, room);
    if (notices.size() > 1) {
        text += tr(" (and %1 more)").arg(notices.size() - 1);
    }
    notices_->setText(text.replace('&', "&&"));
    notices_->setToolTip(tr("Show what Lutra had to adjust in this design"));
}

} // namespace lutra
