#pragma once

#include "core/compile/program/program.hpp"

namespace lutra {

/// One element of a value.
struct ElementPlace {
    ValueId value = noValue;
    int element = 0;
};

/// Which elements each output element of a node is computed from. The node is no Scan.
class ElementReads {
public:
    /// With `onePixel`, a Contract reads pixel 0 under every cell of its window, which stands for any pixel.
    ElementReads(const Program& program, const Node& node, bool onePixel = false);

    /// An Elementwise's operands in order; the two factors of each product, without the bias; a Reduce's cells; the
    /// index into a table or into rows; what is copied. Padding is left out. The answer lasts until the next call.
    std::span<const ElementPlace> of(int element);

private:
    void list(const primitives::Contract& node, int element);
    void list(const primitives::MatMul& node, int element);
    void list(const primitives::Reduce& node, int element);
    void list(const primitives::Concat& node, int element);
    void list(const primitives::Elementwise& node, int element);

    const Program& program_;
    const Node& node_;
    /// The node's broadcastSources, windowSources or moveSources.
    std::vector<std::vector<int>> sources_;
    std::vector<ElementPlace> reads_;
};

} // namespace lutra
