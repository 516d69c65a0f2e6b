#pragma once

#include "core/base/hash.hpp"
#include "core/model/design/knob.hpp"
#include "core/model/design/own_weights.hpp"

#include <map>
#include <optional>
#include <set>

namespace lutra {

struct Layer;
struct Model;

/// Where a setting applies. A layer's setting beats its kind's, which beats the model's.
struct Scope {
    enum class Level { Model, Kind, Layer };
    Level level = Level::Model;
    std::string name;

    static Scope model() { return {}; }
    static Scope kind(std::string kindName) { return {Level::Kind, std::move(kindName)}; }
    static Scope layer(std::string layerName) { return {Level::Layer, std::move(layerName)}; }
    bool contains(const Layer& layer) const;
    auto operator<=>(const Scope&) const = default;
};

/// Where an effective value comes from.
enum class Origin { Default, Trained, Model, Kind, Layer };
/// "default", "trained", "model", "kind" or "layer".
std::string_view nameOf(Origin origin);
Origin originOf(Scope::Level level);

struct ResolvedSetting {
    Setting value;
    Origin origin = Origin::Default;
    /// The data moved this layer's default.
    bool settled = false;
};

/// The user's choices for a model, the target included: a small value, cheap to copy and compare.
class Design {
public:
    struct Key {
        Scope scope;
        std::string knob;
        auto operator<=>(const Key&) const = default;
    };

    /// Throws an Error if there is no such knob, or it does not take this value or scope.
    void set(const Scope& scope, std::string_view knob, Setting value);
    void erase(const Scope& scope, std::string_view knob);
    /// Sets a knob for the model and drops the settings of kinds and layers that would beat it.
    /// For `precision` those are all types of weights and values, while trained quantisers stay.
    void setEverywhere(std::string_view knob, Setting value);
    /// What is set at exactly this scope, or null.
    const Setting* find(const Scope& scope, std::string_view knob) const;
    const std::map<Key, Setting>& entries() const { return entries_; }

    /// What applies to a layer. At each scope, `precision` stands in for a type of weights or values that is not set.
    /// A setting for the model applies to every part of a layer: "table_size" also to "activation.table_size".
    ResolvedSetting resolve(const Layer& layer, std::string_view knob) const;
    /// What applies to the model.
    ResolvedSetting resolve(std::string_view knob) const;
    /// The entry that resolve() takes its value from; nothing for a default.
    std::optional<Key> sourceOf(const Layer& layer, std::string_view knob) const;

    /// Marks a setting as typed by the user, so that a fit, a sweep or a search leaves it alone. Only what is set can
    /// be locked, and its lock goes when it is erased or dropped. Locks change no bit and no hash.
    void lock(const Scope& scope, std::string_view knob);
    void unlock(const Scope& scope, std::string_view knob);
    bool isLocked(const Scope& scope, std::string_view knob) const;
    /// The locked settings alone, still locked.
    Design lockedPart() const;
    const std::set<Key>& locks() const { return locks_; }
    void unlockAll() { locks_.clear(); }
    /// Sets what the user typed, and locks it if isLockable.
    void setByHand(const Scope& scope, std::string_view knob, Setting value);
    /// Whether a locked entry decides this knob of the layer, be it the layer's, its kind's or the model's.
    bool isLocked(const Layer& layer, std::string_view knob) const;
    /// For a design that a fit, a sweep or a search made from `base`: puts back the locked settings of `base`, and
    /// drops the settings of kinds and layers that would beat them. The locks are then those of `base`.
    Design withLocksOf(const Design& base, const Model& model) const;
    /// What becomes of this design when the user chooses `other`: its settings exactly, under the locks of this one.
    Design adopting(Design other) const;

    /// Moves a default to suit the data; any setting beats it. The model's `result` is the type of all inputs, results
    /// and states that have no other, and marks the design as settled for good.
    void settle(const Scope& scope, std::string_view knob, const Setting& value);
    void unsettle() { settled_.clear(); }
    const std::map<Key, Setting>& settled() const { return settled_; }
    /// What is settled at exactly this scope, or null.
    const Setting* findSettled(const Scope& scope, std::string_view knob) const;
    bool isSettled() const { return findSettled(Scope::model(), knobs::result) != nullptr; }
    /// Takes what is settled in `other`, in place of its own.
    void settleLike(const Design& other) { settled_ = other.settled_; }

    /// The retrained weights of a compressed design. Without them the model's own apply; float always has those.
    const std::optional<OwnWeights>& weights() const { return weights_; }
    void setWeights(std::optional<OwnWeights> weights) { weights_ = std::move(weights); }
    bool isRetrained() const { return weights_.has_value(); }

    /// Of the weights and the settings that can change bits; designs that share it share their outputs.
    Hash numericHash() const;

    bool operator==(const Design&) const = default;

private:
    std::map<Key, Setting> entries_;
    std::set<Key> locks_;
    std::map<Key, Setting> settled_;
    std::optional<OwnWeights> weights_;
};

/// False for the target, which nothing varies unasked, and for the model's `precision`, which is where a fit or a
/// search starts. A flag of the command line can lock these too, but such a lock is not saved.
bool isLockable(const Design::Key& key);
/// Whether `precision` stands in for the knob: it is a type of weights or values.
bool followsPrecision(const Knob& knob);
/// "fc1:result", "Dense:reuse" or "reuse", as the command line spells it.
std::string toString(const Design::Key& key);

/// What a knob of one layer came to when a design was compiled or scheduled.
struct EffectiveSetting {
    /// An index into Model::layers.
    int layer = 0;
    std::string knob;
    /// Never Automatic or Grown.
    Setting value;
    Origin origin = Origin::Default;
    /// Lutra worked the value out, because the setting is Automatic or Grown.
    bool automatic = false;
    /// The value is a default that the data has moved.
    bool settled = false;
    /// Neither the user, the training nor a proof chose this type, so it is left to the data.
    bool open = false;
    /// A cast that exists only if it is set for this layer or its kind, and is not; `value` is the type passing by.
    bool dormant = false;
    /// The values that make sense here, if they are few: the legal reuse factors.
    std::vector<int> legalValues;
};

} // namespace lutra
