#include "core/base/number/fixed_type.hpp"

#include "core/base/error.hpp"
#include "core/base/number/cast.hpp"
#include "core/base/text.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

std::string withoutPrefix(std::string_view word) {
    const std::string lower = lowered(trimmed(word));
    return lower.starts_with("ap_") ? lower.substr(3) : lower;
}

template <typename Mode, std::size_t Count>
std::optional<Mode> findMode(std::string_view word, const std::array<Mode, Count>& modes) {
    for (const Mode mode : modes) {
        if (lowered(nameOf(mode)) == withoutPrefix(word)) {
            return mode;
        }
    }
    return std::nullopt;
}

template <typename Mode, std::size_t Count>
Mode parseMode(std::string_view word, const std::array<Mode, Count>& modes, std::string_view what) {
    if (const auto mode = findMode(word, modes)) {
        return *mode;
    }
    std::vector<std::string> names;
    for (const Mode mode : modes) {
        names.push_back(fmt::format("AP_{}", nameOf(mode)));
    }
    fail("'{}' is not one of the {} modes {}", trimmed(word), what, join(names, ", "));
}

int parseBits(std::string_view word, int least, int most, std::string_view what) {
    const auto bits = parseReal(word);
    if (!bits || !(*bits >= least && *bits <= most) || *bits != static_cast<int>(*bits)) {
        fail("{} must be a whole number from {} to {}, not '{}'", what, least, most, trimmed(word));
    }
    return static_cast<int>(*bits);
}

void parseModes(const std::vector<std::string_view>& fields, FixedType& type) {
    if (const auto misplaced = findMode(fields[2], allOverflows)) {
        type.overflow = *misplaced;
        type.rounding = fields.size() > 3 ? findMode(fields[3], allRoundings).value_or(Rounding::Trn) : Rounding::Trn;
        fail("the rounding mode comes before the overflow mode; write {}", toString(type));
    }
    type.rounding = parseMode(fields[2], allRoundings, "rounding");
    if (fields.size() > 3) {
        type.overflow = parseMode(fields[3], allOverflows, "overflow");
    }
    if (fields.size() > 4 && parseInteger(fields[4]) != 0) {
        fail("saturation bits are not supported; the fifth parameter must be 0");
    }
}

FixedType parseParts(std::string_view text) {
    const std::size_t open = text.find('<');
    if (open == std::string_view::npos || !text.ends_with('>')) {
        fail("write it like ap_fixed<16,6> or ap_ufixed<8,2,AP_RND,AP_SAT>");
    }
    const std::string family = withoutPrefix(text.substr(0, open));
    const bool whole = family == "int" || family == "uint";
    if (!whole && !family.empty() && family != "u" && family != "fixed" && family != "ufixed") {
        fail("the families are ap_fixed, ap_ufixed, ap_int and ap_uint");
    }
    const auto fields = split(text.substr(open + 1, text.size() - open - 2), ',');
    if (whole && fields.size() != 1) {
        fail("an integer type takes only its width");
    }
    if (!whole && (fields.size() < 2 || fields.size() > 5)) {
        fail("it takes the width, the integer bits, and optionally a rounding and an overflow mode");
    }
    FixedType type{.width = parseBits(fields[0], 1, maxWidth, "the width"), .isSigned = !family.starts_with('u')};
    type.integer = whole ? type.width : parseBits(fields[1], -maxIntegerBits, maxIntegerBits, "the integer bits");
    type.rounding = whole ? Rounding::TrnZero : Rounding::Trn;
    if (fields.size() > 2) {
        parseModes(fields, type);
    }
    return type;
}

} // namespace

FixedType narrowestType(const CodeRange& codes, int fraction) {
    const bool isSigned = codes.low < 0;
    const int width = isSigned ? codes.signedWidth() : std::max(1, bitLength(codes.high));
    return {.width = width, .integer = width - fraction, .isSigned = isSigned};
}

FixedType holdingBoth(const FixedType& a, const FixedType& b) {
    const bool isSigned = a.isSigned || b.isSigned;
    const auto integerOf = [&](const FixedType& type) { return type.integer + (isSigned && !type.isSigned ? 1 : 0); };
    const int integer = std::max(integerOf(a), integerOf(b));
    return {integer + std::max(a.fraction(), b.fraction()), integer, isSigned};
}

FixedType typeCovering(double low, double high, int width, bool isSigned) {
    // Smaller magnitudes are noise, and following them would widen every exact sum that they enter.
    constexpr int leastIntegerBits = -24;
    int exponent = 0;
    std::frexp(std::max(std::abs(low), std::abs(high)), &exponent);
    FixedType type{width, std::clamp(exponent - 1, leastIntegerBits, maxIntegerBits), isSigned, Rounding::Rnd,
                   Overflow::Sat};
    const auto holds = [&](double value) {
        const Wide code = roundReal(value, type.fraction(), type.rounding);
        return code <= type.maxCode() && (!isSigned || code >= type.minCode());
    };
    if (low == 0 && high == 0) {
        type.integer = 1;
    }
    while (type.integer < maxIntegerBits && !(holds(low) && holds(high))) {
        ++type.integer;
    }
    return type;
}

std::string_view nameOf(Rounding rounding) {
    constexpr std::array names{"TRN", "TRN_ZERO", "RND", "RND_MIN_INF", "RND_ZERO", "RND_INF", "RND_CONV"};
    return names.at(static_cast<std::size_t>(rounding));
}

std::string_view nameOf(Overflow overflow) {
    constexpr std::array names{"WRAP", "SAT", "SAT_ZERO", "SAT_SYM"};
    return names.at(static_cast<std::size_t>(overflow));
}

std::string toString(const FixedType& type) {
    std::string text = fmt::format("ap_{}fixed<{},{}", type.isSigned ? "" : "u", type.width, type.integer);
    if (type.rounding != Rounding::Trn || type.overflow != Overflow::Wrap) {
        text += fmt::format(",AP_{},AP_{}", nameOf(type.rounding), nameOf(type.overflow));
    }
    return text + '>';
}

std::string toShortString(const FixedType& type) {
    return fmt::format("{}<{},{}>", type.isSigned ? "" : "u", type.width, type.integer);
}

FixedType parseFixedType(std::string_view text) {
    try {
        return parseParts(trimmed(text));
    } catch (const Error& error) {
        fail("'{}' is not a fixed-point type: {}", text, error.what());
    }
}

} // namespace lutra
