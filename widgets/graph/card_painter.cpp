#include "widgets/graph/card_painter.hpp"

#include "core/base/utility.hpp"
#include "widgets/graph/graph_scene.hpp"
#include "widgets/theme/theme.hpp"

#include <QFontMetricsF>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

constexpr double padding = 9;
constexpr double headerHeight = 23;
constexpr double rowHeight = 17;
constexpr double bodyMargin = 3;
constexpr double radius = 6;
constexpr double wordGap = 4;
constexpr double badgeHeight = 17;
constexpr double padlockWidth = 7;
constexpr double leastZoomForFields = 0.5;
constexpr double leastZoomForNames = 0.17;

/// Unhinted, so that text keeps its width at every zoom.
QFont fontOf(int pixels, bool bold = false) {
    QFont font;
    font.setPixelSize(pixels);
    font.setBold(bold);
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

QFont nameFont() {
    return fontOf(12, true);
}

QFont bodyFont() {
    return fontOf(11);
}

double widthOf(const QFont& font, const QString& text) {
    return QFontMetricsF(font).horizontalAdvance(text);
}

/// Writes one line at an end of `room`, shortened to fit, and takes what it used from the room.
QRectF write(QPainter& painter, QRectF& room, Qt::AlignmentFlag side, const QString& text, const QColor& colour,
             double gap = wordGap) {
    if (text.isEmpty() || room.width() <= 0) {
        return {};
    }
    const QFontMetricsF metrics(painter.font());
    const QString shown = metrics.elidedText(text, Qt::ElideMiddle, room.width());
    const double width = metrics.horizontalAdvance(shown);
    const QRectF used(side == Qt::AlignLeft ? room.left() : room.right() - width, room.top(), width, room.height());
    painter.setPen(colour);
    painter.drawText(QPointF(used.left(), used.center().y() + (metrics.ascent() - metrics.descent()) / 2), shown);
    room.adjust(side == Qt::AlignLeft ? width + gap : 0, 0, side == Qt::AlignLeft ? 0 : -width - gap, 0);
    return used;
}

QColor familyColour(NodeCard::Family family) {
    using enum NodeCard::Family;
    constexpr std::array inSeries{Product, Activation, Normalisation, Recurrent, Merge, Pooling};
    const auto* const found = std::find(inSeries.begin(), inSeries.end(), family);
    return found == inSeries.end() ? theme::mutedText() : theme::series(static_cast<int>(found - inSeries.begin()));
}

/// `strength` is how much of a family's colour shows. A colouring's is never thinned, so that it matches the legend.
QColor fillOf(const GraphScene& scene, int layer, double strength) {
    if (const Colouring::Entry* entry = scene.entryOf(layer)) {
        return theme::sequential(entry->share);
    }
    return scene.isColoured() ? theme::blend(theme::surface(), theme::mutedText(), strength / 2)
                              : theme::blend(theme::surface(), familyColour(scene.cards[layer].family), strength);
}

/// Where the parts of a field stand in its line.
struct PlacedField {
    const NodeCard::Field* field = nullptr;
    QRectF label;
    QRectF value;
    /// Empty if it is not locked.
    QRectF padlock;
    /// What it leaves of the line.
    QRectF rest;
};

QRectF headerLine(const QRectF& card) {
    return {card.left() + padding, card.top() + 1, card.width() - 2 * padding, headerHeight - 1};
}

QRectF headerPadlock(const QRectF& card) {
    return {headerLine(card).topLeft(), QSizeF(padlockWidth, headerLine(card).height())};
}

PlacedField placeField(const NodeCard::Field& field, QRectF room) {
    const auto take = [&](double width, double spared, double gap) {
        const QRectF used(room.topLeft(), QSizeF(std::min(width, std::max(0.0, room.width() - spared)), rowHeight));
        room.setLeft(used.right() + (width > 0 ? gap : 0));
        return used;
    };
    const double padlock = field.lock ? padlockWidth : 0;
    PlacedField placed{&field};
    placed.label = take(std::ceil(widthOf(bodyFont(), field.label)), 0, wordGap);
    placed.value = take(std::ceil(widthOf(bodyFont(), field.value)), padlock, wordGap - 1);
    placed.padlock = take(padlock, 0, wordGap - 1);
    placed.rest = room;
    return placed;
}

/// The output comes last.
std::vector<PlacedField> placeFields(const NodeCard& card, const QRectF& area) {
    QRectF line(area.left() + padding, area.top() + headerHeight + bodyMargin, area.width() - 2 * padding, rowHeight);
    const double column = line.width() / NodeCard::columns;
    std::vector<PlacedField> placed;
    for (const NodeCard::Row& row : card.rows) {
        QRectF room = line;
        for (int i = 0; i < sizeOf(row); ++i) {
            room.setLeft(std::max(room.left(), line.left() + i * column));
            room = placed.emplace_back(placeField(row[i], room)).rest;
        }
        line.translate(0, rowHeight);
    }
    QRectF& rest = placed.emplace_back(placeField(card.output, line)).rest;
    rest.setLeft(std::max(rest.left(), line.left() + column));
    return placed;
}

void paintPadlock(QPainter& painter, const QRectF& area, const QColor& ink) {
    const QRectF body(area.left(), area.center().y() - 1, padlockWidth, 5.5);
    painter.setPen(QPen(ink, 1.1));
    painter.setBrush(Qt::NoBrush);
    painter.drawRoundedRect(QRectF(body.left() + 1.5, body.top() - 3.5, padlockWidth - 3, 6), 2, 2);
    painter.setPen(Qt::NoPen);
    painter.setBrush(ink);
    painter.drawRoundedRect(body, 1, 1);
}

void paintField(QPainter& painter, PlacedField placed, bool isStale) {
    const NodeCard::Field& field = *placed.field;
    write(painter, placed.label, Qt::AlignLeft, field.label, theme::mutedText());
    const QColor ink = field.mark == NodeCard::Mark::None ? theme::text() : theme::accent();
    const QRectF used = write(painter, placed.value, Qt::AlignLeft, field.value,
                              isStale ? theme::blend(theme::surface(), ink, 0.4) : ink);
    if (field.mark == NodeCard::Mark::Own) {
        QColor tint = ink;
        tint.setAlpha(40);
        painter.setPen(Qt::NoPen);
        painter.setBrush(tint);
        painter.drawRoundedRect(used.adjusted(-2, 1, 2, -1), 3, 3);
    }
    if (field.lock) {
        paintPadlock(painter, placed.padlock, theme::text());
    }
}

void paintHeader(QPainter& painter, const QRectF& area, const NodeCard& card, const Colouring::Entry* entry,
                 const QColor& fill) {
    const QColor ink = theme::textOn(fill);
    QRectF room = headerLine(area);
    painter.setFont(fontOf(11, true));
    if (entry != nullptr) {
        write(painter, room, Qt::AlignRight, entry->text, ink, padding);
    }
    if (card.hasLocks) {
        paintPadlock(painter, headerPadlock(area), ink);
        room.adjust(padlockWidth + wordGap, 0, 0, 0);
    } else if (card.isEdited) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(entry != nullptr ? ink : theme::accent());
        painter.drawEllipse(QPointF(room.left() + 3, room.center().y()), 3, 3);
        room.adjust(11, 0, 0, 0);
    }
    // The name may take all but a third of the room from the kind.
    const double kindWidth = std::min(widthOf(bodyFont(), card.kind), room.width() / 3) + padding + 1;
    room.adjust(0, 0, -kindWidth, 0);
    painter.setFont(nameFont());
    write(painter, room, Qt::AlignLeft, card.name, ink, padding);
    room.adjust(0, 0, kindWidth, 0);
    painter.setFont(bodyFont());
    write(painter, room, entry != nullptr ? Qt::AlignLeft : Qt::AlignRight, card.kind, theme::blend(fill, ink, 0.8));
}

