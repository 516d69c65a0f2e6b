#pragma once

#include "core/hardware/hls/project.hpp"

#include <filesystem>

namespace lutra::testing {

Design scheduled(Design design, const std::string& strategy, int reuse, const std::string& io);

/// A model that is lowered to every primitive, and cut into every kind of stage. One input is unused, one is also an
/// output, one is channels-first, and one output is repeated.
Model modelOfEverything();
/// x + conv(conv(x)) on an image of this size, with the layers x, conv1, conv2 and add.
Model residualModel(int height, int width, int channels = 2);

/// x + an average pool of x, padded so that it needs a divider. The layers are x, pool and add.
Model pooledSkipModel();
/// Windows and resampling on an image that is far larger than any pipeline, in a chain or in branches that meet again.
Model randomImageModel(unsigned seed, bool branches);

/// Any I/O type, clock and part, and for each layer any strategy and reuse factors.
Design withRandomHardware(Design design, const Model& model, unsigned seed);
/// The same, with any number of parallel positions too, and adder graphs in most layers.
Design withRandomUnrolling(Design design, const Model& model, unsigned seed);
/// The seeds from `first` up to but without `end`, or those that LUTRA_HLS_SEEDS=FIRST:END names.
std::vector<unsigned> seedsOr(unsigned first, unsigned end);

FirmwareProject firmwareOf(const Model& model, const Design& design);
const std::string& sourceOf(const FirmwareProject& project);

struct Simulation {
    int status = 0;
    std::string log;
};
Simulation run(const std::vector<std::string>& command, const std::filesystem::path& folder);

/// Writes a project and runs `make csim`, with these flags in place of the Makefile's if there are any.
Simulation simulate(const FirmwareProject& project, const std::filesystem::path& folder, const std::string& flags = "");

/// The same with each stage in a thread of its own, on FIFOs as deep as the pragmas say.
/// fixtures/hls/bounded_streams says how to run the program again with pipelines that hold their results back.
Simulation simulateConcurrently(FirmwareProject project, const std::filesystem::path& folder);

} // namespace lutra::testing
