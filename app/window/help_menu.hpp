#pragma once

class QMenu;
class QWidget;

namespace lutra {

/// Adds the manual and the About box.
void fillHelpMenu(QMenu& menu, QWidget& window);

} // namespace lutra
