#pragma once

#include <QString>

#include <optional>
#include <vector>

namespace lutra {

/// A quantity shown on the graph's nodes by colour.
struct Colouring {
    struct Entry {
        /// Where the layer lies on the colour scale, from 0 to 1.
        double share = 0;
        /// The quantity, in a few characters.
        QString text;
    };
    /// One for each layer of the model; empty where the quantity does not apply. None at all if it is not known yet.
    std::vector<std::optional<Entry>> layers;
    /// Says what is shown, or what to do to see it.
    QString caption;
};

/// A warning sign on a node.
struct Badge {
    /// An index into Model::layers.
    int layer = 0;
    /// A few characters, such as "3.1%".
    QString text;
    QString toolTip;
    bool critical = false;
};

} // namespace lutra
