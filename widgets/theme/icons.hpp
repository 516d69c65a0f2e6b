#pragma once

#include <QIcon>

namespace lutra {

/// The icon resources/icons/NAME.svg, sharp at any size. Its `currentColor` follows the theme's text.
QIcon icon(const char* name);

} // namespace lutra
