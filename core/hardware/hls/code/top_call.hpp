#pragma once

#include "core/hardware/hls/code/code_text.hpp"
#include "core/hardware/hls/code/firmware.hpp"

/// What a C++ program needs to run the firmware on one sample.
namespace lutra::hls {

/// The array that gives the place in the port of each element of the model file's layout. Empty if the two agree.
std::string orderNameOf(const FirmwarePort& port);
void writeOrders(CodeText& code, const Firmware& firmware);

std::string streamNameOf(const FirmwarePort& port);
/// Writes the call itself, given its arguments.
using CallWriter = std::function<void(CodeText&, const Firmware&, const std::vector<std::string>&)>;
void writePlainCall(CodeText& code, const Firmware& firmware, const std::vector<std::string>& arguments);
/// Calls the top function on arrays that are named after the ports, through streams if it has those.
void writeTopCall(CodeText& code, const Plan& plan, const Firmware& firmware, const CallWriter& call = writePlainCall);

} // namespace lutra::hls
