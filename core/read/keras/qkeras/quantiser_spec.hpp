#pragma once

#include "core/read/keras/file/value.hpp"

#include <map>

namespace lutra::keras {

/// QKeras adds this to divisors and to the arguments of logarithms.
inline constexpr float qkerasEpsilon = 1e-7F;

/// A QKeras quantiser's name and the arguments that are not None.
struct QuantiserSpec {
    std::string name;
    std::map<std::string, Tensor> numbers;
    std::map<std::string, std::string> words;

    std::optional<double> number(const std::string& key) const;
    bool flag(const std::string& key, bool fallback = false) const { return number(key).value_or(fallback) != 0; }
    /// Throws an Error unless it is a whole number from `least` to `most`.
    int integer(const std::string& key, int fallback, int least, int most) const;
    int bits() const { return integer("bits", 8, 1, 64); }
    int integerBits() const { return integer("integer", 0, -64, 64); }
    /// Whether alpha is "auto" or "auto_po2", so that the scale is fitted to the values.
    bool fitsScale() const { return words.contains("alpha"); }
    bool isBinary() const { return name.ends_with("binary"); }
    bool isTernary() const { return name.ends_with("ternary"); }
    bool hasAlpha() const {
        return isBinary() || isTernary() || name == "quantized_bits" || name == "quantized_linear";
    }
};

/// Whether the text or serialised object names a quantiser that Lutra knows.
bool namesQuantiser(const Value& value);
/// Reads a quantiser from text or from a serialised object. Throws an Error for one that Lutra cannot honour.
QuantiserSpec readQuantiser(const Value& value);
/// Reads a call such as "quantized_bits(6, 0, alpha=1)". Nothing is evaluated.
QuantiserSpec parseQuantiser(std::string_view text);
/// Whether the text has a call inside a call, in which case QKeras drops all arguments.
bool hasNestedCall(std::string_view text);

} // namespace lutra::keras
