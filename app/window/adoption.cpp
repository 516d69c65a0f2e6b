#include "app/window/adoption.hpp"

#include "app/window/document.hpp"
#include "app/window/shell.hpp"
#include "core/workbench/settings/locks.hpp"

namespace lutra {

void adoptDesign(Shell& shell, const Design& design, const QString& undoText) {
    Document& document = shell.document();
    const Notices overridden = overriddenLocks(document.model(), document.design(), design);
    document.setDesign(document.design().adopting(design), undoText);
    shell.showNotices(overridden);
}

} // namespace lutra
