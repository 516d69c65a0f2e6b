#include "widgets/code/code_tokens.hpp"

#include <algorithm>
#include <optional>

namespace lutra {
namespace {

using Kind = CodeToken::Kind;

bool isOneOf(QStringView word, std::initializer_list<const char*> words) {
    return std::ranges::any_of(words, [&](const char* other) { return word == QLatin1String(other); });
}

std::optional<Kind> kindInCpp(QStringView word) {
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

std::optional<Kind> kindInVerilog(QStringView word) {
    if (isOneOf(word,
                {"always", "assign", "begin", "case", "default", "else", "end", "endcase", "endfunction", "endmodule",
                 "function", "if", "initial", "input", "localparam", "module", "output", "posedge"})) {
        return Kind::Keyword;
    }
    return isOneOf(word, {"reg", "signed", "wire"}) ? std::optional(Kind::Type) : std::nullopt;
}

std::optional<Kind> kindOf(QStringView word, CodeLanguage language) {
    if (word.front().isDigit()) {
        return Kind::Number;
    }
    return language == CodeLanguage::Verilog ? kindInVerilog(word) : kindInCpp(word);
}

/// An apostrophe follows the width of a number in Verilog.
bool isInWord(QChar c) {
    return c.isLetterOrNumber() || c == '_' || c == '\'';
}

} // namespace

QList<CodeToken> codeTokensOf(QStringView line, CodeLanguage language) {
    const int size = static_cast<int>(line.size());
    if (line.startsWith('#')) {
        return {{Kind::Directive, 0, size}};
    }
    QList<CodeToken> tokens;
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
            kind = kindOf(line.sliced(start, end - start), language);
        }
        if (kind) {
            tokens.append({*kind, start, end - start});
        }
    }
    return tokens;
}

} // namespace lutra
