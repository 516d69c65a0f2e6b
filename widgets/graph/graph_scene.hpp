#pragma once

#include "widgets/graph/layout/layout.hpp"
#include "widgets/graph/node_card.hpp"
#include "widgets/graph/overlay.hpp"

namespace lutra {

/// All that is drawn of a model. Its nodes are the layers, under their ids, and then one tag for each output.
struct GraphScene {
    enum class Direction { Up, Down, Left, Right };

    GraphScene() = default;
    explicit GraphScene(const Model& model);

    int layerCount() const { return static_cast<int>(cards.size()); }
    bool hasLayer(int layer) const { return layer >= 0 && layer < layerCount(); }
    /// These two give -1 if there is no such layer. Up and down follow an edge.
    int layerAt(const QPointF& point) const;
    int neighbour(int layer, Direction direction) const;
    std::vector<int> layersIn(const QRectF& area) const;
    /// Those whose name or kind contains the text, in any case. One of exactly that name comes first.
    std::vector<int> layersMatching(const QString& text) const;

    bool isSelected(int node) const;
    /// Whether the colouring has entries, and for this model.
    bool isColoured() const { return !cards.empty() && colouring.layers.size() == cards.size(); }
    /// These two may be null.
    const Colouring::Entry* entryOf(int layer) const;
    const Badge* badgeOf(int layer) const;

    std::vector<NodeCard> cards;
    std::vector<GraphEdge> edges;
    GraphLayout layout;
    Colouring colouring;
    std::vector<Badge> badges;
    /// Ascending.
    std::vector<int> selection;
    /// The cards' settings are of an earlier design.
    bool isStale = false;
};

} // namespace lutra
