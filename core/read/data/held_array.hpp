#pragma once

#include "core/read/data/data_source.hpp"
#include "core/read/data/file_bytes.hpp"
#include "core/read/data/sheet.hpp"

namespace lutra {

/// An array of the program that calls Lutra: what a .npy file would hold, with the values left where they are.
struct HeldArray {
    std::string npyHeader;
    FileBytes values;
};

/// Reads `source.held`, viewing it in place where its layout allows.
Sheet readHeld(const ArraySource& source);

/// Writes `source.held` into `folder` under a name that goes by its content, and returns the source of that file.
ArraySource writeHeld(const ArraySource& source, const std::filesystem::path& folder);

} // namespace lutra
