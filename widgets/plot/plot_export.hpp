#pragma once

#include <QSize>
#include <QString>

#include <memory>

class QMenu;
class QWidget;

namespace lutra {

/// A widget whose pictures are not what the screen shows: they have the shape of a slide, and no marks of the
/// selection.
class Pictured {
public:
    static constexpr QSize pictureSize{880, 495};

    virtual ~Pictured() = default;
    /// A new widget, which is never shown.
    virtual std::unique_ptr<QWidget> picture() const = 0;
};

/// Writes what any widget shows as PNG, SVG or PDF, by the path's suffix. Throws an Error that names the file.
void savePlot(QWidget& shown, const QString& path);

/// Adds "Save plot as…" and "Copy plot" to a menu.
void addPlotActions(QMenu& menu, QWidget& plot);
/// Gives a widget a context menu of those actions.
void addPlotMenu(QWidget& plot);

} // namespace lutra
