#pragma once

#include <QFontDatabase>

namespace lutra {

/// The desktop's fixed-width font, for source and logs.
inline QFont codeFont() {
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setStyleHint(QFont::Monospace);
    return font;
}

} // namespace lutra
