#pragma once

#include <QList>
#include <QStringView>

namespace lutra {

/// A stretch of a line that is shown in a colour of its own.
struct CodeToken {
    enum class Kind { Comment, Directive, Keyword, Type, Number, Text };
    Kind kind = Kind::Comment;
    int start = 0;
    int length = 0;

    bool operator==(const CodeToken&) const = default;
};

enum class CodeLanguage { Cpp, Verilog };

/// Generated code has no comment or text that spans lines, so a line can be read without those before it.
QList<CodeToken> codeTokensOf(QStringView line, CodeLanguage language);

} // namespace lutra
