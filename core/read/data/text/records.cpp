#include "core/read/data/text/records.hpp"

#include "core/base/text.hpp"

#include <algorithm>
#include <array>

namespace lutra {
namespace {

/// Also drops no-break and zero-width spaces, the byte-order marks that joining files leaves, and DOS's end mark.
std::string_view withoutPadding(std::string_view cell) {
    constexpr std::array<std::string_view, 5> invisibles{"\u00a0", "\u202f", "\u200b", "\ufeff", "\x1a"};
    const auto isPlain = [](char byte) { return byte > ' ' && byte <= '~'; };
    for (std::size_t before = 0; cell.size() != before && !cell.empty();) {
        if (isPlain(cell.front()) && isPlain(cell.back())) {
            break;
        }
        before = cell.size();
        cell = trimmed(cell);
        for (const std::string_view invisible : invisibles) {
            cell.remove_prefix(cell.starts_with(invisible) ? invisible.size() : 0);
            cell.remove_suffix(cell.ends_with(invisible) ? invisible.size() : 0);
        }
    }
    return cell;
}

} // namespace

std::string wordOf(std::string_view cell) {
    std::string word;
    for (std::size_t at = 0; at < cell.size(); at += cell.substr(at).starts_with("\"\"") ? 2 : 1) {
        word += cell[at];
    }
    return word;
}

bool namesDelimiter(std::string_view text) {
    return text.size() > 4 && lowered(text.substr(0, 4)) == "sep=";
}

std::size_t Record::leadingEmptyCells() const {
    return std::ranges::find_if_not(cells, &std::string_view::empty) - cells.begin();
}

bool RecordReader::next(Record& record) {
    record.cells.clear();
    while (record.cells.empty() && at_ < text_.size()) {
        readLine(record);
        while (!record.cells.empty() && record.cells.back().empty()) {
            record.cells.pop_back();
        }
    }
    record.cells.erase(record.cells.begin(), record.cells.begin() + std::min(margin_, record.leadingEmptyCells()));
    return !record.cells.empty();
}

void RecordReader::readLine(Record& record) {
    record.line = line_;
    skipBlanks();
    // A spreadsheet's error values, such as #N/A and #DIV/0!, are cells.
    const std::string_view rest = text_.substr(at_);
    const std::string_view word =
        rest.substr(0, std::min(rest.substr(0, 10).find_first_of(",;| \t\r\n"), std::size_t{10}));
    record.isComment = word.starts_with('#') && word != "#N/A" && !word.ends_with('!') && !word.ends_with('?');
    at_ += record.isComment ? 1 : 0;
    record.isComment = record.isComment || (at_ == 0 && namesDelimiter(text_));
    while (true) {
        record.cells.push_back(withoutPadding(readCell()));
        if (endsLine(at_)) {
            break;
        }
        ++at_;
    }
    at_ = std::min(at_ + (text_.substr(at_).starts_with("\r\n") ? 2 : 1), text_.size());
    ++line_;
}

std::string_view RecordReader::readCell() {
    skipBlanks();
    std::string_view cell;
    if (!endsLine(at_) && text_[at_] == '"' && readQuoted(cell)) {
        return cell;
    }
    const std::size_t start = at_;
    while (!endsCell(at_)) {
        ++at_;
    }
    return text_.substr(start, at_ - start);
}

/// A quote that is not closed at the end of a cell is ordinary text, so that a stray one swallows no rows.
bool RecordReader::readQuoted(std::string_view& cell) {
    std::size_t close = text_.find('"', at_ + 1);
    while (close != std::string_view::npos && text_.substr(close).starts_with("\"\"")) {
        close = text_.find('"', close + 2);
    }
    if (close == std::string_view::npos) {
        return false;
    }
    std::size_t end = close + 1;
    while (!endsCell(end) && text_[end] == ' ') {
        ++end;
    }
    if (!endsCell(end)) {
        return false;
    }
    cell = text_.substr(at_ + 1, close - at_ - 1);
    line_ += std::count(cell.begin(), cell.end(), '\n');
    at_ = end;
    return true;
}

void RecordReader::skipBlanks() {
    while (at_ < text_.size() && (text_[at_] == ' ' || (text_[at_] == '\t' && delimiter_ != '\t'))) {
        ++at_;
    }
}

bool RecordReader::endsCell(std::size_t at) const {
    return endsLine(at) || text_[at] == delimiter_ || (delimiter_ == blankDelimiter && text_[at] == '\t');
}

} // namespace lutra
