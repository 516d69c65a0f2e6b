#pragma once

#include "core/read/containers/hdf5.hpp"

/// All uses of the HDF5 library, which a damaged file can crash or send into an endless loop. They are the methods of
/// Hdf5File, and run only in the side process that it keeps for its file.
namespace lutra::hdf5 {

/// The CPU time that a look at one object may take.
inline constexpr double stepSeconds = 2;

/// Opens `image` if it is not empty, and else the file.
bool open(const std::string& path, const std::string_view& image);
bool hasGroup(const std::string& path);
bool hasDataSet(const std::string& path);
std::vector<std::string> members(const std::string& group);
std::vector<Hdf5DataSet> dataSets(const std::string& group);
Hdf5DataSet describe(const std::string& path);
std::vector<double> readNumbers(const std::string& path, const Hdf5Selection& selection);
std::optional<Hdf5Extent> plainReals(const std::string& path);
std::vector<std::string> readStrings(const std::string& path);
std::optional<std::vector<std::string>> textAttribute(const std::string& path, const std::string& name);

} // namespace lutra::hdf5
