#pragma once

#include "core/workbench/settings/setting_sheet.hpp"

#include <QString>

#include <vector>

namespace lutra {

/// One entry of a list from which a value is picked.
struct SettingChoice {
    QString label;
    Setting value;

    bool operator==(const SettingChoice&) const = default;
};

/// Whether the knob's values are picked from a list rather than typed.
bool isPicked(std::string_view knob);
std::vector<SettingChoice> choicesOf(const SettingSummary& summary);
/// The index of the choice that is in effect, or -1.
int currentChoice(const SettingSummary& summary, const std::vector<SettingChoice>& choices);

/// The value as it would be typed; empty if there is none or there are several.
QString valueText(const SettingSummary& summary);
/// What stands in an editor that valueText leaves empty.
QString placeholderText(const SettingSummary& summary);
/// For a table: "<16,6> RND SAT".
QString shortText(const Setting& value);
/// "default", "this layer", "model's precision" and the like.
QString originText(const SettingSummary& summary, const Subject& subject);
/// The same in a sentence or two.
QString originHelp(const SettingSummary& summary, const Subject& subject);
/// What the padlock means, or nothing if there is none.
QString lockHelp(const SettingSummary& summary, const Subject& subject);
/// Why the setting does not do all that it seems to, or nothing.
QString caveatText(const SettingSummary& summary, const Subject& subject);
/// What the knob does, and what can be typed.
QString knobHelp(const std::string& knob);
/// "-2 to 1.98438, step 0.015625".
QString rangeText(const FixedType& type);

} // namespace lutra
