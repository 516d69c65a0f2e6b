#include "app/cli/source.hpp"

#include "app/cli/handover.hpp"
#include "app/cli/output_options.hpp"
#include "core/base/text.hpp"
#include "core/explore/compress/compression.hpp"
#include "core/explore/sweep/sweep_axis.hpp"
#include "core/model/anomaly_score.hpp"
#include "core/project/config/config_file.hpp"
#include "core/workbench/settings/locks.hpp"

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
    KnobFlag{"--strategy", "latency|resource|distributed", knobs::strategy, "The strategy of all layers"},
    KnobFlag{"--parallel", "N|all", knobs::parallel, "The pixels or particles that each layer computes at once"},
    KnobFlag{"--io", "parallel|stream", knobs::ioType, "How layers pass values on"},
    KnobFlag{"--part", "PART", knobs::part, "The FPGA, such as xcvu13p-flga2577-2-e"},
    KnobFlag{"--clock", "NS", knobs::clock, "The clock period in nanoseconds"},
    KnobFlag{"--match", "hls4ml", knobs::match,
             "Fit, sweep and search only designs that hls4ml reproduces bit for bit"},
    KnobFlag{"--score", "mse|mae|squares", knobs::score, "Build this anomaly score into the design, as its output"},
    KnobFlag{"--cut", "SCORE", knobs::cut, "Add an output of one bit, which is set if the score is above this"},
    KnobFlag{"--backend", "vitis|vivado|verilog", knobs::backend, "What builds the hardware"},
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

void setEverywhere(Design& design, std::string_view knob, Setting value) {
    design.setEverywhere(knob, std::move(value));
    design.lock(Scope::model(), knob);
}

/// Applies [LAYER:]KNOB=VALUE. A layer's name may hold colons and equals signs; knobs and values do not.
Design::Key applyAssignment(const std::string& text, const Model& model, Design& design) {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string::npos) {
        throw UsageError(fmt::format("--set takes [LAYER:]KNOB=VALUE, not '{}'", text));
    }
    const std::size_t colon = text.rfind(':', equals);
    const std::size_t knobStart = colon == std::string::npos ? 0 : colon + 1;
    const std::string knob(knobMeantBy(std::string_view(text).substr(knobStart, equals - knobStart)));
    Setting value = settingOf("--set", knob, text.substr(equals + 1));
    if (colon == std::string::npos) {
        setEverywhere(design, knob, std::move(value));
        return {Scope::model(), knob};
    }
    const Scope scope = scopeNamed(text.substr(0, colon), model);
    design.set(scope, knob, std::move(value));
    design.lock(scope, knob);
    return {scope, knob};
}

/// Says so if an assignment names a knob that its layers do not have.
void noteIdleAssignments(const std::set<Design::Key>& assigned, const Workbench& bench, Console& console) {
    const auto isOfAPart = [](const Design::Key& key) { return key.knob.find('.') != std::string::npos; };
    if (std::ranges::all_of(assigned,
                            [&](const Design::Key& key) { return key.scope == Scope::model() && !isOfAPart(key); })) {
        return;
    }
    const std::vector<EffectiveSetting> settings = effectiveSettings(bench, console);
    for (const Design::Key& key : assigned) {
        if (key.scope != Scope::model() || !isOfAPart(key) ||
            std::ranges::count(settings, key.knob, &EffectiveSetting::knob) > 0) {
            continue;
        }
        const std::size_t dot = key.knob.rfind('.');
        const std::string prefix = key.knob.substr(0, dot);
        if (bench.model().find(prefix) != noLayer) {
            throw UsageError(fmt::format("--set {}: a layer's name is followed by a colon, as in {}:{}", key.knob,
                                         prefix, key.knob.substr(dot + 1)));
        }
        console.notice(fmt::format("--set {} has no effect; no layer has such a setting", key.knob));
    }
    for (const Design::Key& key : idleEntries(bench.design(), bench.model(), settings)) {
        if (!assigned.contains(key)) {
            continue;
        }
        std::set<std::string> offered;
        for (const EffectiveSetting& setting : settings) {
            if (key.scope.contains(bench.model().layers[setting.layer])) {
                offered.insert(setting.knob);
            }
        }
        console.notice(fmt::format("--set {} has no effect; {} has {}", toString(key), key.scope.name,
                                   offered.empty() ? "no settings" : join({offered.begin(), offered.end()}, ", ")));
    }
}

} // namespace

void applyDesignOptions(const Arguments& arguments, Console& console, Workbench& bench) {
    if (arguments.has("--config")) {
        LoadedConfig config = configNamed(arguments.text("--config"), arguments, bench.model());
        console.notices(config.notices);
        bench.setDesign(std::move(config.design));
    }
    Design design = bench.design();
    for (const std::string& name : arguments.all("--unlock")) {
        if (!unlockNamed(design, bench.model(), name) && name != "all") {
            console.notice(fmt::format("--unlock {} has no effect, as nothing of that name is locked", name));
        }
    }
    if (arguments.has("--original-weights") && design.isRetrained()) {
        design = withOriginalWeights(design, bench.model());
    }
    for (const KnobFlag& flag : knobFlags) {
        if (arguments.has(flag.option)) {
            setEverywhere(design, flag.knob, settingOf(flag.option, flag.knob, arguments.text(flag.option)));
        }
    }
    // The score comes first, since the other settings may name its layers.
    std::set<Design::Key> assigned;
    const auto apply = [&](bool ofScore) {
        for (const std::string& assignment : arguments.all("--set")) {
            if (shapesScore(std::string_view(assignment).substr(0, assignment.find('='))) == ofScore) {
                assigned.insert(applyAssignment(assignment, bench.model(), design));
            }
        }
        bench.setDesign(design);
        design = bench.design();
    };
    apply(true);
    apply(false);
    noteIdleAssignments(assigned, bench, console);
}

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
    options.push_back({.name = "--unlock",
                       .value = "WHAT",
                       .help = "Lift the locks of [LAYER:]KNOB, of a LAYER, or `all`; repeats",
                       .repeats = true,
                       .group = designGroup});
    options.push_back({.name = "--original-weights",
                       .help = "Drop the retrained weights of a compressed design, and the types learnt with them",
                       .group = designGroup});
    return options;
}

std::vector<EffectiveSetting> effectiveSettings(const Workbench& bench, Console& console) {
    Notices notices;
    std::vector<EffectiveSetting> settings = bench.settings(notices);
    console.notices(notices);
    return settings;
}

Workbench openSource(const Arguments& arguments, Console& console, Workbench::Use use) {
    if (arguments.has("--weights") && namesProject(arguments.text("SOURCE"))) {
        throw UsageError("--weights is for a JSON model; a project holds its own");
    }
    Workbench bench = benchNamed(arguments, use);
    checkOutputs(bench, arguments);
    console.notices(bench.model().notices);
    applyDesignOptions(arguments, console, bench);
    handBack(bench.design(), arguments);
    return bench;
}

} // namespace lutra::cli
