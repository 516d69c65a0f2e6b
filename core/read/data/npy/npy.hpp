#pragma once

#include "core/read/data/file_bytes.hpp"
#include "core/read/data/sheet.hpp"

namespace lutra {

struct NpyHeader;

/// Reads a .npy file, viewing its bytes in place where their layout allows. The fields of a record array are columns.
/// Errors give the cause; the caller adds the file's name.
Sheet readNpy(const FileBytes& bytes);
/// The same for the two parts of such a file.
Sheet readNpyValues(const NpyHeader& header, const FileBytes& values);

/// The bytes of a .npy file, with the array's own element type.
std::string toNpy(const Array& array);
/// What comes before the values in such a file. The values are not read.
std::string npyHeader(const Array& array);

} // namespace lutra
