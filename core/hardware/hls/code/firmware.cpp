#include "core/hardware/hls/code/firmware.hpp"

#include "core/base/hash.hpp"
#include "core/base/resources.hpp"
#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/hls/code/slice_code.hpp"
#include "core/hardware/hls/code/stage_code.hpp"

#include <algorithm>

namespace lutra::hls {
namespace {

constexpr std::size_t fingerprintDigits = 12;
constexpr const char* scopeEnd = "} // namespace\n} // namespace\n";

/// A function and the links that are its arguments.
struct Call {
    std::string function;
    std::vector<int> links;
};

std::string_view wordFor(Stage::Kind kind) {
    using enum Stage::Kind;
    return kind == LineBuffer ? "window"
           : kind == Fold     ? "fold"
           : kind == Resample ? "move"
           : kind == Scan     ? "steps"
                              : "rows";
}

class FirmwareWriter {
public:
    FirmwareWriter(const Model& model, const Plan& plan, const Schedule& schedule, const ExportNames& names)
        : model_(model), names_(names), schedule_(schedule), symbols_(model, plan, schedule) {}

    Firmware write() && {
        FirmwareProject& project = firmware_.project;
        project.top = symbols_.claim(names_.top);
        for (const LayerId layer : schedule_.layers()) {
            layerFunctions_[layer] = symbols_.claim("layer_" + symbols_.layerName(layer));
        }
        addPorts();
        const std::string declaration = topDeclaration();
        const CodeText portTypes = symbols_.takeDeclarations();
        for (int first = 0; first < sizeOf(schedule_.stages);) {
            first = schedule_.stages[first].isFork() ? writeFork(first) : writeLayer(first);
        }
        const CodeText top = topFunction();
        source_.append(symbols_.takeDeclarations());

        // Another design gets another namespace, so that no linker takes the kernels of one for those of the other.
        Hasher hasher;
        hasher.add(portTypes.text()).add(source_.text()).add(top.text()).add(symbols_.constants().text());
        firmware_.scope = {names_.stem + "_hls", "design_" + toHex(hasher.value()).substr(0, fingerprintDigits)};

        const CodeText preamble = sourcePreamble();
        for (LayerCode& layer : project.layers) {
            layer.firstLine += preamble.lineCount();
            layer.lastLine += preamble.lineCount();
        }
        project.files = {{networkSourcePath,
                          preamble.text() + source_.text() + scopeEnd + '\n' + firmware_.scope.aroundTop(top.text())},
                         {"firmware/network.h", headerText(portTypes, declaration)},
                         {"firmware/weights.h", weightsText()}};
        for (const std::string& kernel : symbols_.kernels()) {
            project.files.push_back({"firmware/lutra/" + kernel, std::string(resource("hls/kernels/" + kernel))});
        }
        return std::move(firmware_);
    }

private:
    void addPort(LayerId layer, bool isInput, const Port& port, int index) {
        const Link& link = schedule_.links[index];
        const std::string name = symbols_.claim(symbols_.layerName(layer) + (isInput ? "_in" : "_out"));
        firmware_.ports.push_back({name, layer, isInput, symbols_.type(link.value),
                                   symbols_.streams() ? symbols_.streamType(link.value, link.lanes) : "", port, link});
        topNames_[index] = name;
    }

    void addPorts() {
        const Program& program = symbols_.program();
        for (int index = 0; index < sizeOf(program.inputs); ++index) {
            addPort(model_.inputs[index], true, program.inputs[index], schedule_.inputs[index]);
        }
        for (int index = 0; index < sizeOf(program.outputs); ++index) {
            const Port& port = program.outputs[index];
            const LayerId layer = model_.outputs[index].layer;
            addPort(layer == noLayer ? program.values[port.value].layer : layer, false, port, schedule_.outputs[index]);
        }
    }

    std::vector<std::string> topParameters() {
        std::vector<std::string> parameters;
        for (const FirmwarePort& port : firmware_.ports) {
            parameters.push_back(parameterOf(symbols_, port.link, port.name, port.isInput));
        }
        return parameters;
    }

    std::string topDeclaration() {
        const std::string head = fmt::format("void {}(", firmware_.project.top);
        return head + join(topParameters(), ",\n" + std::string(head.size(), ' ')) + ");\n";
    }

