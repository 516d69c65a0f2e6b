#include "core/compile/lower/layer_context.hpp"

#include "core/base/utility.hpp"
#include "core/model/anomaly_score.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>

namespace lutra::lowering {
namespace {

constexpr int automaticWeightBits = 16;
/// Untrained constants in front of a trained quantiser decide on which side of a step a value falls.
constexpr int weightBitsBeforeQuantiser = 24;

FixedType coveringType(const Tensor& values, int width, bool signedAlways) {
    const auto [low, high] = std::minmax_element(values.values().begin(), values.values().end());
    const bool negative = *low < 0;
    return typeCovering(*low, *high, width + (negative && !signedAlways ? 1 : 0), signedAlways || negative);
}

/// The form that hls4ml gives a table or a softmax; null for other knobs.
const char* hls4mlsWordFor(std::string_view knob) {
    return knob == knobs::tableForm ? "hls4ml" : knob == knobs::softmaxForm ? "stable" : nullptr;
}

} // namespace

LayerContext::LayerContext(ProgramBuilder& builder, const Model& model, const ModelTraits& traits, const Design& design,
                           LayerId id)
    : builder_(&builder), model_(&model), traits_(&traits), design_(&design), id_(id),
      beforeQuantiser_(layer().activation.quantiser || traits.feedsQuantiser(id)) {}

LayerContext LayerContext::in(std::string_view part) const {
    LayerContext context = *this;
    context.prefix_ += std::string(part) + '.';
    context.leavesResultList_ = false;
    return context;
}

LayerContext LayerContext::leavingResultList() const {
    LayerContext context = *this;
    context.leavesResultList_ = true;
    return context;
}

bool LayerContext::isFolded(LayerId normalisation) const {
    return !builder_->isExact() && normalisation != noLayer && traits_->foldTarget(normalisation) != noLayer &&
           design_->resolve(model_->layers[normalisation], knobs::fold).value == Setting("yes");
}

bool LayerContext::isFoldedIntoNext(LayerId normalisation) const {
    return !builder_->isExact() && normalisation != noLayer && traits_->nextFoldTarget(normalisation) != noLayer &&
           design_->resolve(model_->layers[normalisation], knobs::fold).value == Setting("next");
}

bool LayerContext::isFoldedAway() const {
    const bool liesBetween = kernelOf(layer()) == nullptr && isFoldedIntoNext(traits_->normalisationBefore(id_));
    return isFolded(traits_->foldSource(id_)) || isFoldedIntoNext(id_) || liesBetween;
}

void LayerContext::notice(std::string_view text) const {
    builder_->plan().notices.push_back(fmt::format("{}: {}", layer().name, text));
}

std::string LayerContext::choice(const char* knob, const char* automatic) const {
    ResolvedSetting setting = design_->resolve(layer(), idOf(knob));
    if (const char* theirs = hls4mlsWordFor(knob); theirs != nullptr && matchesHls4ml()) {
        setting = setting.settled ? ResolvedSetting{Automatic()} : setting;
        automatic = theirs;
    }
    const auto* set = std::get_if<std::string>(&setting.value);
    std::string word = set != nullptr ? *set : automatic;
    builder_->record({.knob = idOf(knob),
                      .value = word,
                      .origin = setting.origin,
                      .automatic = set == nullptr,
                      .settled = setting.settled});
    return word;
}

int LayerContext::integer(const char* knob, int automatic) const {
    const ResolvedSetting setting = design_->resolve(layer(), idOf(knob));
    const int* set = std::get_if<int>(&setting.value);
    const int number = set != nullptr ? *set : automatic;
    builder_->record({.knob = idOf(knob),
                      .value = number,
                      .origin = setting.origin,
                      .automatic = set == nullptr,
                      .settled = setting.settled});
    return number;
}

bool LayerContext::isSet(const char* knob) const {
    const ResolvedSetting setting = design_->resolve(layer(), idOf(knob));
    return setting.origin != Origin::Default && setting.value != Setting(Automatic());
}

Typing LayerContext::typing(const char* knob, std::string_view role) const {
    std::string parts = prefix_;
    std::replace(parts.begin(), parts.end(), '.', ' ');
    return {.role = parts + std::string(role),
            .knob = idOf(knob),
            .setting = design_->resolve(layer(), idOf(knob)),
            .waitsForLayout = leavesResultList_ && std::string_view(knob) == knobs::result};
}

Typing LayerContext::orDefault(Typing typing, std::optional<FixedType> usual) const {
    if (typing.setting.origin != Origin::Default && typing.setting.value != Setting(Automatic())) {
        return typing.orElse(usual.value_or(FixedType()));
    }
    const auto typeIn = [](const Setting* setting) { return std::get_if<FixedType>(setting); };
    const FixedType* ofModel = typeIn(design_->findSettled(Scope::model(), knobs::result));
    FixedType type = ofModel != nullptr ? *ofModel : std::get<FixedType>(knobOf(knobs::result).fallback);
    if (usual) {
        usual->overflow = type.overflow;
        type = *usual;
    }
    // A layer with a normalisation folded into it gives that normalisation's values.
    const LayerId source = traits_->foldSource(id_);
    const Layer& owner = isFolded(source) ? model_->layers[source] : layer();
    const FixedType* moved = typeIn(design_->findSettled(Scope::layer(owner.name), typing.knob));
    typing.chosen = moved != nullptr ? *moved : type;
    if (typing.isExplicit()) {
        typing.setting.value = *typing.chosen;
    }
    typing.setting.settled = moved != nullptr;
    typing.open = true;
    return typing;
}

Typing LayerContext::result() const {
    constexpr int widestBeforeQuantiser = 72;
    constexpr int widestElsewhere = 40;
    Typing result = typing(knobs::result, "result");
    const Weights* kernel = kernelOf(layer());
    const auto* affine = std::get_if<layers::Affine>(&layer().operation);
    const bool addsUntrainedBits = (kernel != nullptr && !kernel->trained) ||
                                   (affine != nullptr && !(affine->scale.trained && traits_->hasLearnedWidths()));
    // A score is far larger than the network's values, so the model's precision does not reach it.
    if (isScoreLayer(layer()) &&
        (result.setting.origin < Origin::Kind || result.setting.value == Setting(Automatic()))) {
        result.setting = {Automatic(), result.setting.origin < Origin::Kind ? Origin::Default : result.setting.origin};
        result.widthLimit = widestElsewhere;
        return result;
    }
    // Only this makes hls4ml fold the normalisation that follows.
    if (prefix_.empty() && matchesHls4ml() && isFolded(traits_->foldSource(id_))) {
        result.setting = {Grown()};
        return result;
    }
    if (result.setting.origin != Origin::Default) {
        return result;
    }
    if (traits_->isQuantised() && (beforeQuantiser_ || !addsUntrainedBits)) {
        result.setting = {Automatic()};
        result.widthLimit = beforeQuantiser_ || traits_->hasLearnedWidths() ? widestBeforeQuantiser : widestElsewhere;
        return result;
    }
    return orDefault(result);
}

Typing LayerContext::resultLike(ValueId input) const {
    Typing result = typing(knobs::result, "result");
    if (result.setting.origin == Origin::Default) {
        result.setting = {Automatic()};
    }
    return result.orElse(builder_->typeOf(input));
}

Typing LayerContext::trained(const char* knob, std::string_view role, const Setting& type) const {
    Typing result = typing(knob, role);
    const std::optional<ResolvedSetting> own = ownSetting(knob);
    const bool overridden = own && (std::holds_alternative<ElementTypes>(own->value) ||
                                    (std::holds_alternative<FixedType>(own->value) && own->value != type));
    result.setting = overridden ? *own : ResolvedSetting{type, Origin::Trained};
    return result;
}

Typing LayerContext::grown(Typing typing, FixedType type) const {
    if (!typing.grows()) {
        return typing;
    }
    const Setting maximum = design_->resolve(layer(), "maximum").value;
    if (const auto* most = std::get_if<FixedType>(&maximum)) {
        type.width = std::min(type.width, most->width);
        type.integer = std::min(type.integer, most->integer);
    }
    typing.chosen = type;
    return typing;
}

View LayerContext::castIfSet(const char* knob, const View& input) const {
    const std::optional<ResolvedSetting> own = ownSetting(knob);
    Typing cast = typing(knob, knob);
    if (cast.each() != nullptr) {
        return cast.waitsForLayout ? input : castEach(cast, input);
    }
    if (own && std::holds_alternative<FixedType>(own->value)) {
        cast.setting = *own;
        return input.over(builder_->apply(Op::Cast, {input.value()}, cast));
    }
    builder_->record(
        {.knob = idOf(knob), .value = builder_->typeOf(input.value()), .automatic = true, .dormant = true});
    return input;
}

View LayerContext::castResultIfListed(const View& output) const {
    const Typing cast = typing(knobs::result, "result");
    return cast.each() != nullptr && cast.waitsForLayout ? castEach(cast, output) : output;
}

View LayerContext::castEach(const Typing& typing, const View& input) const {
    const ElementTypes types = spreadTypes(typing, input.shape(), input.rank() > 0 ? input.storageAxes().back() : 0);
    const std::vector<int> order = input.port().order;
    const ElementTypes stored =
        types.gathered(builder_->shapeOf(input.value()), order.empty() ? countingTo(types.size()) : inverseAxes(order));
    return input.over(builder_->castEach(input.value(), stored, typing));
}

ValueId LayerContext::weights(const Weights& weights, const char* knob, std::string_view role,
                              int finestFraction) const {
    const Weights whole = weights.withScaleApplied();
    Typing type = whole.trained ? trained(knob, role, *whole.trained) : typing(knob, role);
    if (!type.isExplicit()) {
        const bool decidesSteps = beforeQuantiser_ && std::string_view(knob) != knobs::weight;
        FixedType fitted =
            coveringType(whole.values, decidesSteps ? weightBitsBeforeQuantiser : automaticWeightBits, true);
        fitted.integer = std::max(fitted.integer, fitted.width - finestFraction);
        type.chosen = fitted;
    }
    return builder_->constant(whole.values, type, ProgramBuilder::ConstantCast::AsWeights);
}

ValueId LayerContext::fixedNumbers(const Tensor& values, int bits) const {
    const std::optional<FixedType> exact = exactTypeOf(values, bits + 1);
    return builder_->constant(values, Typing::given("constant", exact ? *exact : coveringType(values, bits, false)));
}

std::optional<ResolvedSetting> LayerContext::ownSetting(const char* knob) const {
    if (const Setting* own = design_->find(Scope::layer(layer().name), idOf(knob))) {
        return ResolvedSetting{*own, Origin::Layer};
    }
    if (const Setting* ofKind = design_->find(Scope::kind(layer().kind), idOf(knob))) {
        return ResolvedSetting{*ofKind, Origin::Kind};
    }
    return std::nullopt;
}

Weights rearranged(const Weights& weights, const std::function<Tensor(const Tensor&)>& rearrange) {
    Weights whole = weights.withScaleApplied();
    whole.values = rearrange(whole.values);
    return whole;
}

Tensor arrangedFor(const Tensor& constant, const std::vector<int>& axes) {
    Shape shape = constant.shape();
    shape.insert(shape.begin(), axes.size() - shape.size(), 1);
    const Tensor arranged = constant.reshaped(shape).transposed(axes);
    shape = arranged.shape();
    shape.erase(shape.begin(), std::find_if(shape.begin(), shape.end(), [](int extent) { return extent > 1; }));
    return arranged.reshaped(shape);
}

Weights arrangedFor(const Weights& constant, const std::vector<int>& axes) {
    return rearranged(constant, [&](const Tensor& values) { return arrangedFor(values, axes); });
}

} // namespace lutra::lowering
