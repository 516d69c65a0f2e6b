#pragma once

#include "core/compile/lower/layer_context.hpp"

/// Functions whose results a trained quantiser reads. They need not be precise, but must give the step that it gave
/// in training.
namespace lutra::lowering {

/// Whether exactStepTable serves: for a tanh or a sigmoid, and a grid that is plain and not too fine.
bool hasExactSteps(TableFunction function, const GridQuantiser& grid);

/// A table's entry, plus a ramp within its cell. The ramp rises by less than a step, so the entry can make the result
/// pass from one step to the next just where the function does.
/// The table has `leastSize` entries, or more if the grid needs them.
ValueId exactStepTable(const LayerContext& context, TableFunction function, ValueId input, const GridQuantiser& grid,
                       int leastSize, const Typing& result);

/// A hard swish that is as precise as float32, and exact where its result is a tie.
ValueId preciseHardSwish(const LayerContext& context, ValueId input, const Typing& result);

} // namespace lutra::lowering
