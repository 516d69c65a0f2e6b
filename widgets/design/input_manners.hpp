#pragma once

class QWidget;

namespace lutra {

/// For a line edit, spin box or combo box that edits the design. The wheel scrolls past it unless it has the focus,
/// and Undo and Redo reach the window unless there is typing to undo.
void mindManners(QWidget* input);

} // namespace lutra
