#pragma once

#include <QObject>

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
    /// Whether the open project may go: it is saved, or the user gives it up.
    bool confirmClosing();

private:
    bool write(const std::function<void()>& writing);
    bool settleConflict(const QString& message);

    Shell& shell_;
};

/// The file's name without its suffix, or the model's name until the project has a file.
QString projectTitle(const Document& document);

} // namespace lutra
