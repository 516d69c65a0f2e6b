#include "core/project/config/hls4ml_differences.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/compile/lower/model_traits.hpp"

#include <algorithm>

namespace lutra {
namespace {

using namespace layers;

/// Collects the layers behind each difference.
class Survey {
public:
    Survey(const Model& model, const Design& design, const Plan& plan)
        : model_(model), design_(design), plan_(plan),
          streams_(design.resolve(knobs::ioType).value == Setting("stream")) {}

    Notices run() {
        for (id_ = 0; id_ < sizeOf(model_.layers); ++id_) {
            std::visit([this](const auto& operation) { check(operation); }, layer().operation);
            checkActivation(layer().activation);
            checkConstants();
        }
        for (const EffectiveSetting& setting : plan_.settings) {
            id_ = setting.layer;
            checkSetting(setting);
        }
        checkNodes(plan_.program.nodes);

        Notices notices;
        if (model_.framework == Framework::Onnx) {
            notices.emplace_back(
                "hls4ml renames and rewrites the nodes of an ONNX model, so it may not find these layer names");
        }
        for (const auto& [difference, names] : found_) {
            notices.push_back(fmt::format("{}: {}", join(names, ", "), difference));
        }
        return notices;
    }

private:
    const Layer& layer() const { return model_.layers[id_]; }

    void note(bool applies, const char* difference) {
        if (applies && std::count(found_[difference].begin(), found_[difference].end(), layer().name) == 0) {
            found_[difference].push_back(layer().name);
        }
    }

    void refused(bool applies = true) { note(applies, "hls4ml cannot convert this layer, or not with these options"); }

    bool hasType(const char* knob, const Setting& type) const {
        const EffectiveSetting* setting = plan_.findSetting(id_, knob);
        return setting == nullptr ||
               (setting->value == type && (knob != std::string_view(knobs::accum) || !setting->automatic));
    }

    void check(const auto&) {}
    void check(const Attention&) { refused(); }
    void check(const Interpolate&) { refused(); }
    void check(const Rearrange&) { checkMove(); }
    void check(const Reindex&) { checkMove(); }
    void check(const Dense& dense) {
        note(dense.kernel.trained && layer().outputShapes.front().size() > 1 && layer().wrappedName.empty(),
             "hls4ml ignores the quantisers of a dense layer on more than a vector");
    }
    void check(const Einsum& einsum) { note(einsum.normalise, "hls4ml ignores normalize"); }
    void check(const Reduction& reduction) {
        refused(reduction.kind == Reduction::Kind::Min || reduction.kind == Reduction::Kind::Sum);
    }

    void checkMove() {
        note(!plan_.findSetting(id_, knobs::result)->dormant, "hls4ml does not cast in a layer that only moves values");
    }

    void check(const Convolution& convolution) {
        refused(convolution.transposed || convolution.channelsFirst || convolution.window.size() > 2);
        const auto dilates = [](const WindowAxis& axis) { return axis.dilation > 1; };
        note(std::any_of(convolution.window.begin(), convolution.window.end(), dilates), "hls4ml ignores dilation");
        note(convolution.groups > 1 && convolution.groups != convolution.kernel.values.shape().back(),
             "hls4ml is wrong for groups and for a depth multiplier");
    }

    void check(const SeparableConvolution& separable) {
        check(separable.depthwise);
        refused(model_.framework == Framework::Keras3);
    }

    void check(const Pool& pool) {
        const bool pads = std::any_of(pool.window.begin(), pool.window.end(),
                                      [](const WindowAxis& axis) { return axis.padAfter > 0; });
        refused(pool.channelsFirst || (pads && streams_));
        const Port& output = plan_.program.layerOutputs[id_].front();
        note(pads && pool.kind == Pool::Kind::Max && !plan_.typeOf(output.value).isSigned,
             "hls4ml's padded max pooling is wrong for unsigned types");
    }

    void check(const Affine& affine) {
        const Shape& shape = affine.scale.values.shape();
        note(!shape.empty() && shape.back() != affine.scale.values.size(),
             "hls4ml normalises only along the last axis");
        note(affine.scale.trained.has_value(), "hls4ml ignores the quantisers of a normalisation");
    }

    void check(const LayerNorm& norm) {
        refused(streams_ || layer().outputShapes.front().size() != 2 || norm.axes != std::vector{1});
    }

    void check(const Merge& merge) {
        refused(layer().operands.size() > 2 || merge.kind == Merge::Kind::Divide);
        const auto broadcasts = [&](const Operand& operand) {
            return model_.shapeOf(operand).empty() ||
                   model_.shapeOf(operand).back() != layer().outputShapes.front().back();
        };
        note(std::any_of(layer().operands.begin(), layer().operands.end(), broadcasts),
             "hls4ml broadcasts wrongly along the last axis");
    }

