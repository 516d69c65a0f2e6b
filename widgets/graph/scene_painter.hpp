#pragma once

class QPainter;
class QRectF;

namespace lutra {

struct GraphScene;

/// Paints what lies in `area`, in the scene's coordinates. `zoom` sets the level of detail and the width of lines.
void paintScene(QPainter& painter, const GraphScene& scene, const QRectF& area, double zoom);

} // namespace lutra
