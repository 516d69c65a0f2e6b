#include "core/read/containers/json.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <limits>

namespace lutra {
namespace {

/// Each costs up to a hundred bytes in memory, and as little as two in the text.
constexpr int maxValues = 4'000'000;

struct PythonNumber {
    std::string_view word;
    double value;
};

constexpr std::array pythonNumbers{PythonNumber{"NaN", std::numeric_limits<double>::quiet_NaN()},
                                   PythonNumber{"Infinity", std::numeric_limits<double>::infinity()},
                                   PythonNumber{"-Infinity", -std::numeric_limits<double>::infinity()}};

std::string_view withoutByteOrderMark(std::string_view text) {
    return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::ptrdiff_t lineAt(std::string_view text, std::size_t offset) {
    return 1 + std::ranges::count(text.substr(0, offset), '\n');
}

/// The length of the string literal that `text` starts with.
std::size_t literalLength(std::string_view text) {
    std::size_t end = 1;
    while (end < text.size() && text[end] != '"') {
        end += text[end] == '\\' ? 2 : 1;
    }
    return std::min(end + 1, text.size());
}

/// Checks the limits, and hides each of Python's numbers from the parser in a string that starts with a NUL.
std::string toStrictJson(std::string_view text) {
    std::string strict;
    strict.reserve(text.size());
    int depth = 0;
    int values = 0;
    for (std::size_t at = 0; at < text.size();) {
        const std::string_view rest = text.substr(at);
        const char first = rest.front();
        const auto number = std::ranges::find_if(
            pythonNumbers, [&](const PythonNumber& n) { return first == n.word.front() && rest.starts_with(n.word); });
        if (number != pythonNumbers.end()) {
            strict += fmt::format("\"\\u0000{}\"", number->word);
            at += number->word.size();
            continue;
        }
        if ((first == '{' || first == '[') && ++depth > maxJsonDepth) {
            fail("the JSON at line {} is nested more than {} deep, which is the limit", lineAt(text, at), maxJsonDepth);
        }
        if ((first == '{' || first == '[' || first == ',') && ++values > maxValues) {
            fail("the JSON has more than {} values, which is the limit", maxValues);
        }
        depth -= first == '}' || first == ']' ? 1 : 0;
        const std::size_t length = first == '"' ? literalLength(rest) : 1;
        strict += rest.substr(0, length);
        at += length;
    }
    return strict;
}

void restorePythonNumbers(Json& value) {
    if (value.is_structured()) {
        for (Json& member : value) {
            restorePythonNumbers(member);
        }
    } else if (const auto* text = value.get_ptr<const std::string*>(); text && text->starts_with('\0')) {
        const auto number = std::ranges::find(pythonNumbers, std::string_view(*text).substr(1), &PythonNumber::word);
        if (number != pythonNumbers.end()) {
            value = number->value;
        }
    }
}

/// The library's message without its preamble and without its echo of the input, which may be long or binary.
std::string_view causeOf(const Json::exception& error) {
    std::string_view message = error.what();
    message = message.substr(0, message.find("; last read"));
    for (const std::string_view preamble : {"] ", " - "}) {
        if (const std::size_t end = message.find(preamble); end != std::string_view::npos) {
            message.remove_prefix(end + preamble.size());
        }
    }
    return message.substr(0, 120);
}

} // namespace

Json parseJson(std::string_view text) {
    if (text.size() > maxJsonBytes) {
        fail("the JSON is larger than {} MiB, which is the limit", maxJsonBytes >> 20);
    }
    const std::string strict = toStrictJson(withoutByteOrderMark(text));
    try {
        Json value = Json::parse(strict);
        restorePythonNumbers(value);
        return value;
    } catch (const Json::parse_error& error) {
        fail("invalid JSON at line {}: {}", lineAt(strict, error.byte > 0 ? error.byte - 1 : 0), causeOf(error));
    } catch (const Json::exception& error) {
        fail("invalid JSON: {}", causeOf(error));
    }
}

bool looksLikeJson(std::string_view text) {
    text = trimmed(withoutByteOrderMark(text));
    return text.starts_with('{') || text.starts_with('[');
}

} // namespace lutra
