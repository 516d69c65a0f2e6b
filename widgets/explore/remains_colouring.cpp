#include "widgets/explore/remains_colouring.hpp"

#include "widgets/theme/labels.hpp"

#include <QObject>

namespace lutra {

Colouring remainsColouring(const std::map<int, LayerRemains>& remains, int layers, bool isRetrained) {
    Colouring colouring{.caption = isRetrained ? QObject::tr("Channels and weights left after retraining")
                                               : QObject::tr("Channels in use, and weights that are not zero")};
    colouring.layers.resize(layers);
    for (const auto& [layer, left] : remains) {
        colouring.layers[layer] = {static_cast<double>(left.weightsLeft) / left.weights,
                                   QObject::tr("%1/%2 ch, %3 w")
                                       .arg(left.channelsLeft)
                                       .arg(left.channels)
                                       .arg(compactNumber(left.weightsLeft))};
    }
    return colouring;
}

} // namespace lutra
