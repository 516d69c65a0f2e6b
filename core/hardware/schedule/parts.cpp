#include "core/hardware/schedule/parts.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/resources.hpp"
#include "core/base/text.hpp"

#include <algorithm>
#include <cstdlib>

namespace lutra {
namespace {

constexpr std::string_view columns = "part,board,family,lut,ff,dsp,bram18,uram,source";
constexpr std::string_view digits = "0123456789";
constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
constexpr std::int64_t mostCapacity = 1'000'000'000;

std::vector<std::string> csvFields(std::string_view line) {
    std::vector<std::string> fields(1);
    bool quoted = false;
    for (std::size_t i = 0; i < line.size(); ++i) {
        if (quoted && line.substr(i, 2) == "\"\"") {
            fields.back() += line[++i];
        } else if (line[i] == '"') {
            quoted = !quoted;
        } else if (line[i] == ',' && !quoted) {
            fields.emplace_back();
        } else {
            fields.back() += line[i];
        }
    }
    return fields;
}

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

Part parsePart(std::string_view line) {
    const std::vector<std::string> fields = csvFields(line);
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
    const std::string_view name = trimmed(fields[0]);
    Part part{.name = std::string(name),
              .board = fields[1],
              .family = parseFamily(trimmed(fields[2]), name),
              .lut = count(3),
              .ff = count(4),
              .dsp = count(5),
              .bram18 = count(6),
              .uram = count(7),
              .source = fields.size() > 8 ? fields[8] : ""};
    check(part);
    return part;
}

bool holdsPart(std::string_view line) {
    return !line.empty() && !line.starts_with('#') && !lowered(line).starts_with("part,");
}

std::vector<Part> parseParts(std::string_view text, std::string_view fileName) {
    std::vector<Part> parts;
    int number = 0;
    for (const std::string_view line : split(text, '\n')) {
        ++number;
        try {
            if (holdsPart(trimmed(line))) {
                parts.push_back(parsePart(trimmed(line)));
            }
        } catch (const Error& error) {
            fail("{}, line {}: {}", fileName, number, error.what());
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
    const std::string before = userPartsText();
    std::string text;
    for (const std::string_view line : split(trimmed(before), '\n')) {
        if (!holdsPart(trimmed(line)) || lowered(trimmed(csvFields(line).front())) != lowered(part.name)) {
            text.append(line) += '\n';
        }
    }
    text += fmt::format("{},{},{},{},{},{},{},{},{}\n", part.name, csvField(part.board), nameOf(part.family), part.lut,
                        part.ff, part.dsp, part.bram18, part.uram, csvField(part.source));
    std::error_code ignored;
    std::filesystem::create_directories(userPartsFile().parent_path(), ignored);
    writeFileAtomically(userPartsFile(), text);
}

} // namespace lutra
