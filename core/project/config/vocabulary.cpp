#include "core/project/config/vocabulary.hpp"

#include "core/base/text.hpp"

#include <algorithm>
#include <set>

namespace lutra::config {
namespace {

using Words = std::vector<std::string>;

constexpr const char* hls4mlDistributed = "distributed_arithmetic";

Words wordsOf(std::string_view text) {
    const std::vector<std::string_view> parts = split(text, ' ');
    return {parts.begin(), parts.end()};
}

const Words& ignoredFileKeys() {
    static const Words keys = wordsOf(
        "OutputDir ProjectName ProjectDir Version Stamp KerasModel KerasJson KerasH5 OnnxModel PytorchModel InputData "
        "OutputPredictions InputShape InputShapes OutputShapes ClockUncertainty ClockHighTime WriterConfig TraceOutput "
        "AcceleratorConfig Board Interface Driver Technology ASICLibs FIFO Flows Optimizers SkipOptimizers Compiler "
        "HyperoptHandshake WriteTar Namespace HLSIncludePath HLSLibsPath");
    return keys;
}

const Words& ignoredSectionKeys() {
    static const Words keys = wordsOf(
        "Trace TraceOutput BramFactor BitExact Compression ConvImplementation PipelineStyle "
        "PipelineInterval TargetCycles Static Direction Algorithm TimeStepLoopParallelism ChannelsLastConversion "
        "TransposeOutputs InputsChannelLast DepthwiseReuseFactor PointwiseReuseFactor ForwardReuseFactor "
        "BackwardReuseFactor ForwardRecurrentReuseFactor BackwardRecurrentReuseFactor");
    return keys;
}

/// hls4ml takes TableSize and table_size for the same key.
std::string canonical(std::string_view key) {
    std::string result = lowered(key);
    std::erase(result, '_');
    return result;
}

bool contains(const Words& words, std::string_view key) {
    return std::any_of(words.begin(), words.end(),
                       [&](const std::string& word) { return canonical(word) == canonical(key); });
}

const Knob* knobOfKey(std::string_view key) {
    for (const Knob& knob : allKnobs()) {
        if (!knob.configKey.empty() && canonical(knob.configKey) == canonical(key)) {
            return &knob;
        }
    }
    return nullptr;
}

[[noreturn]] void refuseKey(std::string_view key, Words known) {
    for (const Knob& knob : allKnobs()) {
        known.push_back(knob.configKey);
    }
    std::erase(known, "");
    fail("neither Lutra nor hls4ml knows the key '{}'{}", key, didYouMean(key, known));
}

class Reader {
public:
    Sections read(const ConfigTree& file) {
        if (const ConfigTree* mark = file.find(lutraMark)) {
            if (parseReal(mark->scalar()) != lutraVersion) {
                fail("this is version {} of Lutra's config format, and this Lutra reads version {}", mark->text,
                     lutraVersion);
            }
            sections_.isLutra = true;
        }
        readLevel(file);
        if (!ignored_.empty()) {
            sections_.notices.push_back("these keys of hls4ml have no effect in Lutra: " +
                                        join({ignored_.begin(), ignored_.end()}, ", "));
        }
        return std::move(sections_);
    }

private:
    void readLevel(const ConfigTree& level) {
        for (const ConfigTree& entry : level.entries()) {
            const Knob* knob = knobOfKey(entry.key == "XilinxPart" ? "Part" : entry.key);
            if (entry.key == "HLSConfig") {
                readLevel(entry);
            } else if (entry.key == "Model") {
                readSection(entry, sections_.model);
            } else if (entry.key == writtenKey && sections_.isLutra) {
                sections_.written = entry.text;
            } else if (entry.key == "LayerType" || entry.key == "LayerName") {
                for (const ConfigTree& section : entry.entries()) {
                    readSection(section,
                                (entry.key == "LayerType" ? sections_.kinds : sections_.layers).emplace_back());
                }
            } else if (entry.key == lockedKey || (knob != nullptr && !knob->modelWide)) {
                fail("'{}' belongs under Model, LayerType or LayerName", entry.key);
            } else if (knob != nullptr) {
                readOption(entry, knob->name, sections_.model);
            } else if (contains(ignoredFileKeys(), entry.key)) {
                ignored_.insert(entry.key);
            } else if (entry.key != lutraMark) {
                Words known = ignoredFileKeys();
                known.insert(known.begin(), {"Model", "LayerType", "LayerName", "HLSConfig", lutraMark});
                refuseKey(entry.key, known);
            }
        }
    }

