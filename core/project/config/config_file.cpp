#include "core/project/config/config_file.hpp"

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/model/anomaly_score.hpp"
#include "core/model/design/effects.hpp"
#include "core/project/config/config_locks.hpp"
#include "core/project/config/config_settled.hpp"
#include "core/project/config/config_weights.hpp"
#include "core/project/config/readers.hpp"

namespace lutra {
namespace {

void noteUnusedSettings(const Model& model, LoadedConfig& config) {
    std::vector<std::string> unused;
    for (const Design::Key& key : idleEntries(config.design, model, compile(model, config.design).settings)) {
        // Files often name kinds that the model lacks, and reuse factors for every layer.
        if (key.scope.level == Scope::Level::Layer && knobOf(key.knob).affects == Knob::Affects::Numbers) {
            unused.push_back(fmt::format("{} of {}", key.knob, key.scope.name));
        }
    }
    if (!unused.empty()) {
        config.notices.push_back("these settings have no effect, as their layers have no such thing: " +
                                 join(unused, ", "));
    }
}

ConfigTree& sectionOf(ConfigTree& file, const Scope& scope) {
    if (scope.level == Scope::Level::Model) {
        return file["Model"];
    }
    return file[scope.level == Scope::Level::Kind ? "LayerType" : "LayerName"][scope.name];
}

/// The model with the layers that the file's anomaly score adds, which its other sections may name.
Model modelOf(const config::Sections& sections, const Model& model) {
    Design design;
    for (const auto& [knob, value] : sections.model.options) {
        if (!shapesScore(knob)) {
            continue;
        }
        if (!sections.isLutra) {
            fail("hls4ml has no key '{}' (for Lutra's own keys, add \"Lutra\": 1)", knobOf(knob).configKey);
        }
        design.set(Scope::model(), knob, value);
    }
    return withScore(model, addedScoreOf(design));
}

LoadedConfig designIn(std::string_view text, const Model& given, config::Sections& sections,
                      const std::optional<OwnWeights>& named = {}) {
    ConfigTree file = parseConfigTree(text);
    const std::optional<OwnWeights> weights = config::takeWeights(file, named);
    const std::optional<ConfigTree> settledPart = config::takeSettled(file);
    sections = config::readSections(file);
    const Model model = modelOf(sections, given);
    if (weights) {
        // That they belong to another model explains more than any layer that this one lacks.
        weights->appliedTo(model);
    }
    const Design settled = settledPart ? config::readSettled(*settledPart, model) : Design();
    LoadedConfig loaded{.notices = sections.notices};
    loaded.design = sections.isLutra ? config::readByLutrasRules(sections, model)
                                     : config::readByHls4mlsRules(sections, model, loaded.notices);
    loaded.design.settleLike(settled);
    loaded.design.setWeights(weights);
    return loaded;
}

} // namespace

LoadedConfig parseConfig(std::string_view text, const Model& model, const std::optional<OwnWeights>& named) {
    config::Sections sections;
    return designIn(text, model, sections, named);
}

LoadedConfig readConfig(const std::filesystem::path& path, const Model& model) {
    return readConfigText(readFile(path), path, model);
}

LoadedConfig readConfigText(std::string_view text, const std::filesystem::path& path, const Model& model) {
    try {
        config::Sections sections;
        LoadedConfig loaded = designIn(text, model, sections);
        const Model scored = withScore(model, addedScoreOf(loaded.design));
        if (sections.isLutra) {
            config::lockHandEdits(sections, scored, loaded.design);
        }
        noteUnusedSettings(scored, loaded);
        for (std::string& notice : loaded.notices) {
            notice.insert(0, path.filename().string() + ": ");
        }
        return loaded;
    } catch (const Error& error) {
        fail("{}: {}", path.string(), error.what());
    }
}

ConfigSyntax syntaxOf(const std::filesystem::path& path) {
    const std::string suffix = lowered(path.extension().string());
    return suffix == ".yml" || suffix == ".yaml" ? ConfigSyntax::Yaml : ConfigSyntax::Json;
}

std::string toConfigText(const Design& design, ConfigSyntax syntax, WeightsAs weights) {
    ConfigTree file;
    file[config::lutraMark].setSetting(config::lutraVersion);
    for (const auto& [key, value] : design.entries()) {
        if (knobOf(key.knob).modelWide) {
            config::writeOption(file, key.knob, value);
        }
    }
    for (const auto& [key, value] : design.entries()) {
        const Knob& knob = knobOf(key.knob);
        if (knob.form == Knob::Form::Type) {
            sectionOf(file, key.scope)["Precision"][key.knob == knobs::precision ? config::defaultVariable : key.knob]
                .setSetting(value);
        } else if (!knob.modelWide) {
            config::writeOption(sectionOf(file, key.scope), key.knob, value);
        }
    }
    for (const Design::Key& key : design.locks()) {
        if (isLockable(key)) {
            ConfigTree& list = sectionOf(file, key.scope)[config::lockedKey];
            list.kind = ConfigTree::Kind::List;
            list.members.emplace_back().setText(key.knob);
        }
    }
    config::writeSettled(file, design);
    if (std::string fingerprints = config::fingerprintsOf(design); !fingerprints.empty()) {
        file[config::writtenKey].setText(std::move(fingerprints));
    }
    if (design.weights()) {
        config::writeWeights(file, *design.weights(), weights);
    }
    return toText(file, syntax);
}

} // namespace lutra
