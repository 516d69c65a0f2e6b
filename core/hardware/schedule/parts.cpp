#include "core/hardware/schedule/parts.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/resources.hpp"
#include "core/base/text.hpp"
#include "core/read/data/text/encoding.hpp"
#include "core/read/data/text/table.hpp"

#include <algorithm>
#include <cstdlib>
#include <ranges>

namespace lutra {
namespace {

constexpr std::string_view columns = "part,board,family,lut,ff,dsp,bram18,uram,source";
constexpr std::string_view digits = "0123456789";
constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
constexpr std::int64_t mostCapacity = 1'000'000'000;

std::string csvField(std::string_view text) {
    std::string field = "\"";
    for (const char c : text) {
        field.append(c == '"' ? 2 : 1, c == '\n' || c == '\r' ? ' ' : c);
    }
    return field + '"';
}

void check(const Part& part) {
    const std::string allowed = fmt::format("{}{}-_.", letters, digits);
    if (part.name.empty() || lowered(part.name).find_first_not_of(allowed) != std::string::npos) {
        fail("'{}' is not a part name; spell it as the vendor does, such as xcvu9p-flga2104-2-e", part.name);
    }
    if (std::min({part.lut, part.ff, part.dsp, part.bram18}) < 1 || part.uram < 0 ||
        std::max({part.lut, part.ff, part.dsp, part.bram18, part.uram}) > mostCapacity) {
        fail("{} needs LUT, FF, DSP and BRAM18 counts from 1 to {}", part.name, mostCapacity);
    }
}

DspFamily parseFamily(std::string_view text, std::string_view partName) {
    if (text.empty()) {
        return dspFamilyOf(partName);
    }
    for (const DspFamily family : {DspFamily::Dsp48E1, DspFamily::Dsp48E2, DspFamily::Dsp58}) {
        if (lowered(nameOf(family)) == lowered(text)) {
            return family;
        }
    }
    fail("the family '{}' is none of DSP48E1, DSP48E2 and DSP58", text);
}

Part parsePart(const std::vector<std::string>& fields) {
    if (fields.size() != 8 && fields.size() != 9) {
        fail("it has {} fields, where the columns are {}", fields.size(), columns);
    }
    const auto count = [&](int column) -> std::int64_t {
        const auto value = parseInteger(fields[column]);
        if (!value) {
            fail("{} is '{}', not a whole number", split(columns, ',')[column], fields[column]);
        }
        return *value;
    };
    Part part{.name = fields[0],
              .board = fields[1],
              .family = parseFamily(fields[2], fields[0]),
              .lut = count(3),
              .ff = count(4),
              .dsp = count(5),
              .bram18 = count(6),
              .uram = count(7),
              .source = fields.size() > 8 ? fields[8] : ""};
    check(part);
    return part;
}

std::vector<TextRow> partRowsIn(std::string_view text, std::string_view fileName) {
    try {
        std::vector<TextRow> rows = readRows(text);
        std::erase_if(rows, [](const TextRow& row) { return lowered(row.cells.front()) == "part"; });
        return rows;
    } catch (const Error& error) {
        fail("{}: {}", fileName, error.what());
    }
}

std::vector<Part> parseParts(std::string_view text, std::string_view fileName) {
    std::vector<Part> parts;
    for (const TextRow& row : partRowsIn(text, fileName)) {
        try {
            parts.push_back(parsePart(row.cells));
        } catch (const Error& error) {
            fail("{}, line {}: {}", fileName, row.line, error.what());
        }
    }
    return parts;
}

std::string userPartsText() {
    std::error_code ignored;
    const std::filesystem::path file = userPartsFile();
    return std::filesystem::exists(file, ignored) ? readFile(file) : fmt::format("{}\n", columns);
}

/// "7z020" for xc7z020clg400-1, xc7z020-clg400-1 and Vivado's 7z020clg400-1.
std::string chipOf(std::string_view partName) {
    std::string chip = lowered(partName.substr(0, partName.find('-')));
    if (chip.starts_with('x')) {
        chip.erase(0, 2);
    }
    // A package is three letters in 7 series and four since, and then its pin count.
    const std::size_t packageLetters = chip.starts_with('7') ? 3 : 4;
    const std::size_t pins = chip.find_last_not_of(digits) + 1;
    if (pins < chip.size() && pins > packageLetters && chip.find_first_not_of(letters, pins - packageLetters) == pins) {
        chip.erase(pins - packageLetters);
    }
    return chip;
}

/// "pynqz2" for PYNQ-Z2, pynq_z2 and Pynq Z2.
std::string boardKey(std::string_view name) {
    std::string key = lowered(name);
    std::erase_if(key, [](char c) { return std::string_view(" -_").find(c) != std::string_view::npos; });
    return key;
}

/// A part may list several boards, with slashes between. The last word of each will do: U250 for Alveo U250.
bool isOnBoard(const Part& part, std::string_view name) {
    const std::string key = boardKey(name);
    return !key.empty() && std::ranges::any_of(split(part.board, '/'), [&](std::string_view listed) {
        const std::string_view board = trimmed(listed);
        return key == boardKey(board) || key == boardKey(board.substr(board.rfind(' ') + 1));
    });
}

} // namespace

DspPorts portsOf(DspFamily family) {
    return {.wide = family == DspFamily::Dsp48E1 ? 25 : 27, .narrow = family == DspFamily::Dsp58 ? 24 : 18};
}

std::string_view nameOf(DspFamily family) {
    if (family == DspFamily::Dsp58) {
        return "DSP58";
    }
    return family == DspFamily::Dsp48E1 ? "DSP48E1" : "DSP48E2";
}

DspFamily dspFamilyOf(std::string_view partName) {
    const std::string chip = chipOf(partName);
    if (chip.starts_with('7')) {
        return DspFamily::Dsp48E1;
    }
    const bool versal = (chip.starts_with('v') && !chip.starts_with("vu")) || chip.starts_with("2v");
    return versal ? DspFamily::Dsp58 : DspFamily::Dsp48E2;
}

std::filesystem::path userPartsFile() {
    const char* config = std::getenv("XDG_CONFIG_HOME");
    const char* home = std::getenv("HOME");
    const std::filesystem::path folder =
        config != nullptr && *config != 0 ? config : std::filesystem::path(home != nullptr ? home : "") / ".config";
    return folder / "lutra" / "parts.csv";
}

std::vector<Part> allParts() {
    static const std::vector<Part> builtIn = parseParts(resource("parts/parts.csv"), "parts.csv");
    std::vector<Part> parts = builtIn;
    for (Part& part : parseParts(userPartsText(), userPartsFile().string())) {
        std::erase_if(parts, [&](const Part& other) { return lowered(other.name) == lowered(part.name); });
        parts.push_back(std::move(part));
    }
    return parts;
}

std::optional<Part> findPart(std::string_view name) {
    const std::string chip = chipOf(name);
    std::optional<Part> found;
    for (Part& part : allParts()) {
        if (lowered(part.name) == lowered(name)) {
            return std::move(part);
        }
        if (isOnBoard(part, name)) {
            found = std::move(part);
        } else if (chipOf(part.name) == chip) {
            found = std::move(part);
            found->name = name;
            found->board.clear();
        }
    }
    return found;
}

void saveUserPart(const Part& part) {
    check(part);
    // The user's other lines, comments included, stay as they are.
    const std::string before = asUtf8(userPartsText());
    std::vector<std::string_view> lines =
        split(std::string_view(before).substr(0, before.find_last_not_of("\r\n") + 1), '\n');
    const std::vector<TextRow> rows = partRowsIn(before, userPartsFile().string());
    for (const TextRow& row : std::views::reverse(rows)) {
        if (lowered(row.cells.front()) == lowered(part.name) && row.line <= lines.size()) {
            lines.erase(lines.begin() + static_cast<std::ptrdiff_t>(row.line) - 1);
        }
    }
    std::string text = join({lines.begin(), lines.end()}, "\n") + '\n';
    text += fmt::format("{},{},{},{},{},{},{},{},{}\n", part.name, csvField(part.board), nameOf(part.family), part.lut,
                        part.ff, part.dsp, part.bram18, part.uram, csvField(part.source));
    std::error_code ignored;
    std::filesystem::create_directories(userPartsFile().parent_path(), ignored);
    writeFileAtomically(userPartsFile(), text);
}

} // namespace lutra
