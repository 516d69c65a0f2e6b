#include "widgets/code/cpp_tokens.hpp"

#include <algorithm>
#include <optional>

namespace lutra {
namespace {

using Kind = CppToken::Kind;

bool isOneOf(QStringView word, std::initializer_list<const char*> words) {
    return std::ranges::any_of(words, [&](const char* other) { return word == QLatin1String(other); });
}

std::optional<Kind> kindOf(QStringView word) {
    if (word.front().isDigit()) {
        return Kind::Number;
    }
    if (isOneOf(word,
                {"class", "const", "constexpr", "else", "enum", "false", "for", "if", "inline", "namespace", "return",
                 "static", "static_assert", "struct", "template", "true", "typedef", "typename", "using"})) {
        return Kind::Keyword;
    }
    if (isOneOf(word, {"bool", "int", "long", "unsigned", "void"}) || word.endsWith(u"_t") ||
        word.startsWith(u"ap_", Qt::CaseInsensitive)) {
        return Kind::Type;
    }
    return std::nullopt;
}

bool isInWord(QChar c) {
    return c.isLetterOrNumber() || c == '_';
}

} // namespace

QList<CppToken> cppTokensOf(QStringView line) {
    const int size = static_cast<int>(line.size());
    if (line.startsWith('#')) {
        return {{Kind::Directive, 0, size}};
    }
    QList<CppToken> tokens;
    for (int start = 0, end = 1; start < size; start = end++) {
        std::optional<Kind> kind;
        if (line.sliced(start).startsWith(u"//")) {
            kind = Kind::Comment;
            end = size;
        } else if (line[start] == '"') {
            kind = Kind::Text;
            const int closing = static_cast<int>(line.indexOf('"', end));
            end = closing < 0 ? size : closing + 1;
        } else if (isInWord(line[start])) {
            while (end < size && isInWord(line[end])) {
                ++end;
            }
            kind = kindOf(line.sliced(start, end - start));
        }
        if (kind) {
            tokens.append({*kind, start, end - start});
        }
    }
    return tokens;
}

} // namespace lutra
