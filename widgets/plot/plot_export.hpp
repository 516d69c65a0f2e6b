#pragma once

#include <QString>

class QMenu;
class QWidget;

namespace lutra {

/// Writes what any widget shows as PNG, SVG or PDF, by the path's suffix. Throws an Error that names the file.
void savePlot(QWidget& plot, const QString& path);

/// Adds "Save plot as…" and "Copy plot" to a menu.
void addPlotActions(QMenu& menu, QWidget& plot);
/// Gives a widget a context menu of those actions.
void addPlotMenu(QWidget& plot);

} // namespace lutra
