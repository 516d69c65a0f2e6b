#include "app/window/shell.hpp"

namespace lutra {

void installControllers([[maybe_unused]] Shell& shell) {}

} // namespace lutra
