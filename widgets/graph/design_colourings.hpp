#pragma once

#include "widgets/graph/overlay.hpp"

namespace lutra {

struct Evaluation;

struct NamedColouring {
    QString name;
    Colouring colouring;
};

/// Bits, latency, II and each resource. The names are the same whether or not the evaluation has results.
std::vector<NamedColouring> designColourings(const Evaluation& evaluation);

} // namespace lutra