void paintBody(QPainter& painter, const QRectF& area, const NodeCard& card, bool isStale) {
    painter.setFont(bodyFont());
    const std::vector<PlacedField> fields = placeFields(card, area);
    for (const PlacedField& field : fields) {
        paintField(painter, field, isStale);
    }
    QRectF line = fields.back().rest;
    write(painter, line, Qt::AlignRight, card.shape, theme::text(), padding);
    write(painter, line, Qt::AlignLeft, card.activation, theme::mutedText());
}

void paintInFull(QPainter& painter, const GraphScene& scene, int layer) {
    const QRectF area = scene.layout.nodes[layer];
    const QRectF header(area.topLeft(), QSizeF(area.width(), headerHeight));
    const QColor fill = fillOf(scene, layer, theme::isDark() ? 0.36 : 0.24);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme::surface());
    painter.drawRoundedRect(area, radius, radius);
    painter.setBrush(fill);
    painter.drawRoundedRect(header, radius, radius);
    painter.drawRect(header.adjusted(0, radius, 0, 0));
    painter.setPen(QPen(fillOf(scene, layer, 0.65), 1));
    painter.setBrush(Qt::NoBrush);
    painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);

    paintHeader(painter, area, scene.cards[layer], scene.entryOf(layer), fill);
    paintBody(painter, area, scene.cards[layer], scene.isStale);
}

