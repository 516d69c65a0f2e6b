#include "core/explore/compress/output_stage.hpp"

#include "core/base/utility.hpp"
#include "core/explore/compress/training/trainable_model.hpp"

namespace lutra {

OutputStage::OutputStage(std::shared_ptr<const Model> model, int output) : model_(std::move(model)) {
    Model stripped = *model_;
    const Function function = training::stripToLogits(stripped, output);
    for (LayerId id = 0; id < sizeOf(stripped.layers); ++id) {
        if (stripped.layers[id].activation.function != model_->layers[id].activation.function) {
            layer_ = id;
            prefix_ = std::holds_alternative<layers::Identity>(layer().operation) ? "" : "activation.";
        }
    }
    upToLogits_ = std::make_shared<const Model>(std::move(stripped));
    // The least bits keep the outputs fit to be read as probabilities, even under a metric that only ranks them.
    if (function == Function::Softmax) {
        fine_ = {{knobs::tableSize, 10, 6}, {"exp_table", 15, 6}, {"inv_table", 13, 6}};
    } else if (function == Function::Sigmoid) {
        fine_ = {{knobs::tableSize, 11, 6}, {knobs::table, 16, 6}};
    } else if (function == Function::LogSoftmax) {
        fine_ = {{knobs::tableSize, 10, 6}, {"exp_table", 15, 6}};
    }
}

Design OutputStage::withoutStage(Design design) const {
    if (layer_ != noLayer) {
        design.erase(Scope::layer(layer().name), prefix_ + knobs::result);
    }
    return design;
}

Design OutputStage::withTables(const Design& design, const std::vector<TableDial>& dials) const {
    if (layer_ == noLayer || design.resolve(layer(), prefix_ + knobs::softmaxForm).origin != Origin::Default) {
        return design;
    }
    Design changed = design;
    const auto set = [&](const char* knob, const Setting& value) {
        if (const std::optional<Design::Key> source = design.sourceOf(layer(), prefix_ + knob);
            !source || !design.locks().contains(*source)) {
            changed.set(Scope::layer(layer().name), prefix_ + knob, value);
        }
    };
    set(knobs::result, Automatic());
    if (layer().activation.function == Function::Softmax) {
        set(knobs::softmaxForm, "precise");
    } else if (layer().activation.function == Function::Sigmoid) {
        set(knobs::tableForm, "covering");
    }
    for (const TableDial& dial : dials) {
        set(dial.knob, dial.knob == std::string_view(knobs::tableSize)
                           ? Setting(1 << dial.bits)
                           : Setting(FixedType{dial.bits, 1, false, Rounding::Rnd, Overflow::Sat}));
    }
    return changed;
}

Design OutputStage::withFineTables(const Design& design) const {
    return withTables(design, fine_);
}

Design OutputStage::withCheapTables(const Design& design, const std::function<double(const Design&)>& shareOf) const {
    // Each hundredth of a limit is worth about a hundredth of the LUTs before the stage.
    constexpr double allowance = 0.03;
    std::vector<TableDial> dials = fine_;
    const double ceiling = shareOf(withFineTables(design)) + allowance;
    for (bool moved = true; moved;) {
        moved = false;
        for (TableDial& dial : dials) {
            if (dial.bits > dial.least) {
                --dial.bits;
                const bool serves = shareOf(withTables(design, dials)) <= ceiling;
                dial.least = serves ? dial.least : ++dial.bits;
                moved = true;
            }
        }
    }
    return withTables(design, dials);
}

} // namespace lutra
