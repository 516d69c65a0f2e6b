#pragma once

#include "core/project/config/vocabulary.hpp"

/// Tells what a person typed into one of Lutra's config files from what Lutra wrote there.
namespace lutra::config {

/// A short word for each setting that can be locked, which changes with its value.
std::string fingerprintsOf(const Design& design);
/// Locks the settings of `design`, just read from `sections`, that Lutra did not write.
void lockHandEdits(const Sections& sections, const Model& model, Design& design);

} // namespace lutra::config
