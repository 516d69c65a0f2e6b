#pragma once

#include "core/read/keras/file/saved_layer.hpp"

namespace lutra::keras {

/// Throws one Error that lists every layer, option, activation and quantiser of the model that Lutra cannot honour.
/// An option that is set and that Lutra does not know is refused, since it may change the numbers.
Notices checkSupport(const SavedLayer& model, Framework framework);

} // namespace lutra::keras