    void readSection(const ConfigTree& tree, Section& section) {
        section.name = tree.key;
        for (const ConfigTree& entry : tree.entries()) {
            try {
                readEntry(entry, section);
            } catch (const Error& error) {
                fail("{}: {}", tree.key, error.what());
            }
        }
    }

    void readEntry(const ConfigTree& entry, Section& section) {
        const std::size_t nameStart = entry.key.rfind('.') + 1;
        const std::string key = canonical(entry.key);
        if (key == "precision") {
            readPrecision(entry, section);
        } else if (const Knob* knob = knobOfKey(entry.key.substr(nameStart))) {
            readOption(entry, entry.key.substr(0, nameStart) + knob->name, section);
        } else if (key == canonical(lockedKey)) {
            readLocked(entry, section);
        } else if (key == "skip") {
            if (lowered(entry.scalar()) == "true") {
                section.options[knobs::softmaxForm] = std::string("skip");
            }
        } else if (contains(ignoredSectionKeys(), key)) {
            ignored_.insert(entry.key);
        } else {
            readTypeKey(entry, section);
        }
    }

    void readLocked(const ConfigTree& entry, Section& section) const {
        if (!sections_.isLutra) {
            fail("hls4ml has no key '{}' (for Lutra's own keys, add \"Lutra\": 1)", entry.key);
        }
        Words& locked = section.locked.emplace();
        if (entry.kind == ConfigTree::Kind::List) {
            std::ranges::transform(entry.members, std::back_inserter(locked), &ConfigTree::text);
        } else if (entry.kind != ConfigTree::Kind::Null) {
            locked.push_back(entry.scalar());
        }
        for (std::string& word : locked) {
            const std::size_t nameStart = word.rfind('.') + 1;
            if (const Knob* knob = knobOfKey(word.substr(nameStart))) {
                word = word.substr(0, nameStart) + knob->name;
            } else if (canonical(word) == knobs::precision) {
                word = defaultVariable;
            }
        }
    }

    static void readTypeKey(const ConfigTree& entry, Section& section) {
        Words known = ignoredSectionKeys();
        known.insert(known.begin(), {"Precision", "Skip", lockedKey});
        for (const std::string& variable : hls4mlVariableNames()) {
            known.push_back(variable + "_t");
            if (canonical(known.back()) == canonical(entry.key)) {
                section.types[variable] = parseSetting(knobs::precision, entry.scalar());
                return;
            }
        }
        refuseKey(entry.key, known);
    }

    Setting typesIn(const ConfigTree& entry) const {
        const std::string text = entry.kind == ConfigTree::Kind::List ? entry.bracketedText() : entry.scalar();
        if (!sections_.isLutra && trimmed(text).starts_with('[')) {
            fail("hls4ml has no lists of types (for Lutra's own, add \"Lutra\": 1)");
        }
        return parseSetting(knobs::result, text);
    }

    void readPrecision(const ConfigTree& entry, Section& section) const {
        if (entry.kind == ConfigTree::Kind::Text) {
            section.types.emplace(defaultVariable, parseSetting(knobs::precision, entry.text));
            return;
        }
        for (const ConfigTree& type : entry.entries()) {
            if (type.kind != ConfigTree::Kind::Null) {
                section.types.emplace(type.key, typesIn(type));
            }
        }
    }

    void readOption(const ConfigTree& entry, const std::string& id, Section& section) {
        if (entry.kind == ConfigTree::Kind::Null) {
            return;
        }
        const std::string& knob = knobOf(id).name;
        // Old configs choose a softmax's form by its strategy, which hls4ml still accepts and ignores.
        if (knob != knobs::strategy || canonical(entry.scalar()) != "stable") {
            const Setting value = parseSetting(id, inLutrasWords(knob, entry.scalar()));
            if (const Setting* earlier = section.findOption(id); earlier != nullptr && *earlier != value) {
                sections_.notices.push_back(fmt::format("{}{}'{}' is set twice; the later value, {}, is used",
                                                        section.name, section.name.empty() ? "" : ": ", entry.key,
                                                        entry.text));
            }
            section.options.insert_or_assign(id, value);
        }
    }

