#pragma once

#include "core/hardware/hls/code/firmware.hpp"

namespace lutra::hls {

/// The test bench, its inputs and the emulator's outputs.
std::vector<ProjectFile> writeTestBench(const Model& model, const Plan& plan, const Firmware& firmware,
                                        const TestInputs& inputs, const Job& job);

} // namespace lutra::hls
