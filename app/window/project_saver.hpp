#pragma once

#include "core/base/error.hpp"

#include <QObject>

#include <filesystem>
#include <functional>

namespace lutra {

class Document;
class Shell;

/// Saves the open project, and asks before anything would be lost. Each method gives false if the user cancelled or
/// the file could not be written, which has then been said.
class ProjectSaver : public QObject {
    Q_OBJECT

public:
    explicit ProjectSaver(Shell& shell);

    bool save();
    bool saveAs();
    /// Writes a whole copy, and goes on in the open project.
    void saveCopyToSend();
    /// Whether the open project may go: it is saved, or the user gives it up.
    bool confirmClosing();

private:
    std::filesystem::path askForFile(const QString& title, const QString& ending = {});
    bool write(const std::function<Notices()>& writing);
    bool settleConflict(const QString& message);

    Shell& shell_;
};

/// Keeps the window painted, but takes no input, while `work` runs on another thread. Throws what it throws.
void runWhileWaiting(const std::function<void()>& work);

/// The file's name without its suffix, or the model's name until the project has a file.
QString projectTitle(const Document& document);

} // namespace lutra
