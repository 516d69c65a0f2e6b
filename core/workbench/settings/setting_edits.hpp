#pragma once

#include "core/workbench/settings/setting_sheet.hpp"

namespace lutra {

/// Changes one field of a type. Layers and elements whose types differ each keep their other fields.
struct FieldEdit {
    enum class Field { Sign, Width, Integer, Rounding, Overflow };
    Field field = Field::Width;
    /// A number of bits, 1 for signed, or an index into allRoundings or allOverflows.
    int value = 0;
    /// The value is added to the bits that there are.
    bool isStep = false;
};
/// Turns one layer's type into a list with that type for each channel, or its list into one type that holds them all.
struct ListEdit {
    bool lists = true;
};
/// Sets some entries of one layer's list of types.
struct EntriesEdit {
    std::vector<int> entries;
    FixedType type;
};
/// Keeps automatic types as they are now.
struct FreezeEdit {};
struct ResetEdit {};
/// Removes the settings that beat the subject's.
struct ApplyToAllEdit {};
/// Locks the values in effect, or lifts the locks that hold them.
struct LockEdit {
    bool locks = true;
};

using KnobEdit =
    std::variant<Setting, FieldEdit, ListEdit, EntriesEdit, FreezeEdit, ResetEdit, ApplyToAllEdit, LockEdit>;

/// One undo step.
struct DesignEdit {
    Design design;
    std::string text;
    /// Quick edits in a row that share one merge.
    std::string gesture;
};

/// What an edit sets is locked, as the user typed it.
DesignEdit editKnob(const SettingSheet& sheet, const Subject& subject, const std::string& knob, const KnobEdit& edit);
/// Removes the settings of the layers or, if there are none, every setting but the target.
DesignEdit resetSettings(const SettingSheet& sheet, const std::vector<LayerId>& layers);

std::set<Scope> scopesOfLayers(const Model& model, const std::vector<LayerId>& layers);
/// "fc1", "3 layers", "all Dense layers" or "the model".
std::string describe(const Model& model, const Subject& subject);

} // namespace lutra
