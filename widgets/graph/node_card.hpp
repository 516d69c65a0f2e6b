#pragma once

#include "core/model/design/design.hpp"

#include <QString>

#include <vector>

namespace lutra {

struct Plan;
struct Schedule;

/// What a node says of its layer.
struct NodeCard {
    /// Layers of one family share a colour.
    enum class Family { Port, Product, Recurrent, Activation, Normalisation, Pooling, Merge, Movement };
    /// Whether the user set a value: not at all, for the model or a kind of layer, or for this very layer.
    enum class Mark { None, Shared, Own };
    struct Field {
        /// "w", "acc", "reuse".
        QString label;
        QString value;
        Mark mark = Mark::None;
        /// The locked entry that holds the value, if any.
        std::optional<Design::Key> lock;
    };
    /// Up to `columns` fields. The last may use the rest of the row.
    using Row = std::vector<Field>;
    static constexpr int columns = 3;

    QString name;
    QString kind;
    Family family = Family::Movement;
    /// Their number depends on the layer alone, so an edit never changes the size of a node.
    std::vector<Row> rows;
    /// The last line: the output's type, the activation and the shape.
    Field output;
    QString activation;
    QString shape;
    /// The user set something for this very layer, whether or not a field shows it.
    bool isEdited = false;
    /// Some of that is locked.
    bool hasLocks = false;
    /// All that is known, as lines of plain text.
    QString details;

    /// What the node shows, as one line.
    QString spoken() const;
};

/// One card a layer. Without a Plan and a Schedule they have no settings. The locks are those of `design`.
std::vector<NodeCard> cardsOf(const Model& model, const Plan* plan = nullptr, const Schedule* schedule = nullptr,
                              const Design& design = {});

} // namespace lutra
