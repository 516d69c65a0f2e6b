#pragma once

#include <QString>

namespace lutra {

class Design;
class Shell;

/// Makes a stored design the current one, exactly as it was scored, in one undo step. The user's locks stay, and a
/// banner names those whose values it changes.
void adoptDesign(Shell& shell, const Design& design, const QString& undoText);

} // namespace lutra
