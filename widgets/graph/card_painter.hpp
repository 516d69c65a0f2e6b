#pragma once

#include "core/model/design/design.hpp"

#include <QColor>
#include <QRectF>

#include <vector>

class QPainter;

namespace lutra {

struct Badge;
struct GraphScene;
struct NodeCard;

inline constexpr QSizeF outputTagSize{84, 22};

/// All have one width, which suits the longest name within limits.
std::vector<QSizeF> cardSizes(const std::vector<NodeCard>& cards);
QRectF badgeArea(const QRectF& card, const Badge& badge);

/// A padlock on a card, and the entry that it stands for. The one in the header has none: it stands for all of the
/// layer's own.
struct Padlock {
    QRectF area;
    std::optional<Design::Key> key;
};
/// Those that are drawn at this zoom.
std::vector<Padlock> padlocksOf(const GraphScene& scene, int layer, double zoom);

/// The colour that stands for a layer from afar: that of the colouring, or else of its family.
QColor layerColour(const GraphScene& scene, int layer);

/// These show less as `zoom` falls: everything, then names, then only colours.
void paintCard(QPainter& painter, const GraphScene& scene, int layer, double zoom);
void paintBadge(QPainter& painter, const QRectF& card, const Badge& badge, double zoom);
void paintOutputTag(QPainter& painter, const QRectF& area, const QString& text, double zoom);

} // namespace lutra
