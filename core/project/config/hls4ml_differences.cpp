#include "core/project/config/hls4ml_differences.hpp"

#include "core/base/one_of.hpp"
#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/compile/lower/model_traits.hpp"
#include "core/compile/lower/resolution.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/model/anomaly_score.hpp"
#include "core/project/config/hls4ml_types.hpp"

#include <algorithm>

namespace lutra {
namespace {

using namespace layers;

/// Many of Keras's classes come to one operation, and hls4ml converts only some of them.
bool convertsKerasClass(const std::string& kind, Framework framework) {
    constexpr std::string_view ofBoth =
        " InputLayer Dropout Activation ReLU LeakyReLU ThresholdedReLU ELU PReLU Dense Embedding Conv1D Conv2D"
        " DepthwiseConv1D DepthwiseConv2D BatchNormalization LayerNormalization MaxPooling1D MaxPooling2D"
        " AveragePooling1D AveragePooling2D GlobalMaxPooling1D GlobalMaxPooling2D GlobalAveragePooling1D"
        " GlobalAveragePooling2D Flatten Reshape Permute ZeroPadding1D ZeroPadding2D Cropping1D Cropping2D UpSampling1D"
        " UpSampling2D Add Subtract Multiply Average Maximum Minimum Concatenate Dot SimpleRNN LSTM GRU ";
    constexpr std::string_view ofKeras2 =
        " SeparableConv1D SeparableConv2D Bidirectional QActivation QDense QConv1D QConv2D QDepthwiseConv2D"
        " QSeparableConv1D QSeparableConv2D QConv2DBatchnorm QBatchNormalization QSimpleRNN QLSTM QGRU ";
    constexpr std::string_view ofKeras3 =
        " Softmax EinsumDense AlphaDropout GaussianDropout SpatialDropout1D SpatialDropout2D SpatialDropout3D ";
    const auto lists = [&](std::string_view names) { return names.find(' ' + kind + ' ') != std::string_view::npos; };
    return lists(ofBoth) || lists(framework == Framework::Keras2 ? ofKeras2 : ofKeras3);
}

/// Collects the layers behind each difference.
class Survey {
public:
    Survey(const Model& model, const Design& design, const Plan& plan)
        : model_(model), design_(design), plan_(plan),
          streams_(design.resolve(knobs::ioType).value == Setting("stream")) {}

    Hls4mlDifferences run() {
        for (id_ = 0; id_ < sizeOf(model_.layers); ++id_) {
            if (isScoreLayer(layer())) {
                note(true, "hls4ml builds the model as it was trained, without the design's score or cut");
                continue;
            }
            std::visit([this](const auto& operation) { check(operation); }, layer().operation);
            checkFramework();
            checkActivation(layer().activation);
            checkConstants();
        }
        for (const EffectiveSetting& setting : plan_.settings) {
            id_ = setting.layer;
            checkSetting(setting);
        }
        for (const Node* node : nodesWithBodies(plan_.program)) {
            id_ = node->layer;
            const bool isWidened =
                !std::holds_alternative<Recurrent>(layer().operation) && hls4mlAccumulatorType(plan_, *node);
            note(sumMaySaturate(plan_, *node) && !isWidened,
                 "if the accumulator saturates, hls4ml does so after every term and Lutra once");
            checkDistributed(*node);
        }

        Notices notices;
        if (model_.framework == Framework::Onnx) {
            areEmulable_ = false;
            notices.emplace_back(
                "hls4ml renames and rewrites the nodes of an ONNX model, so it may not find these layer names");
        }
        for (const auto& [difference, names] : found_) {
            notices.push_back(fmt::format("{}: {}", join(names, ", "), difference));
        }
        return {notices, areEmulable_};
    }

private:
    const Layer& layer() const { return model_.layers[id_]; }

    /// For a setting that hls4ml lacks, where Lutra reads the exported config just as hls4ml does.
    void lacks(bool applies, const char* difference) {
        if (applies && (found_[difference].empty() || found_[difference].back() != layer().name)) {
            found_[difference].push_back(layer().name);
        }
    }

    void note(bool applies, const char* difference) {
        lacks(applies, difference);
        areEmulable_ = areEmulable_ && !applies;
    }

    void refused(bool applies = true) { note(applies, "hls4ml cannot convert this layer, or not with these options"); }

    bool hasType(const char* knob, const Setting& type) const {
        const EffectiveSetting* setting = plan_.findSetting(id_, knob);
        return setting == nullptr ||
               (setting->value == type && (knob != std::string_view(knobs::accum) || !setting->automatic));
    }

    void checkDistributed(const Node& node) {
        const std::optional<Factors> factors = factorsOf(plan_.program, node);
        if (!factors || design_.resolve(layer(), knobs::strategy).value != Setting("distributed")) {
            return;
        }
        const BoundValue& sum = plan_.values[accumulatorOf(node)];
        const int fraction = plan_.typeOf(factors->left).fraction() + plan_.typeOf(factors->right).fraction();
        note(sum.mayOverflow || sum.type.fraction() < fraction,
             "where hls4ml uses distributed arithmetic, it ignores the accumulator's type and sums exactly");
    }

    void checkFramework() {
        const Framework framework = model_.framework;
        if (hasLearnedWidths(layer())) {
            note(true, "hls4ml derives the types of a model from HGQ itself, and not from a config");
            return;
        }
        refused(framework != Framework::Onnx && !convertsKerasClass(layer().kind, framework));
        refused(framework == Framework::Keras3 && !layer().wrappedName.empty());
        note(framework == Framework::Keras2 && layer().call > 0, "hls4ml is wrong for a layer that is called twice");
    }

