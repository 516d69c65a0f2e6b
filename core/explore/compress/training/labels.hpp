#pragma once

#include "core/explore/compress/training/objective.hpp"

namespace lutra::training {

/// Fine-tunes the whole network on most of the labelled rows. It is returned only if it then does clearly better on
/// the others, so that a few labels, which it would learn by heart, do no harm.
std::optional<ScalarNetwork> improvedByLabels(const ScalarNetwork& network, const RowTable& inputs,
                                              const RowTable& targets, double stintWork, int seed, const Job& job);

/// The most stints that it takes.
inline constexpr int labelStints = 40;

RowTable outputsOf(const ScalarNetwork& network, const RowTable& inputs, int targetColumns);

} // namespace lutra::training