    std::string inLutrasWords(const std::string& knob, const std::string& text) {
        struct Substitute {
            const char* knob;
            const char* theirs;
            const char* ours;
        };
        constexpr std::array<Substitute, 8> substitutes{{{knobs::strategy, "resourceunrolled", "resource"},
                                                         {knobs::softmaxForm, "legacy", "precise"},
                                                         {knobs::backend, "vivadoaccelerator", "vivado"},
                                                         {knobs::backend, "vitisaccelerator", "vitis"},
                                                         {knobs::backend, "quartus", "vitis"},
                                                         {knobs::backend, "oneapi", "vitis"},
                                                         {knobs::backend, "catapult", "vitis"},
                                                         {knobs::backend, "libero", "vitis"}}};
        for (const Substitute& substitute : substitutes) {
            if (knob == substitute.knob && canonical(text) == substitute.theirs) {
                const std::string notice =
                    fmt::format("Lutra has no {} '{}', and uses '{}'", knobOf(knob).configKey, text, substitute.ours);
                std::erase(sections_.notices, notice);
                sections_.notices.push_back(notice);
                return substitute.ours;
            }
        }
        if (knob == knobs::strategy && contains({hls4mlDistributed, "da"}, text)) {
            return "distributed";
        }
        return knob == knobs::ioType && lowered(text).starts_with("io_") ? text.substr(3) : text;
    }

    Sections sections_;
    std::set<std::string> ignored_;
};

const Setting* findIn(const std::map<std::string, Setting>& settings, const std::string& key) {
    const auto found = settings.find(key);
    return found == settings.end() ? nullptr : &found->second;
}

} // namespace

const Setting* Section::findType(const std::string& variable) const {
    return findIn(types, variable);
}

const Setting* Section::findOption(const std::string& knob) const {
    return findIn(options, knob);
}

Sections readSections(const ConfigTree& file) {
    return Reader().read(file);
}

void writeOption(ConfigTree& section, std::string_view knob, const Setting& value) {
    const Knob& declared = knobOf(knob);
    ConfigTree& entry = section[std::string(knob.substr(0, knob.size() - declared.name.size())) + declared.configKey];
    entry.setSetting(value);
    if (declared.name == knobs::ioType) {
        entry.text.insert(0, "io_");
    } else if (value == Setting("distributed")) {
        entry.text = hls4mlDistributed;
    } else if (declared.name == knobs::strategy || declared.name == knobs::backend) {
        entry.text[0] = static_cast<char>(entry.text[0] - 'a' + 'A');
    }
}

const std::vector<std::string>& hls4mlClassNames() {
    static const Words names = wordsOf(
        "Input Activation ParametrizedActivation HardActivation PReLU Softmax TernaryTanh Reshape Dense Conv1D Conv2D "
        "Conv2DBatchnorm PointwiseConv1D PointwiseConv2D SeparableConv1D SeparableConv2D DepthwiseConv1D "
        "DepthwiseConv2D BatchNormalization ApplyAlpha LayerNormalization Pooling1D Pooling2D GlobalPooling1D "
        "GlobalPooling2D ZeroPadding1D ZeroPadding2D Cropping1D Cropping2D Merge Dot Concatenate Resize Transpose "
        "Embedding SimpleRNN LSTM GRU Bidirectional TimeDistributed EinsumDense Einsum LayerGroup Constant Conv MatMul "
        "Quant BipolarQuant BatchNormOnnx BiasAdd "
        // Those of its parsers, which its generated configs have.
        "InputLayer LeakyReLU ThresholdedReLU ELU MaxPooling1D MaxPooling2D AveragePooling1D AveragePooling2D "
        "GlobalMaxPooling1D GlobalMaxPooling2D GlobalAveragePooling1D GlobalAveragePooling2D UpSampling1D UpSampling2D "
        "QActivation QDense QConv1D QConv2D QConv2DBatchnorm QSeparableConv1D QSeparableConv2D QDepthwiseConv2D "
        "QBatchNormalization QSimpleRNN QLSTM QGRU IntQuant");
    return names;
}

const std::vector<std::string>& hls4mlVariableNames() {
    static const Words names = wordsOf(
        "result weight bias accum scale param table exp_table inv_table inv_inp embeddings recurrent_weight "
        "recurrent_bias depthwise pointwise depthwise_accum pointwise_accum depthwise_result pointwise_result "
        "forward_weight forward_bias forward_recurrent_weight forward_recurrent_bias backward_weight backward_bias "
        "backward_recurrent_weight backward_recurrent_bias slope shift index mean variance beta gamma "
        "recurrent_activation inp_norm");
    return names;
}

} // namespace lutra::config
