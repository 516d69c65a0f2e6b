#pragma once

#include <QList>
#include <QStringView>

namespace lutra {

/// A stretch of a line that is shown in a colour of its own.
struct CppToken {
    enum class Kind { Comment, Directive, Keyword, Type, Number, Text };
    Kind kind = Kind::Comment;
    int start = 0;
    int length = 0;

    bool operator==(const CppToken&) const = default;
};

/// Generated code has no comment or text that spans lines, so a line can be read without those before it.
QList<CppToken> cppTokensOf(QStringView line);

} // namespace lutra
