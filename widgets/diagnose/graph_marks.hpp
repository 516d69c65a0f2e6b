#pragma once

#include "widgets/graph/overlay.hpp"

namespace lutra {

struct Diagnosis;
struct Model;
struct Sensitivity;

/// Without a diagnosis, both only say what is missing.
Colouring errorColouring(const Diagnosis* diagnosis);
Colouring overflowColouring(const Diagnosis* diagnosis);
Colouring sensitivityColouring(const Model& model, const Sensitivity& sensitivity);

/// One for each layer that has a finding above a note.
std::vector<Badge> badgesOf(const Diagnosis& diagnosis);

} // namespace lutra
