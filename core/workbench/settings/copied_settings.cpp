#include "core/workbench/settings/copied_settings.hpp"

#include "core/base/text.hpp"

namespace lutra {
namespace {

constexpr std::string_view heading = "# Lutra layer settings";
/// Stands for a cast that is not made.
constexpr std::string_view noCast = "none";

/// By knob id; nothing for no cast.
using CopiedSettings = std::map<std::string, std::optional<Setting>>;

/// What makes another layer behave as this one does: "auto" rather than the type that auto came to.
std::optional<Setting> portable(const LayerSetting& setting) {
    switch (setting.mode) {
    case SettingMode::Automatic:
        return Automatic();
    case SettingMode::Grown:
        return Grown();
    case SettingMode::Dormant:
        return std::nullopt;
    default:
        return setting.value;
    }
}

CopiedSettings parse(std::string_view text) {
    if (!trimmed(text).starts_with(heading)) {
        fail("The clipboard holds no settings. Select a layer and choose Copy Settings first.");
    }
    CopiedSettings copied;
    for (const std::string_view line : split(text, '\n')) {
        if (trimmed(line).empty() || trimmed(line).starts_with('#')) {
            continue;
        }
        const std::size_t equals = line.find('=');
        const std::string knob(trimmed(line.substr(0, equals)));
        const std::string_view value = equals == std::string_view::npos ? "" : trimmed(line.substr(equals + 1));
        try {
            copied[knob] = value == noCast ? std::nullopt : std::optional(parseSetting(knob, value));
        } catch (const Error& error) {
            fail("Nothing was pasted, because of the line '{}': {}", trimmed(line), error.what());
        }
    }
    return copied;
}

} // namespace

std::string copySettings(const SettingSheet& sheet, const std::vector<LayerId>& layers) {
    const Subject subject = Subject::of(layers);
    std::string text = fmt::format("{}\n", heading);
    for (const std::string& knob : sheet.knobsOf(subject)) {
        const std::vector<const LayerSetting*> members = sheet.membersOf(subject, knob);
        bool agree = !members.empty() && !actsThroughOthers(knob);
        for (const LayerSetting* member : members) {
            agree = agree && member->mode != SettingMode::Unused && portable(*member) == portable(*members.front());
        }
        if (agree) {
            const std::optional<Setting> value = portable(*members.front());
            text += fmt::format("{} = {}\n", knob, value ? toString(*value) : noCast);
        }
    }
    return text;
}

DesignEdit pasteSettings(const SettingSheet& sheet, const std::vector<LayerId>& layers, std::string_view text) {
    const std::string target = describe(sheet.model(), Subject::of(layers));
    DesignEdit result{sheet.design(), "Paste settings into " + target};
    bool fits = false;
    for (const auto& [knob, value] : parse(text)) {
        for (const LayerSetting* setting : sheet.membersOf(Subject::of(layers), knob)) {
            fits = true;
            const Scope scope = Scope::layer(sheet.model().layers[setting->layer].name);
            if (!value) {
                result.design.erase(scope, knob);
            } else if (portable(*setting) != value) {
                result.design.setByHand(scope, knob, *value);
            }
        }
    }
    if (!fits) {
        fail("Nothing was pasted: none of the copied settings applies to {}.", target);
    }
    return result;
}

} // namespace lutra
