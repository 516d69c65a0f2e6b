#pragma once

#include "core/read/data/array.hpp"

#include <filesystem>

namespace lutra {

/// The numbers of a data file in any format that Lutra reads, with samples on axis 0. For `selector` see ArraySource.
Array readArray(const std::filesystem::path& path, const std::string& selector = {});

/// Writes NumPy's .npy, with samples on axis 0.
void writeNpy(const std::filesystem::path& path, const Array& array);

/// Writes text that reads back exactly, a sample a line, if the name ends in .csv, .tsv, .dat or .txt, and else .npy.
void writeArray(const std::filesystem::path& path, const Array& array);

struct NamedArray {
    std::string name;
    Array array;
};

/// Writes NumPy's .npz. Names may hold slashes.
void writeNpz(const std::filesystem::path& path, const std::vector<NamedArray>& arrays);

} // namespace lutra
