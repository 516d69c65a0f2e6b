#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lutra {

/// The multiplier block of 7 series, of UltraScale and UltraScale+, and of Versal.
enum class DspFamily { Dsp48E1, Dsp48E2, Dsp58 };

/// The widths of a block's two signed operands.
struct DspPorts {
    int wide = 0;
    int narrow = 0;
};

DspPorts portsOf(DspFamily family);
/// "DSP48E1", "DSP48E2" or "DSP58".
std::string_view nameOf(DspFamily family);
/// The family that a part's name implies.
DspFamily dspFamilyOf(std::string_view partName);

struct Part {
    /// As the vendor's tools spell it: "xcvu13p-flga2577-2-e".
    std::string name;
    std::string board;
    DspFamily family = DspFamily::Dsp48E2;
    /// What the chip holds; all are 0 for a part that is in no table.
    std::int64_t lut = 0;
    std::int64_t ff = 0;
    std::int64_t dsp = 0;
    std::int64_t bram18 = 0;
    std::int64_t uram = 0;
    /// Where the figures come from.
    std::string source;

    bool hasCapacity() const { return lut > 0; }
    bool operator==(const Part&) const = default;
};

/// lutra/parts.csv under XDG_CONFIG_HOME, or else under ~/.config.
std::filesystem::path userPartsFile();

/// The built-in parts, then the user's, which replace those of the same name.
/// Throws an Error that names the line if the user's file is malformed.
std::vector<Part> allParts();

/// The part of this name or on the board of this name, or else one with the same chip in another package or speed
/// grade, renamed.
std::optional<Part> findPart(std::string_view name);

/// Adds a part to the user's file, or replaces it there. Throws an Error if its name or figures make no sense.
void saveUserPart(const Part& part);

} // namespace lutra
