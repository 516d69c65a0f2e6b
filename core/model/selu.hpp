#pragma once

namespace lutra {

/// The constants of the self-normalising activation (Klambauer et al., 2017).
inline constexpr double seluAlpha = 1.6732632423543772848;
inline constexpr double seluGain = 1.0507009873554804934;

} // namespace lutra
