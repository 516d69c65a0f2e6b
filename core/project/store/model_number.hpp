#pragma once

namespace lutra {

/// Names one of a project's models. They count in the order in which they were put in.
using ModelNumber = int;
inline constexpr ModelNumber firstModel = 1;

} // namespace lutra
