#include "widgets/graph/graph_scene.hpp"

#include "core/model/model.hpp"
#include "widgets/graph/card_painter.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {

GraphScene::GraphScene(const Model& model) : cards(cardsOf(model)) {
    std::vector<QSizeF> sizes = cardSizes(cards);
    for (int layer = 0; layer < layerCount(); ++layer) {
        for (const Operand& operand : model.layers[layer].operands) {
            if (operand.layer != noLayer) {
                edges.push_back({operand.layer, layer});
            }
        }
    }
    for (const Operand& output : model.outputs) {
        if (output.layer != noLayer) {
            edges.push_back({output.layer, static_cast<int>(sizes.size())});
        }
        sizes.push_back(outputTagSize);
    }
    layout = layOut(sizes, edges);
}

int GraphScene::layerAt(const QPointF& point) const {
    for (int layer = 0; layer < layerCount(); ++layer) {
        if (layout.nodes[layer].contains(point)) {
            return layer;
        }
    }
    for (const Badge& badge : badges) {
        if (hasLayer(badge.layer) && badgeArea(layout.nodes[badge.layer], badge).contains(point)) {
            return badge.layer;
        }
    }
    return noLayer;
}

int GraphScene::neighbour(int layer, Direction direction) const {
    int nearest = noLayer;
    std::pair<int, double> least;
    const auto across = [&](int other) { return layout.nodes[other].center().x() - layout.nodes[layer].center().x(); };
    const auto consider = [&](int other) {
        const std::pair distance(std::abs(layout.ranks[other] - layout.ranks[layer]), std::abs(across(other)));
        if (other < layerCount() && (nearest == noLayer || distance < least)) {
            nearest = other;
            least = distance;
        }
    };
    if (direction == Direction::Up || direction == Direction::Down) {
        for (const GraphEdge& edge : edges) {
            if ((direction == Direction::Down ? edge.from : edge.to) == layer) {
                consider(direction == Direction::Down ? edge.to : edge.from);
            }
        }
        return nearest;
    }
    // A layer far above or below is not beside this one.
    constexpr int mostRows = 3;
    for (int other = 0; other < layerCount(); ++other) {
        const double ahead = direction == Direction::Right ? across(other) : -across(other);
        if (ahead > layout.nodes[layer].width() && std::abs(layout.ranks[other] - layout.ranks[layer]) <= mostRows) {
            consider(other);
        }
    }
    return nearest;
}

std::vector<int> GraphScene::layersIn(const QRectF& area) const {
    std::vector<int> layers;
    for (int layer = 0; layer < layerCount(); ++layer) {
        if (layout.nodes[layer].intersects(area)) {
            layers.push_back(layer);
        }
    }
    return layers;
}

std::vector<int> GraphScene::layersMatching(const QString& text) const {
    std::vector<int> layers;
    for (int layer = 0; layer < layerCount() && !text.isEmpty(); ++layer) {
        const NodeCard& card = cards[layer];
        if (card.name.compare(text, Qt::CaseInsensitive) == 0) {
            layers.insert(layers.begin(), layer);
        } else if (card.name.contains(text, Qt::CaseInsensitive) || card.kind.contains(text, Qt::CaseInsensitive)) {
            layers.push_back(layer);
        }
    }
    return layers;
}

bool GraphScene::isSelected(int node) const {
    return std::binary_search(selection.begin(), selection.end(), node);
}

const Colouring::Entry* GraphScene::entryOf(int layer) const {
    return isColoured() && colouring.layers[layer] ? &*colouring.layers[layer] : nullptr;
}

const Badge* GraphScene::badgeOf(int layer) const {
    const auto found =
        std::find_if(badges.begin(), badges.end(), [layer](const Badge& badge) { return badge.layer == layer; });
    return found == badges.end() ? nullptr : &*found;
}

} // namespace lutra
