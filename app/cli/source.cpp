#include "app/cli/source.hpp"

#include "core/base/text.hpp"
#include "core/config/config_file.hpp"
#include "core/explore/sweep_axis.hpp"
#include "core/lower/lower.hpp"
#include "core/schedule/schedule.hpp"
#include "core/store/project.hpp"

#include <algorithm>
#include <array>

namespace lutra::cli {
namespace {

constexpr const char* designGroup = "Design";

/// A flag that sets one knob for all layers.
struct KnobFlag {
    const char* option;
    const char* value;
    const char* knob;
    const char* help;
};

constexpr std::array knobFlags{
    KnobFlag{"--precision", "TYPE", knobs::precision, "The type of all weights and values, such as 'ap_fixed<12,4>'"},
    KnobFlag{"--reuse", "N", knobs::reuse, "The reuse factor of all layers"},
    KnobFlag{"--strategy", "latency|resource", knobs::strategy, "The strategy of all layers"},
    KnobFlag{"--io", "parallel|stream", knobs::ioType, "How layers pass values on"},
    KnobFlag{"--part", "PART", knobs::part, "The FPGA, such as xcvu13p-flga2577-2-e"},
    KnobFlag{"--clock", "NS", knobs::clock, "The clock period in nanoseconds"},
};

/// A malformed type is a refused input, as it is in a config file; any other bad value is wrong usage.
Setting settingOf(std::string_view option, std::string_view knob, std::string_view text) {
    try {
        return parseSetting(knob, text);
    } catch (const Error& error) {
        const std::string message = fmt::format("{}: {}", option, error.what());
        if (const Knob* declared = findKnob(knob); declared && declared->form == Knob::Form::Type) {
            throw Error(message);
        }
        throw UsageError(message);
    }
}

void setEverywhere(Source& source, std::string_view knob, Setting value) {
    source.pinned.setEverywhere(knob, value);
    source.design.setEverywhere(knob, std::move(value));
    source.pinnedKnobs.emplace_back(knob);
}

/// Applies [LAYER:]KNOB=VALUE. A layer's name may hold colons and equals signs; knobs and values do not.
Design::Key applyAssignment(const std::string& text, Source& source) {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string::npos) {
        throw UsageError(fmt::format("--set takes [LAYER:]KNOB=VALUE, not '{}'", text));
    }
    const std::size_t colon = text.rfind(':', equals);
    const std::size_t knobStart = colon == std::string::npos ? 0 : colon + 1;
    const std::string knob = text.substr(knobStart, equals - knobStart);
    Setting value = settingOf("--set", knob, text.substr(equals + 1));
    if (colon == std::string::npos) {
        setEverywhere(source, knob, std::move(value));
        return {Scope::model(), knob};
    }
    const Scope scope = scopeNamed(text.substr(0, colon), *source.model);
    source.pinned.set(scope, knob, value);
    source.design.set(scope, knob, std::move(value));
    return {scope, knob};
}

/// Says so if an assignment names a knob that its layers do not have.
void noteIdleAssignments(std::vector<Design::Key> keys, const Source& source, Console& console) {
    std::erase_if(keys, [](const Design::Key& key) {
        return key.scope.level == Scope::Level::Model || key.knob == knobs::precision;
    });
    if (keys.empty()) {
        return;
    }
    const std::vector<EffectiveSetting> settings = effectiveSettings(source, console);
    for (const auto& [scope, knob] : keys) {
        const bool ofLayer = scope.level == Scope::Level::Layer;
        std::set<std::string> offered;
        bool used = false;
        for (const EffectiveSetting& setting : settings) {
            const Layer& layer = source.model->layers[setting.layer];
            if (scope.name == (ofLayer ? layer.name : layer.kind)) {
                offered.insert(setting.knob);
                used =
                    used || setting.knob == knob ||
                    (setting.knob.ends_with('.' + knob) && setting.origin == (ofLayer ? Origin::Layer : Origin::Kind));
            }
        }
        if (!used) {
            console.notice(fmt::format("--set {}:{} has no effect; {} has {}", scope.name, knob, scope.name,
                                       offered.empty() ? "no settings" : join({offered.begin(), offered.end()}, ", ")));
        }
    }
}

void applyDesignOptions(const Arguments& arguments, Console& console, Source& source) {
    if (arguments.has("--config")) {
        LoadedConfig config = readConfig(arguments.text("--config"), *source.model);
        console.notices(config.notices);
        source.design = std::move(config.design);
    }
    for (const KnobFlag& flag : knobFlags) {
        if (arguments.has(flag.option)) {
            setEverywhere(source, flag.knob, settingOf(flag.option, flag.knob, arguments.text(flag.option)));
        }
    }
    std::vector<Design::Key> assigned;
    for (const std::string& assignment : arguments.all("--set")) {
        assigned.push_back(applyAssignment(assignment, source));
    }
    noteIdleAssignments(std::move(assigned), source, console);
}

/// The files that the command line does not name: a project's data, or the weights beside a model.
void refuseReplacingCompanions(const Arguments& arguments, const Source& source) {
    std::vector<std::filesystem::path> files;
    if (source.project) {
        files = filesOf(source.project->savedState().data.value_or(DataSource()));
    } else {
        for (const ModelSource::File& file : source.files.files) {
            files.push_back(std::filesystem::path(arguments.text("SOURCE")).parent_path() / file.name);
        }
    }
    for (const std::string& output : arguments.all("--output")) {
        for (const std::filesystem::path& file : files) {
            if (std::error_code ignored; std::filesystem::equivalent(output, file, ignored)) {
                throw UsageError(fmt::format("--output {} would replace a file that SOURCE needs", output));
            }
        }
    }
}

} // namespace

