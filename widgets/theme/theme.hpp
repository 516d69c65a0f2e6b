#pragma once

#include <QColor>

/// The colours of the window. Read them when painting, and again on QEvent::PaletteChange.
namespace lutra::theme {

enum class Mode { System, Light, Dark };

/// Sets the application's style and palette.
void apply(Mode mode);
bool isDark();

/// Of plots, the graph and cards.
QColor surface();
QColor text();
QColor mutedText();
/// Of grid lines and borders.
QColor line();
QColor accent();
QColor good();
QColor warning();
QColor danger();
/// The two sides of every comparison.
QColor floatColour();
QColor fixedColour();

/// Colours for categories that colour-blind readers can tell apart (Okabe and Ito); they repeat after eight.
QColor series(int index);
/// A colour for a quantity from 0 to 1, which grows in lightness (viridis).
QColor sequential(double share);
/// Black or white, whichever is legible on the background.
QColor textOn(const QColor& background);
/// `share` of `over` mixed into `base`.
QColor blend(const QColor& base, const QColor& over, double share);

} // namespace lutra::theme
