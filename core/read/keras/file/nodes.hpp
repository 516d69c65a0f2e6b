#pragma once

#include "core/read/keras/file/saved_layer.hpp"

namespace lutra::keras {

/// Connects the members of a Functional model as its configuration says: their nodes, the model's inputs and
/// outputs, and which members are used. `entries` are the members' entries in the list of layers.
void connectMembers(SavedLayer& model, const std::vector<Value>& entries, Framework framework);

} // namespace lutra::keras
