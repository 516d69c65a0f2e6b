#pragma once

#include "core/hardware/machine/kernel_tasks.hpp"

/// The wiring of Repetitions, still without their bodies. Their feeds are loaded with elements of the operands.
namespace lutra::folding {

/// For a product with so many positions at once. It has a feed for each of its variable sides, and no harvest yet.
/// A gathered operand may come in several pieces, of which the feed holds one.
Repetition repetitionOfProduct(const Program& program, const Node& node, const ProductFold& fold, int parallel,
                               bool isGathered, int pieces);
/// Of a value that the body of such a repetition makes.
Repetition::Harvest harvestOf(const Program& program, ValueId value, const netlisting::Slicing& inner, int passes);

/// So many lanes of an input for each pass, one slice after another.
Repetition::Feed slicingFeed(int passes, int lanes, bool isBackward = false);
/// The first so many lanes of an input, for every pass.
Repetition::Feed stillFeed(int lanes, int levels);
/// For each element of a Scan's sequence or output in the order of its steps, the element in the order of the tensor.
std::vector<int> inOrderOfSteps(int steps, int size, bool isBackward);

} // namespace lutra::folding