Options sourceOptions() {
    Options options{
        {.name = "SOURCE", .help = "A Keras or ONNX model, or a .lutra project", .required = true},
        {"--weights", "FILE", "The weights of a JSON model (default: NAME_weights.h5 beside it)"},
        {.name = "--config",
         .value = "FILE",
         .help = "A design, as JSON or YAML in hls4ml's vocabulary",
         .group = designGroup},
    };
    for (const KnobFlag& flag : knobFlags) {
        options.push_back({.name = flag.option, .value = flag.value, .help = flag.help, .group = designGroup});
    }
    options.push_back({.name = "--set",
                       .value = "[LAYER:]KNOB=VALUE",
                       .help = "Any setting that `inspect` lists, for a layer, a kind of layer or the model; repeats",
                       .repeats = true,
                       .group = designGroup});
    return options;
}

std::vector<EffectiveSetting> effectiveSettings(const Source& source, Console& console) {
    const Plan plan = compile(*source.model, source.design);
    const Schedule scheduled = schedule(*source.model, plan, source.design);
    console.notices(plan.notices);
    console.notices(scheduled.notices);
    std::vector<EffectiveSetting> settings = plan.settings;
    settings.insert(settings.end(), scheduled.settings.begin(), scheduled.settings.end());
    return settings;
}

Source loadSource(const Arguments& arguments, Console& console) {
    Source source;
    const std::filesystem::path path = arguments.text("SOURCE");
    if (isProjectFile(path) || path.extension() == projectSuffix) {
        if (arguments.has("--weights")) {
            throw UsageError("--weights is for a JSON model; a project holds its own");
        }
        source.project = Project::open(path);
        source.files = source.project->modelSource();
        source.model = source.project->model();
        source.design = source.project->savedState().design;
    } else {
        source.files = readModelSource(path, arguments.text("--weights"));
        source.model = std::make_shared<const Model>(importModel(source.files));
    }
    refuseReplacingCompanions(arguments, source);
    console.notices(source.model->notices);
    applyDesignOptions(arguments, console, source);
    return source;
}

} // namespace lutra::cli
