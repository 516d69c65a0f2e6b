#pragma once

#include "core/model/design/effects.hpp"
#include "core/model/model.hpp"

#include <memory>

namespace lutra {

struct Evaluation;
struct Plan;

/// What is being edited: some layers, all layers of a kind, or the whole model.
struct Subject {
    Scope::Level level = Scope::Level::Model;
    std::string kind;
    std::vector<LayerId> layers;

    /// No layers stand for the whole model.
    static Subject of(std::vector<LayerId> layers);
    static Subject ofKind(std::string kind) { return {.level = Scope::Level::Kind, .kind = std::move(kind)}; }
    bool isOneLayer() const { return layers.size() == 1; }
    bool operator==(const Subject&) const = default;
};

/// How a value came about. Dormant is a cast that is not made; Unused is a setting that nothing reads.
enum class SettingMode { Explicit, Automatic, Grown, Dormant, Unused, Mixed };

/// One knob of one layer.
struct LayerSetting : EffectiveSetting {
    const Knob* declared = nullptr;
    SettingMode mode = SettingMode::Explicit;
    /// What the design asks for, and its entry that does so, if any.
    Setting asked;
    std::optional<Design::Key> source;
    /// The locked entry that holds it, if any.
    std::optional<Design::Key> lock;
    /// The value was worked out for an earlier design.
    bool outdated = false;
};

/// Whether fits and searches leave a knob alone. Pointless is for what they never change, and for the model's
/// precision.
enum class LockState { Pointless, Open, Partly, Locked };

/// One knob over all the layers of a subject.
struct SettingSummary {
    std::string knob;
    /// The different values in effect; none if the knob is not set and has no value of its own.
    std::vector<Setting> values;
    SettingMode mode = SettingMode::Explicit;
    /// Nothing if it differs between the layers.
    std::optional<Origin> origin;
    bool fromPrecision = false;
    /// The data chose the value, in all the layers.
    bool settled = false;
    bool outdated = false;
    LockState lockState = LockState::Pointless;
    /// The entries that unlocking frees.
    std::vector<Design::Key> locks;
    /// The entries that a reset removes.
    std::vector<Design::Key> resettable;
    /// Reuse factors that are legal in every layer, and further powers of two that are legal in some.
    std::vector<int> legalValues;
    std::vector<int> partlyLegalValues;
    /// Counts of the layers' settings: those that beat the subject's, trained ones that it leaves alone, and reuse
    /// factors that had to move.
    int exceptions = 0;
    int trained = 0;
    int moved = 0;

    /// Null if there is none or there are several.
    const Setting* value() const { return values.size() == 1 ? &values.front() : nullptr; }
    bool operator==(const SettingSummary&) const = default;
};

/// The settings of a design as the editors list them. An edit shows in it at once, while the values that Lutra works
/// out are those of the latest evaluation, which may be of an earlier design or be empty.
class SettingSheet {
public:
    SettingSheet(std::shared_ptr<const Model> model, Design design, const Evaluation& evaluation);

    const Model& model() const { return *model_; }
    const Design& design() const { return design_; }
    const std::vector<LayerSetting>& settingsOf(LayerId layer) const { return layers_[layer]; }
    /// Null if the layer has no such knob.
    const LayerSetting* find(LayerId layer, std::string_view knob) const;

    /// How many types a list with one for each channel has; 0 if the knob takes none, or that is not known yet.
    int channelsOf(LayerId layer, const std::string& knob) const;

    std::vector<LayerId> layersOf(const Subject& subject) const;
    /// Where the subject keeps its setting for one of its layers.
    Scope scopeOf(const Subject& subject, LayerId layer) const;
    /// The ids of the subject's knobs, each once, in the order in which its layers use them.
    std::vector<std::string> knobsOf(const Subject& subject) const;
    /// The layers' settings that the subject's knob stands for.
    std::vector<const LayerSetting*> membersOf(const Subject& subject, std::string_view knob) const;
    /// Where an edit of the subject's knob is written.
    std::vector<Scope> scopesOf(const Subject& subject, std::string_view knob) const;
    SettingSummary summarise(const Subject& subject, const std::string& knob) const;

private:
    void add(EffectiveSetting effective, const Design* earlier, bool numbersDiffer);
    void addUnlisted(bool isEvaluated);
    std::vector<Design::Key> resettableOf(const Subject& subject, const std::string& knob,
                                          const std::vector<const LayerSetting*>& members) const;
    void addLocks(SettingSummary& summary, const Subject& subject,
                  const std::vector<const LayerSetting*>& members) const;
    void addAskedValues(SettingSummary& summary, const Subject& subject) const;

    std::shared_ptr<const Model> model_;
    Design design_;
    std::shared_ptr<const Plan> plan_;
    std::vector<std::vector<LayerSetting>> layers_;
};

bool movesToLegalValue(std::string_view knob);

} // namespace lutra