    // There is no case for all else: a new operation must say here what hls4ml makes of it.
    void check(const OneOf<Input, Identity, Concatenate, Embedding> auto&) {}
    void check(const Attention&) { refused(); }
    void check(const OneOf<Lookup, TableSoftmax, QuantisedAttention> auto&) {}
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
        lacks(!plan_.findSetting(id_, knobs::result)->dormant,
              "hls4ml does not cast in a layer that only moves values");
    }

    void check(const Convolution& convolution) {
        refused(convolution.transposed || convolution.channelsFirst || convolution.window.size() > 2);
        const auto dilates = [](const WindowAxis& axis) { return axis.dilation > 1; };
        note(std::any_of(convolution.window.begin(), convolution.window.end(), dilates), "hls4ml ignores dilation");
        note(convolution.groups > 1 && convolution.groups != convolution.kernel.values.shape().back(),
             "hls4ml is wrong for groups and for a depth multiplier");
        const Setting reuse = design_.resolve(layer(), knobs::reuse).value;
        const int terms = convolution.kernel.values.size() / convolution.kernel.values.shape().back();
        note(!streams_ && convolution.window.size() == 2 && convolution.groups == 1 &&
                 design_.resolve(layer(), knobs::strategy).value == Setting("resource") &&
                 std::holds_alternative<int>(reuse) && std::get<int>(reuse) > terms,
             "in io_parallel, hls4ml is wrong for a reuse factor above the kernel's size times the channels");
    }

    void check(const SeparableConvolution& separable) { check(separable.depthwise); }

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
        note(affine.scale.trained || layer().kind == "QBatchNormalization",
             "hls4ml ignores the quantisers of a normalisation");
    }

    void check(const LayerNorm& norm) {
        refused(streams_ || layer().outputShapes.front().size() != 2 || norm.axes != std::vector{1} ||
                !norm.subtractsMean);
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
        refused(!first.bias || recurrent.returnsState || (both && streams_));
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
            lacks(plan_.findSetting(id_, knobs::accum)->automatic,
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
        const Shape& shape = layer().outputShapes.front();
        refused(activation.slopes && activation.slopes->values.size() != elementCount(shape));
        note(activation.function == Softmax && shape.size() > 1 && model_.framework == Framework::Keras2 && !streams_,
             "in io_parallel, hls4ml's softmax spans the whole tensor");
        note(activation.function == Relu && activation.name != "relu6" &&
                 (activation.ceiling || (activation.slope != 0 && activation.threshold != 0)),
             "hls4ml ignores this ReLU's options");
        note(activation.function == Relu && activation.slope != 0 && activation.quantiser,
             "hls4ml ignores the lower limit of a leaky quantized_relu");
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
        lacks(kernel != nullptr && kernel->trained && weight->origin != Origin::Trained,
              "hls4ml always uses a trained quantiser's type for weights");
        const bool hasAlphaLayer =
            layer().kind.find("Depthwise") == std::string::npos && layer().kind.find("Separable") == std::string::npos;
        note(kernel != nullptr && kernel->scale && !hasAlphaLayer,
             "hls4ml casts these weights to their quantiser's type with its scale in them");
        lacks(kernel != nullptr && plan_.program.layerOutputs[id_].empty() && !isHeldToHls4ml(design_) &&
                  design_.resolve(layer(), knobs::result).value != Setting(Grown()),
              "hls4ml folds a normalisation only into a layer whose result grows; set it to 'grow'");
    }

    void checkSetting(const EffectiveSetting& setting) {
        lacks(setting.value == Setting("covering") || setting.value == Setting("exact"),
              "hls4ml has only its own table ranges; set the table form to 'hls4ml'");
        lacks(std::holds_alternative<ElementTypes>(setting.value),
              "an hls4ml config has one type for a tensor, so it gives the one that holds those of all elements");
        lacks(setting.knob == knobs::port && !setting.dormant,
              "hls4ml has no cast behind a port, so its port takes the type of the input's result");
        lacks(setting.value == Setting("next") && plan_.program.layerOutputs[id_].empty(),
              "hls4ml does not fold a normalisation into the layer after it");
        lacks(setting.value == Setting("precise"), "hls4ml has no precise softmax; set the softmax form to 'stable'");
        lacks(setting.value == Setting("latency") && !hasExplicitSum(setting),
              "hls4ml's latency softmax needs a type for its sum");
    }

    bool hasExplicitSum(const EffectiveSetting& form) const {
        return plan_.findSetting(id_, form.knob.substr(0, form.knob.rfind('.') + 1) + "inv_inp") != nullptr;
    }

    const Model& model_;
    const Design& design_;
    const Plan& plan_;
    bool streams_;
    LayerId id_ = 0;
    bool areEmulable_ = true;
    std::map<std::string, std::vector<std::string>> found_;
};

} // namespace

Hls4mlDifferences hls4mlDifferences(const Model& model, const Design& design, const Plan& plan) {
    return Survey(model, design, plan).run();
}

bool isHeldToHls4ml(const Design& design) {
    return design.resolve(knobs::match).value == Setting("hls4ml");
}

void requireMatch(const Model& model, const Design& design, const Plan& plan) {
    const Notices differences = isHeldToHls4ml(design) ? hls4mlDifferences(model, design, plan).notices : Notices();
    if (!differences.empty()) {
        fail("the design is held to hls4ml's bits, and cannot keep to them ({}); change that, or set match to none",
             join(differences, ". "));
    }
}

} // namespace lutra
