#pragma once

#include "core/compile/lower/model_traits.hpp"
#include "core/compile/lower/view.hpp"

namespace lutra::lowering {

/// An automatic bias is no finer than this or than the products that it joins: tiny biases would only widen the sum.
inline constexpr int finestBiasFraction = 20;

/// What the lowering of one layer, or of one part of it, works with: the builder, and the design's settings.
class LayerContext {
public:
    LayerContext(ProgramBuilder& builder, const Model& model, const ModelTraits& traits, const Design& design,
                 LayerId id);

    ProgramBuilder& builder() const { return *builder_; }
    const Model& model() const { return *model_; }
    const ModelTraits& traits() const { return *traits_; }
    LayerId id() const { return id_; }
    const Layer& layer() const { return model_->layers[id_]; }
    /// The context of a part, whose knobs are "PART.KNOB".
    LayerContext in(std::string_view part) const;
    /// The same context for a lowering that leaves a list of types for its `result` to castResultIfListed.
    LayerContext leavingResultList() const;
    /// Whether the design folds this normalisation into the layer before it.
    bool isFolded(LayerId normalisation) const;
    /// The same for the layer after it.
    bool isFoldedIntoNext(LayerId normalisation) const;
    /// Whether a fold leaves no value that stands for the layer's results.
    bool isFoldedAway() const;
    void notice(std::string_view text) const;

    /// The word that a knob is set to, or `automatic`.
    std::string choice(const char* knob, const char* automatic) const;
    int integer(const char* knob, int automatic) const;
    bool isSet(const char* knob) const;
    /// Whether this very knob is set for the layer or its kind.
    bool hasOwnSetting(const char* knob) const { return ownSetting(knob).has_value(); }

    Typing typing(const char* knob, std::string_view role) const;
    Typing accumulator() const { return typing(knobs::accum, "accumulator"); }
    /// For a value that has no lossless type. Unless the user gave one, it gets the settled type, or else the bits of
    /// `usual`, or else the design's default.
    Typing orDefault(Typing typing, std::optional<FixedType> usual = {}) const;
    /// In a quantised model it is lossless by default, as it was in training.
    Typing result() const;
    /// For a value that can keep its input's type: that type unless something is set.
    Typing resultLike(ValueId input) const;
    /// The trained type, unless this very knob is set for the layer or its kind.
    Typing trained(const char* knob, std::string_view role, const Setting& type) const;
    /// Settles a type that is set to grow, within the design's maximum.
    Typing grown(Typing typing, FixedType type) const;
    /// Casts only if this very knob is set for the layer or its kind.
    View castIfSet(const char* knob, const View& input) const;
    /// Casts if `result` has a type for each channel or element of this output.
    View castResultIfListed(const View& output) const;
    /// Applies a typing's types for each element, which are laid out as the view is.
    View castEach(const Typing& typing, const View& input) const;

    /// An automatic type gets no more than `finestFraction` fractional bits.
    ValueId weights(const Weights& weights, const char* knob, std::string_view role,
                    int finestFraction = maxWidth) const;
    /// A constant of the lowering's own: exact if `bits` hold it, and else rounded to them.
    ValueId fixedNumbers(const Tensor& values, int bits = 17) const;
    ValueId number(double value, int bits = 17) const { return fixedNumbers(Tensor::scalar(value), bits); }

private:
    bool matchesHls4ml() const { return design_->resolve(knobs::match).value == Setting("hls4ml"); }
    std::string idOf(const char* knob) const { return prefix_ + knob; }
    /// The setting of this very knob for the layer or its kind.
    std::optional<ResolvedSetting> ownSetting(const char* knob) const;

    ProgramBuilder* builder_;
    const Model* model_;
    const ModelTraits* traits_;
    const Design* design_;
    LayerId id_;
    std::string prefix_;
    bool beforeQuantiser_;
    bool leavesResultList_ = false;
};

/// Moves the values of weights about, after multiplying their scale in.
Weights rearranged(const Weights& weights, const std::function<Tensor(const Tensor&)>& rearrange);
/// A constant that broadcasts against a view, for a value that is the view's storedAs(axes).
Tensor arrangedFor(const Tensor& constant, const std::vector<int>& axes);
Weights arrangedFor(const Weights& constant, const std::vector<int>& axes);

} // namespace lutra::lowering
