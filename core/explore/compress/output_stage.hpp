#pragma once

#include "core/model/design/design.hpp"
#include "core/model/model.hpp"

#include <functional>

namespace lutra {

/// The softmax or sigmoid in which an output ends, if it does. With the usual tables it would dwarf a compressed
/// network.
class OutputStage {
public:
    OutputStage(std::shared_ptr<const Model> model, int output);

    /// The identity if there is no such stage.
    Activation activation() const { return layer_ == noLayer ? Activation() : layer().activation; }
    /// The model without the stage.
    const std::shared_ptr<const Model>& upToLogits() const { return upToLogits_; }
    /// For that model: the design without the stage's settings.
    Design withoutStage(Design design) const;

    /// Both leave alone a stage whose form is set, and all that is locked.
    /// Tables so fine that they lose next to nothing.
    Design withFineTables(const Design& design) const;
    /// The coarsest tables that raise `shareOf` by only a little.
    Design withCheapTables(const Design& design, const std::function<double(const Design&)>& shareOf) const;

private:
    /// The bits of a table's entries, or of its index.
    struct TableDial {
        const char* knob = "";
        int bits = 0;
        int least = 0;
    };

    Design withTables(const Design& design, const std::vector<TableDial>& dials) const;
    const Layer& layer() const { return model_->layers[layer_]; }

    std::shared_ptr<const Model> model_;
    std::shared_ptr<const Model> upToLogits_;
    LayerId layer_ = noLayer;
    /// Of its knobs.
    std::string prefix_;
    std::vector<TableDial> fine_;
};

} // namespace lutra