    std::string headerText(const CodeText& portTypes, const std::string& declaration) const {
        return fmt::format("{0}#ifndef LUTRA_{1}_{2}_H\n#define LUTRA_{1}_{2}_H\n\n#include \"lutra/fixed.h\"\n{3}\n"
                           "{4}\n{5}\n#endif\n",
                           bannerOf(model_.name, "the ports"), firmware_.project.top, firmware_.scope.design,
                           symbols_.streams() ? "#include \"lutra/stream.h\"\n" : "",
                           firmware_.scope.around(portTypes.text()), firmware_.scope.aroundTop(declaration));
    }

    std::string weightsText() const {
        return fmt::format(
            "{0}// A code n of a type with F fractional bits stands for n / 2^F.\n#ifndef LUTRA_{1}_{2}_WEIGHTS_H\n"
            "#define LUTRA_{1}_{2}_WEIGHTS_H\n\n#include \"lutra/fixed.h\"\n\n{3}\n#endif\n",
            bannerOf(model_.name, "the weights and tables"), firmware_.project.top, firmware_.scope.design,
            firmware_.scope.around(symbols_.constants().text() + '\n'));
    }

    CodeText sourcePreamble() const {
        CodeText preamble;
        preamble.line("{}#include \"network.h\"", bannerOf(model_.name, "one function a layer, then the top function"));
        preamble.blank();
        for (const std::string& kernel : symbols_.kernels()) {
            preamble.line("#include \"lutra/{}\"", kernel);
        }
        preamble.line("#include \"weights.h\"");
        preamble.blank();
        preamble.line("inline namespace {} {{", firmware_.scope.model);
        preamble.line("inline namespace {} {{", firmware_.scope.design);
        preamble.blank();
        return preamble;
    }

    /// Appends functions after the declarations that they asked for.
    void addSection(const CodeText& functions) {
        source_.append(symbols_.takeDeclarations());
        source_.append(functions);
    }

    /// Returns the next stage.
    int writeFork(int index) {
        const Stage& stage = schedule_.stages[index];
        const std::string name = symbols_.claim("fork_" + symbols_.name(schedule_.links[stage.inputs.front()].value));
        CodeText function;
        writeStage(symbols_, function, stage, name);
        addSection(function);
        source_.blank();
        topCalls_.push_back({name, stage.links()});
        return index + 1;
    }

    /// Returns the next stage.
    int writeLayer(int first) {
        const LayerId id = schedule_.stages[first].layer;
        int end = first + 1;
        while (end < sizeOf(schedule_.stages) && schedule_.stages[end].layer == id && !schedule_.stages[end].isFork()) {
            ++end;
        }
        const std::string& name = layerFunctions_.at(id);
        CodeText functions;
        if (end == first + 1) {
            writeStage(symbols_, functions, schedule_.stages[first], name);
            topCalls_.push_back({name, schedule_.stages[first].links()});
        } else {
            topCalls_.push_back(writeChain(functions, first, end, name));
        }
        const Layer& layer = model_.layers[id];
        const int firstLine = sourceLines() + 1;
        source_.line("// Layer {}: {} to {}", quotedName(layer.name), toIdentifier(layer.kind),
                     toString(layer.outputShapes.front()));
        source_.blank();
        addSection(functions);
        firmware_.project.layers.push_back({id, name, firstLine, sourceLines()});
        source_.blank();
        return end;
    }

    int sourceLines() {
        const std::string& text = source_.text();
        countedLines_ += static_cast<int>(std::count(text.begin() + countedBytes_, text.end(), '\n'));
        countedBytes_ = std::ssize(text);
        return countedLines_;
    }

