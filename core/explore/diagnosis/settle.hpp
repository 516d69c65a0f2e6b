#pragma once

#include "core/base/job.hpp"
#include "core/model/design/design.hpp"

namespace lutra {

class Evaluator;

/// A design with no settings, in which the defaults that do not serve the evaluator's data have been moved. It depends
/// on the model and the data alone, so it serves under any settings. Where the defaults serve, it is empty.
Design movedDefaults(const Evaluator& evaluator, const Job& job = {});

} // namespace lutra
