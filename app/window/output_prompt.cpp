#include "app/window/output_prompt.hpp"

#include "app/window/document.hpp"
#include "app/window/prompts.hpp"
#include "app/window/shell.hpp"
#include "core/workbench/outputs.hpp"
#include "widgets/theme/labels.hpp"

namespace lutra {

std::filesystem::path askForOutput(Shell& shell, const QString& title, const QString& filter,
                                   const QString& suggestedName) {
    std::filesystem::path path = shell.prompts().fileToSave(&shell, title, filter, suggestedName);
    if (path.empty() || !shell.document().isOpen()) {
        return {};
    }
    try {
        checkOutputFile(path, filesInUse(shell.document().bench()));
        return path;
    } catch (const Error& error) {
        shell.showError(toQString(error.what()));
        return {};
    }
}

} // namespace lutra
