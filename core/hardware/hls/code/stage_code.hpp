#pragma once

#include "core/hardware/hls/code/symbols.hpp"

namespace lutra::hls {

/// The declaration of a parameter that carries a link: a stream under io_stream, and an array under io_parallel.
std::string parameterOf(Symbols& symbols, const Link& link, const std::string& name, bool isInput);

/// The function of a stage. Its parameters are its inputs and then its outputs.
void writeStage(Symbols& symbols, CodeText& code, const Stage& stage, const std::string& name);

} // namespace lutra::hls