    void check(const Recurrent& recurrent) {
        const bool both = recurrent.directions.size() == 2;
        const Recurrent::Direction& first = recurrent.directions.front();
        refused(!first.bias || recurrent.returnsState || (both && (streams_ || model_.framework == Framework::Keras3)));
        note(first.readsBackwards, "hls4ml ignores go_backwards");
        note(recurrent.cell == Recurrent::Cell::Simple ||
                 (recurrent.cell == Recurrent::Cell::Gru && !recurrent.resetAfter) ||
                 (both && recurrent.mergeMode != Recurrent::MergeMode::Concatenate),
             "hls4ml is wrong for SimpleRNN, for a GRU without reset_after, and for merge modes other than concat");
        const Setting result = plan_.findSetting(id_, knobs::result)->value;
        if (recurrent.cell == Recurrent::Cell::Lstm) {
            note(!hasType("input", result) || !hasType(knobs::accum, result) || !hasType("state", result),
                 "hls4ml needs one type for an LSTM's input, accumulator, cell state and result");
        } else {
            note(plan_.findSetting(id_, knobs::accum)->automatic,
                 "hls4ml rounds to the accumulator where an automatic one is exact");
        }
    }

    /// The layer is only an activation, of a normalisation that is folded.
    bool followsFold() const {
        const EffectiveSetting* fold = std::holds_alternative<Identity>(layer().operation)
                                           ? plan_.findSetting(layer().operands.front().layer, knobs::fold)
                                           : nullptr;
        return fold != nullptr && fold->value == Setting("yes");
    }

    void checkActivation(const Activation& activation) {
        using enum Function;
        constexpr std::array known{Linear, Relu, Prelu, Elu, Selu, Clamp, Sigmoid, Tanh, Softplus, Softsign, Softmax};
        refused(std::count(known.begin(), known.end(), activation.function) == 0);
        note(activation.function == Relu && activation.name != "relu6" &&
                 (activation.ceiling || (activation.slope != 0 && activation.threshold != 0)),
             "hls4ml ignores this ReLU's options");
        note(activation.function == Clamp && !activation.quantiser && std::abs(activation.slope - 0.2) > 1e-6,
             "hls4ml's hard_sigmoid has a slope of 0.2");
        note(activation.function == Selu && streams_, "hls4ml rounds selu's factor differently in io_stream");
        note(activation.function == Linear && followsFold() && plan_.findSetting(id_, knobs::result) != nullptr &&
                 !plan_.findSetting(id_, knobs::result)->automatic,
             "hls4ml drops a cast that follows a folded normalisation");
        note(!layer().wrappedName.empty() && !activation.isIdentity(),
             "hls4ml drops the activation inside TimeDistributed");
    }

    void checkConstants() {
        const Weights* kernel = kernelOf(layer());
        const EffectiveSetting* weight = plan_.findSetting(id_, knobs::weight);
        note(kernel != nullptr && kernel->trained && weight->origin != Origin::Trained,
             "hls4ml always uses a trained quantiser's type for weights");
        const bool hasAlphaLayer =
            layer().kind.find("Depthwise") == std::string::npos && layer().kind.find("Separable") == std::string::npos;
        note(kernel != nullptr && kernel->scale && !hasAlphaLayer,
             "hls4ml casts these weights to their quantiser's type with its scale in them");
        note(plan_.program.layerOutputs[id_].empty() &&
                 design_.resolve(layer(), knobs::result).value != Setting(Grown()),
             "hls4ml folds a normalisation only into a layer whose result grows; set it to 'grow'");
    }

    void checkSetting(const EffectiveSetting& setting) {
        note(setting.value == Setting("covering"),
             "hls4ml has only its own table ranges; set the table form to 'hls4ml'");
        note(setting.value == Setting("precise"), "hls4ml has no precise softmax; set the softmax form to 'stable'");
        note(setting.value == Setting("latency") && !hasExplicitSum(setting),
             "hls4ml's latency softmax needs a type for its sum");
    }

    bool hasExplicitSum(const EffectiveSetting& form) const {
        return plan_.findSetting(id_, form.knob.substr(0, form.knob.rfind('.') + 1) + "inv_inp") != nullptr;
    }

    void checkNodes(const std::vector<Node>& nodes) {
        for (const Node& node : nodes) {
            id_ = node.layer;
            if (const auto* scan = std::get_if<primitives::Scan>(&node.primitive)) {
                checkNodes(scan->body);
                continue;
            }
            note(
                plan_.program.values[node.output].role == "gap" && plan_.values[node.output].mayOverflow,
                "where scores differ by half their type's range or more, hls4ml's softmax wraps and Lutra's saturates");
            const ValueId accumulator = accumulatorOf(node);
            note(accumulator != noValue && plan_.values[accumulator].mayOverflow &&
                     plan_.typeOf(accumulator).overflow != Overflow::Wrap,
                 "if the accumulator saturates, hls4ml does so after every term and Lutra once");
        }
    }

    const Model& model_;
    const Design& design_;
    const Plan& plan_;
    bool streams_;
    LayerId id_ = 0;
    std::map<std::string, std::vector<std::string>> found_;
};

} // namespace

Notices hls4mlDifferences(const Model& model, const Design& design, const Plan& plan) {
    return Survey(model, design, plan).run();
}

} // namespace lutra