    /// A layer of several stages is a dataflow region of its own.
    Call writeChain(CodeText& code, int first, int end, const std::string& name) {
        const auto isInside = [&](int stage) { return stage >= first && stage < end; };
        Call outer{name, {}};
        std::vector<Call> calls;
        std::vector<std::string> parameters;
        std::map<int, std::string> names;
        for (int index = first; index < end; ++index) {
            const Stage& stage = schedule_.stages[index];
            calls.push_back({symbols_.claim(fmt::format("{}_{}", name, wordFor(stage.kind))), stage.links()});
            writeStage(symbols_, code, stage, calls.back().function);
            code.blank();
            for (const int id : calls.back().links) {
                if (const Link& link = schedule_.links[id]; !isInside(link.from) || !isInside(link.to)) {
                    names[id] = symbols_.name(link.value, "stream");
                    parameters.push_back(parameterOf(symbols_, link, names[id], link.to == index));
                    outer.links.push_back(id);
                }
            }
        }
        code.openFunction("static void " + name, parameters);
        code.pragma("inline off");
        code.pragma("dataflow");
        writeCalls(code, calls, names);
        code.close();
        return outer;
    }

    std::string declareLink(CodeText& code, const Link& link) {
        const std::string& value = symbols_.name(link.value);
        std::string name = schedule_.stages[link.from].isFork() ? symbols_.claim(value + "_copy") : value;
        if (symbols_.streams()) {
            code.line("{0} {1}(\"{1}\");", symbols_.streamType(link.value, link.lanes), name);
            code.pragma("stream variable={} depth={}", name, link.depth);
            if (link.depth > Link::leastDepth) {
                code.pragma("bind_storage variable={} type=fifo impl={}", name,
                            link.storage == Storage::BlockRam ? "bram" : "srl");
            }
        } else {
            code.line("{}{} {}[{}];", declarationStart(link.lanes), symbols_.type(link.value), name, link.lanes);
            code.pragma("array_partition variable={} type=complete", name);
        }
        return name;
    }

    /// Declares the links that have no name yet, and makes the calls.
    void writeCalls(CodeText& code, const std::vector<Call>& calls, std::map<int, std::string> names) {
        CodeText statements = code.continuation();
        for (const Call& call : calls) {
            std::vector<std::string> arguments;
            for (const int link : call.links) {
                if (!names.contains(link)) {
                    names[link] = declareLink(code, schedule_.links[link]);
                }
                arguments.push_back(names[link]);
            }
            statements.line("{}({});", call.function, join(arguments, ", "));
        }
        code.blank();
        code.append(statements);
    }

    void writeInterface(CodeText& code, const FirmwarePort& port) const {
        if (symbols_.streams()) {
            code.pragma("interface axis port={}", port.name);
            if (!symbols_.isPacked(port.link.value, port.link.lanes)) {
                code.pragma("aggregate variable={} compact=bit", port.name);
            }
            return;
        }
        code.pragma("interface ap_vld port={}", port.name);
        const bool isOneWord =
            port.isInput && port.link.lanes <= maxWordBits / symbols_.plan().typeOf(port.link.value).width;
        code.pragma("array_{} variable={} type=complete", isOneWord ? "reshape" : "partition", port.name);
    }

    CodeText topFunction() {
        CodeText code;
        code.openFunction("void " + firmware_.project.top, topParameters());
        for (const FirmwarePort& port : firmware_.ports) {
            writeInterface(code, port);
        }
        if (schedule_.flow == Flow::Pipeline) {
            code.pragma("pipeline II={}", schedule_.pipelineInterval());
        } else {
            code.pragma("dataflow");
        }
        writeCalls(code, topCalls_, topNames_);
        code.close();
        return code;
    }

    const Model& model_;
    const ExportNames& names_;
    const Schedule& schedule_;
    Symbols symbols_;
    Firmware firmware_;
    std::map<LayerId, std::string> layerFunctions_;
    /// What follows the includes of the source file.
    CodeText source_;
    std::ptrdiff_t countedBytes_ = 0;
    int countedLines_ = 0;
    std::vector<Call> topCalls_;
    /// The ports' names, by link.
    std::map<int, std::string> topNames_;
};

} // namespace

std::string FirmwareScope::around(const std::string& code) const {
    return fmt::format("inline namespace {} {{\ninline namespace {} {{\n\n{}{}", model, design, code, scopeEnd);
}

std::string FirmwareScope::aroundTop(const std::string& code) const {
    return fmt::format("LUTRA_BEGIN_TOP({}, {})\n{}LUTRA_END_TOP\n", model, design, code);
}

Firmware writeFirmware(const Model& model, const Plan& plan, const Schedule& schedule, const ExportNames& names) {
    return FirmwareWriter(model, plan, schedule, names).write();
}

} // namespace lutra::hls
