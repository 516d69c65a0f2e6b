#include "core/hardware/verilog/module_text.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/export/names.hpp"
#include "core/hardware/netlist/row_runs.hpp"
#include "core/hardware/verilog/bus_text.hpp"

#include <algorithm>

namespace lutra::verilog {
namespace {

constexpr int widestLiteralPiece = 128;

std::string takeConstant(std::span<const NetBit>& bits) {
    UnsignedWide value = 0;
    const int count = std::min(constantRunOf(bits), widestLiteralPiece);
    for (int place = 0; place < count; ++place) {
        value |= static_cast<UnsignedWide>(bits[place].inverted) << place;
    }
    bits = bits.subspan(count);
    return literalOf(value, count);
}

} // namespace

std::string sized(int width, std::string_view name) {
    return width == 1 ? std::string(name) : fmt::format("[{}:0] {}", width - 1, name);
}

std::string literalOf(UnsignedWide value, int width) {
    return fmt::format("{}'{}{:x}", width, width == 1 ? 'b' : 'h', value);
}

ProjectFile moduleFile(const Model& model, const std::string& name, std::string_view about,
                       const std::vector<std::string>& ports, const SourceText& body, std::string_view parameters) {
    return {fmt::format("{}/{}.v", rtlFolderPath, name),
            fmt::format("{}\nmodule {} {}(\n    {}\n);\n{}endmodule\n", bannerOf(model.name, about), name, parameters,
                        join(ports, ",\n    "), body.text())};
}

std::string WordScope::Word::slice(int low, int count) const {
    if (count == sizeOf(isRead)) {
        return name;
    }
    return count == 1 ? fmt::format("{}[{}]", name, low) : fmt::format("{}[{}:{}]", name, low + count - 1, low);
}

void WordScope::add(int cell, std::string name) {
    words_[cell] = {std::move(name), std::vector<bool>(netlist_.cells[cell].width)};
}

const std::string& WordScope::whole(int cell) {
    Word& word = words_.at(cell);
    word.isRead.assign(word.isRead.size(), true);
    return word.name;
}

std::string WordScope::takePiece(std::span<const NetBit>& bits) {
    const NetBit first = bits.front();
    if (first.isConstant()) {
        return takeConstant(bits);
    }
    const int rising = runOf(bits, 1);
    const int repeated = runOf(bits, 0);
    bits = bits.subspan(std::max(rising, repeated));
    Word& word = words_.at(first.cell);
    std::fill_n(word.isRead.begin() + first.index, rising, true);
    const std::string slice = (first.inverted ? "~" : "") + word.slice(first.index, rising);
    return repeated > 1 ? fmt::format("{{{}{{{}}}}}", repeated, slice) : slice;
}

std::string WordScope::row(std::span<const NetBit> bits) {
    std::vector<std::string> pieces;
    while (!bits.empty()) {
        pieces.push_back(takePiece(bits));
    }
    std::ranges::reverse(pieces);
    return pieces.size() == 1 ? pieces.front() : '{' + join(pieces, ", ") + '}';
}

void WordScope::writeUnused(SourceText& code, std::vector<std::string> signals) const {
    for (const auto& [cell, word] : words_) {
        const auto begin = word.isRead.begin();
        const auto end = word.isRead.end();
        for (auto low = std::find(begin, end, false); low != end;) {
            const auto high = std::find(low, end, true);
            signals.push_back(word.slice(static_cast<int>(low - begin), static_cast<int>(high - low)));
            low = std::find(high, end, false);
        }
    }
    writeUnusedSignals(code, signals);
}

} // namespace lutra::verilog
