#pragma once

#include "core/explore/compress/compression.hpp"
#include "core/explore/compress/remains.hpp"
#include "core/workbench/destination.hpp"

namespace lutra {

/// What a compression starts from in every front end: the bench's design and budget, and no limit yet.
CompressionGoal usualCompressionGoal(const Workbench& bench);

/// The designs that meet the goal are stored as they are found, and the best is pinned; if there is none, the
/// destination is not touched. Throws an Error for random samples, which teach nothing about real ones.
CompressionReport compressModel(const Workbench& bench, CompressionGoal goal, Destination& destination,
                                const Job& job = {}, const CompressionWatcher& watcher = {},
                                const ResultListener& listener = {});

} // namespace lutra
