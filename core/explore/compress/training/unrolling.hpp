#pragma once

#include "core/compile/program/program.hpp"
#include "core/explore/compress/training/graph_builder.hpp"

#include <functional>

namespace lutra::training {

/// One for each element of a tensor.
using ScalarTerms = std::vector<ScalarTerm>;

struct UnrollingHooks {
    std::function<ScalarTerms(ValueId)> constant;
    /// Puts what has been computed on its grids, if the value has any. A trained quantiser is left to this too.
    std::function<void(ValueId, ScalarTerms&)> cast;
};

/// The elements of all inputs after their casts, and of all outputs, in the file's order and layout.
struct UnrolledPorts {
    ScalarTerms inputs;
    ScalarTerms outputs;
};

/// Builds the Program on the elements of all its inputs.
UnrolledPorts unroll(const Program& program, const ScalarTerms& inputs, const UnrollingHooks& hooks,
                     ScalarBuilder& builder);

} // namespace lutra::training
