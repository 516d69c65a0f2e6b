#pragma once

#include "core/hardware/hls/code/slice_code.hpp"

#include <functional>

/// The code of the primitives. Every schedule goes through these; it decides only how their operands arrive.
namespace lutra::hls {

void writeNodes(SliceCode& slice, std::span<const Node> nodes);

/// One loop for Elementwise and Table nodes whose outputs have one size.
void writeElementLoop(SliceCode& slice, std::span<const Node> nodes);

/// What a Contract or a Reduce needs for one output pixel.
struct Patch {
    /// The array of the window's cells.
    std::string cells;
    /// How many of them lie inside the input.
    std::string count;
    /// Which output pixel of the slice it is.
    std::string pixel;
};
/// The groups of channels by which the node's patch is laid out.
int patchGroupsOf(const Program& program, const Node& node);
/// The value of a cell outside the input, which leaves the node's result as it is.
std::string paddingOf(Symbols& symbols, const Node& node);
void writePatchKernel(SliceCode& slice, const Node& node, const Patch& patch, const std::string& result);
/// A Contract or a Reduce on arrays.
void writeWindowed(SliceCode& slice, const Node& node);
void writeMatMul(SliceCode& slice, const Node& node);

/// How the steps of a Scan come and go. Each is given the array of one step.
struct ScanTransfers {
    std::function<void(const std::string&)> fetch;
    std::function<void(const std::string&)> emit;
};
/// `whole` holds the initial and the last states.
void writeScanLoop(SliceCode& whole, const primitives::Scan& scan, const ScanTransfers& transfers);

} // namespace lutra::hls