void paintName(QPainter& painter, const GraphScene& scene, int layer, double zoom) {
    const QRectF area = scene.layout.nodes[layer];
    const QColor fill = fillOf(scene, layer, 0.36);
    painter.setPen(Qt::NoPen);
    painter.setBrush(fill);
    painter.drawRoundedRect(area, 2 * radius, 2 * radius);
    const int pixels = std::min(36, qRound(10.5 / zoom));
    painter.setFont(fontOf(pixels));
    const QColor ink = theme::textOn(fill);
    const auto writeCentred = [&](QRectF room, const QString& text) {
        room.adjust(std::max(0.0, (room.width() - widthOf(painter.font(), text)) / 2 - 1), 0, 0, 0);
        write(painter, room, Qt::AlignLeft, text, ink);
    };
    QRectF room = area.adjusted(padding, 0, -padding, 0);
    const QString& name = scene.cards[layer].name;
    if (const Colouring::Entry* entry = scene.entryOf(layer); entry == nullptr) {
        writeCentred(room, name);
    } else if (area.height() > 2.3 * pixels) {
        writeCentred(room.translated(0, -0.58 * pixels), name);
        writeCentred(room.translated(0, 0.58 * pixels), entry->text);
    } else {
        write(painter, room, Qt::AlignRight, entry->text, ink, padding);
        write(painter, room, Qt::AlignLeft, name, ink);
    }
}

} // namespace

std::vector<QSizeF> cardSizes(const std::vector<NodeCard>& cards) {
    const QFontMetricsF names(nameFont());
    const QFontMetricsF body(bodyFont());
    const double least = NodeCard::columns * body.horizontalAdvance(QStringLiteral("acc u<88,-88> "));
    double width = least;
    for (const NodeCard& card : cards) {
        width = std::max(width, names.horizontalAdvance(card.name) + body.horizontalAdvance(card.kind) + 3 * padding);
    }
    width = 2 * std::ceil(std::min(width, 1.25 * least) / 2 + padding);
    std::vector<QSizeF> sizes;
    for (const NodeCard& card : cards) {
        sizes.emplace_back(width, headerHeight + (sizeOf(card.rows) + 1) * rowHeight + 2 * bodyMargin);
    }
    return sizes;
}

QRectF badgeArea(const QRectF& card, const Badge& badge) {
    const double width = std::min(card.width() / 3, widthOf(fontOf(11, true), badge.text) + badgeHeight + padding + 1);
    return {card.right() - radius - width, card.top() - badgeHeight + 3, width, badgeHeight};
}

std::vector<Padlock> padlocksOf(const GraphScene& scene, int layer, double zoom) {
    std::vector<Padlock> padlocks;
    if (zoom < leastZoomForFields) {
        return padlocks;
    }
    if (scene.cards[layer].hasLocks) {
        padlocks.push_back({headerPadlock(scene.layout.nodes[layer])});
    }
    for (const PlacedField& placed : placeFields(scene.cards[layer], scene.layout.nodes[layer])) {
        if (placed.field->lock) {
            padlocks.push_back({placed.padlock, placed.field->lock});
        }
    }
    return padlocks;
}

QColor layerColour(const GraphScene& scene, int layer) {
    return fillOf(scene, layer, 0.7);
}

void paintCard(QPainter& painter, const GraphScene& scene, int layer, double zoom) {
    if (zoom >= leastZoomForFields) {
        paintInFull(painter, scene, layer);
    } else if (zoom >= leastZoomForNames) {
        paintName(painter, scene, layer, zoom);
    } else {
        painter.fillRect(scene.layout.nodes[layer], layerColour(scene, layer));
    }
}

void paintBadge(QPainter& painter, const QRectF& card, const Badge& badge, double zoom) {
    const QColor fill = badge.critical ? theme::danger() : theme::warning();
    painter.setPen(QPen(theme::surface(), 1 / zoom));
    painter.setBrush(fill);
    if (zoom < leastZoomForFields) {
        painter.drawEllipse(card.topRight(), 5 / zoom, 5 / zoom);
        return;
    }
    const QRectF area = badgeArea(card, badge);
    painter.drawRoundedRect(area, badgeHeight / 2, badgeHeight / 2);
    const QColor ink = theme::textOn(fill);
    const QPointF sign(area.left() + 11, area.center().y());
    const std::array triangle{sign + QPointF(0, -5.5), sign + QPointF(5.5, 4.5), sign + QPointF(-5.5, 4.5)};
    painter.setPen(Qt::NoPen);
    painter.setBrush(ink);
    painter.drawConvexPolygon(triangle.data(), sizeOf(triangle));
    painter.fillRect(QRectF(sign.x() - 0.6, sign.y() - 2, 1.2, 3.4), fill);
    painter.fillRect(QRectF(sign.x() - 0.6, sign.y() + 2.2, 1.2, 1.2), fill);
    QRectF room = area.adjusted(badgeHeight + 3, 0, -wordGap, 0);
    painter.setFont(fontOf(11, true));
    write(painter, room, Qt::AlignLeft, badge.text, ink);
}

void paintOutputTag(QPainter& painter, const QRectF& area, const QString& text, double zoom) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme::line());
    painter.drawRoundedRect(area, area.height() / 2, area.height() / 2);
    if (zoom >= leastZoomForFields) {
        painter.setFont(bodyFont());
        painter.setPen(theme::text());
        painter.drawText(area, Qt::AlignCenter, text);
    }
}

} // namespace lutra
