#pragma once

#include <concepts>

namespace lutra {

/// Lets one case of a visitor name several alternatives: `[](const OneOf<Move, Scan> auto&) { ... }`.
/// Unlike a catch-all, it stops compiling when the variant gains another.
template <typename Kind, typename... Kinds>
concept OneOf = (std::same_as<Kind, Kinds> || ...);

} // namespace lutra
