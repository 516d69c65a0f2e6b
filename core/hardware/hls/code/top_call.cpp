#include "core/hardware/hls/code/top_call.hpp"

#include "core/base/text.hpp"

namespace lutra::hls {

std::string orderNameOf(const FirmwarePort& port) {
    return port.port.order.empty() ? "" : port.name + "_order";
}

void writeOrders(CodeText& code, const Firmware& firmware) {
    for (const FirmwarePort& port : firmware.ports) {
        if (port.port.order.empty()) {
            continue;
        }
        std::vector<std::string> items;
        for (const int position : port.port.order) {
            items.push_back(std::to_string(position));
        }
        code.open("static const int {}[] =", orderNameOf(port));
        code.list(items);
        code.close(";");
        code.blank();
    }
}

std::string streamNameOf(const FirmwarePort& port) {
    return port.name + "_port";
}

void writePlainCall(CodeText& code, const Firmware& firmware, const std::vector<std::string>& arguments) {
    code.line("::{}({});", firmware.project.top, join(arguments, ", "));
}

void writeTopCall(CodeText& code, const Plan& plan, const Firmware& firmware, const CallWriter& call) {
    std::vector<std::string> arguments;
    CodeText after = code.continuation();
    for (const FirmwarePort& port : firmware.ports) {
        if (port.streamType.empty()) {
            arguments.push_back(port.name);
            continue;
        }
        const int size = plan.program.sizeOf(port.link.value);
        const std::string& stream = arguments.emplace_back(streamNameOf(port));
        code.line("{} {}(\"{}\");", port.streamType, stream, port.name);
        if (port.isInput) {
            code.line("lutra::write<{}>({}, {});", size, port.name, stream);
        } else {
            after.line("lutra::read<{}>({}, {});", size, stream, port.name);
        }
    }
    call(code, firmware, arguments);
    code.append(after);
}

} // namespace lutra::hls
