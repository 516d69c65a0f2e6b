#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lutra {

/// Stands for any run of blanks and tabs as the delimiter.
inline constexpr char blankDelimiter = ' ';

/// One row of delimited text.
struct Record {
    /// From 1.
    std::size_t line = 0;
    /// Without surrounding blanks and quotes, and without the empty cells at the end. Inner quotes stay doubled.
    std::vector<std::string_view> cells;
    /// The line starts with #, which is not part of the first cell, or it is the one that names the delimiter.
    bool isComment = false;

    std::size_t leadingEmptyCells() const;
};

/// A cell's text with doubled quotes made single.
std::string wordOf(std::string_view cell);

/// Whether the text starts with Excel's "sep=" and a delimiter.
bool namesDelimiter(std::string_view text);

/// Splits text into records, skipping those whose cells are all empty. Lines end in LF, CRLF or CR.
class RecordReader {
public:
    /// Up to `margin` empty cells at the start of each record are left out.
    RecordReader(std::string_view text, char delimiter, std::size_t margin = 0)
        : text_(text), delimiter_(delimiter), margin_(margin) {}

    /// False at the end of the text.
    bool next(Record& record);
    double shareRead() const { return static_cast<double>(at_) / static_cast<double>(text_.size()); }

private:
    void readLine(Record& record);
    std::string_view readCell();
    bool readQuoted(std::string_view& cell);
    void skipBlanks();
    bool endsLine(std::size_t at) const { return at >= text_.size() || text_[at] == '\n' || text_[at] == '\r'; }
    bool endsCell(std::size_t at) const;

    std::string_view text_;
    char delimiter_;
    std::size_t margin_;
    std::size_t at_ = 0;
    std::size_t line_ = 1;
};

} // namespace lutra
