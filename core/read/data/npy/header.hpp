#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lutra {

inline constexpr std::string_view npyMagic = "\x93NUMPY";
inline constexpr std::size_t maxNpyHeaderBytes = std::size_t{1} << 18;

/// One value of a plain array, or one field of a record array.
struct NpyField {
    std::string name;
    /// NumPy's letter: f, i, u, b, c, S or U.
    char kind = 'f';
    bool bigEndian = false;
    std::size_t bytes = 0;
    std::size_t offset = 0;

    bool isText() const { return kind == 'S' || kind == 'U'; }
};

struct NpyHeader {
    std::vector<NpyField> fields;
    bool isRecord = false;
    std::size_t itemBytes = 0;
    bool fortranOrder = false;
    std::vector<std::int64_t> shape;
    /// Where the values start.
    std::size_t dataOffset = 0;
};

/// Reads the start of a .npy file. Errors give the cause; the caller adds the file's name.
NpyHeader parseNpyHeader(std::string_view bytes);

} // namespace lutra
