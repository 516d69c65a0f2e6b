#pragma once

#include "core/hardware/machine/kernel_tasks.hpp"

/// After a folded product there is time to serve the elements of a softmax, a scaling or a table in turn.
namespace lutra::folding {

/// Such a loop may take one pass for so many cycles of the product.
inline constexpr int productCyclesPerPass = 4;

struct ElementLoop {
    /// The number of its nodes.
    int length = 0;
    int passes = 1;
};

/// The loop that starts with the first of these nodes of the order. With one pass there is none.
ElementLoop elementLoopOf(const KernelSite& site, const KernelOrder& order, std::span<const Node> nodes);

} // namespace lutra::folding
