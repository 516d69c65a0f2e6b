#pragma once

#include <QStringList>

#include <filesystem>

class QWidget;

namespace lutra {

/// The questions that block until the user answers. Tests put scripted answers in their place.
class Prompts {
public:
    virtual ~Prompts() = default;

    /// Each gives an empty path if the user cancels. A filter is as in QFileDialog.
    virtual std::filesystem::path fileToOpen(QWidget* parent, const QString& title, const QString& filter);
    virtual std::filesystem::path fileToSave(QWidget* parent, const QString& title, const QString& filter,
                                             const QString& suggestedName);
    virtual std::filesystem::path folder(QWidget* parent, const QString& title);
    /// The index of the chosen answer, the first being the default; -1 for Cancel. The question is plain text.
    virtual int choose(QWidget* parent, const QString& question, const QStringList& answers);
};

} // namespace lutra
