#include "app/window/prompts.hpp"

#include "widgets/theme/labels.hpp"

#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>
#include <QSettings>

namespace lutra {
namespace {

constexpr const char* lastFolderKey = "lastFolder";

std::filesystem::path ask(QFileDialog& dialog) {
    dialog.setDirectory(QSettings().value(lastFolderKey, QDir::currentPath()).toString());
    if (dialog.exec() != QDialog::Accepted || dialog.selectedFiles().isEmpty()) {
        return {};
    }
    const QString chosen = dialog.selectedFiles().front();
    QSettings().setValue(lastFolderKey, QFileInfo(chosen).absolutePath());
    return toPath(chosen);
}

} // namespace

std::filesystem::path Prompts::fileToOpen(QWidget* parent, const QString& title, const QString& filter) {
    QFileDialog dialog(parent, title, {}, filter);
    dialog.setFileMode(QFileDialog::ExistingFile);
    return ask(dialog);
}

std::filesystem::path Prompts::fileToSave(QWidget* parent, const QString& title, const QString& filter,
                                          const QString& suggestedName) {
    QFileDialog dialog(parent, title, suggestedName, filter);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(QFileInfo(suggestedName).suffix());
    return ask(dialog);
}

std::filesystem::path Prompts::folder(QWidget* parent, const QString& title) {
    QFileDialog dialog(parent, title);
    dialog.setFileMode(QFileDialog::Directory);
    dialog.setOption(QFileDialog::ShowDirsOnly);
    return ask(dialog);
}

int Prompts::choose(QWidget* parent, const QString& question, const QStringList& answers) {
    QMessageBox box(QMessageBox::Question, "Lutra", question, QMessageBox::Cancel, parent);
    box.setTextFormat(Qt::PlainText);
    QList<QAbstractButton*> buttons;
    for (const QString& answer : answers) {
        QPushButton* button =
            box.addButton(answer, buttons.isEmpty() ? QMessageBox::AcceptRole : QMessageBox::ActionRole);
        if (buttons.isEmpty()) {
            box.setDefaultButton(button);
        }
        buttons.append(button);
    }
    box.exec();
    return static_cast<int>(buttons.indexOf(box.clickedButton()));
}

} // namespace lutra
