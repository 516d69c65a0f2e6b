#pragma once

#include "core/hardware/machine/kernel_tasks.hpp"

/// Behind a folded product there is time to serve the elements of a softmax, a scaling or a table in turn.
namespace lutra::folding {

/// Such a loop may take this part of the cycles of the product before it.
inline constexpr int partOfProductsTime = 4;

bool isElementwise(const Node& node);

struct ElementLoop {
    /// The number of its nodes.
    int length = 0;
    int passes = 1;
};

/// The loop that starts with the first of these nodes of the order. With one pass there is none.
ElementLoop elementLoopOf(const Plan& plan, const Schedule& schedule, const KernelOrder& order,
                          std::span<const Node> nodes);

} // namespace lutra::folding
