#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lutra {

class SideProcess;

/// The most elements that all reads of one open file return together.
inline constexpr std::int64_t maxHdf5Elements = std::int64_t{1} << 28;
inline constexpr int maxHdf5Depth = 64;
inline constexpr int maxHdf5Objects = 200000;

/// Whether the bytes carry HDF5's signature, at the start or after a user block.
bool looksLikeHdf5(std::string_view bytes);

struct Hdf5DataSet {
    /// Booleans and enumerations count as Integer.
    enum class Kind { Real, Integer, Text, Compound, Other };

    /// From the root, without a leading slash.
    std::string path;
    Kind kind = Kind::Other;
    /// Empty for a scalar.
    std::vector<std::int64_t> shape;
    /// Those of a Compound's fields that are single numbers.
    std::vector<std::string> fields;
};

/// The part of a data set to read.
struct Hdf5Selection {
    /// The first so many positions of axis 0; all if not given.
    std::optional<std::int64_t> rows;
    /// The field of a Compound.
    std::string field;
};

/// Where a data set's elements lie in the file.
struct Hdf5Extent {
    std::size_t offset = 0;
    std::size_t elementBytes = 0;
};

/// A read-only HDF5 file that any thread may use. It never reads another file: external links, virtual data sets and
/// external storage are refused. Paths run from the root, which is "". Errors give the cause; the caller adds the
/// file's name. The library runs in a process of its own, so a file that crashes or stalls it gives an Error too.
class Hdf5File {
public:
    static Hdf5File open(const std::filesystem::path& path);
    /// Copies the bytes.
    static Hdf5File fromBytes(std::string_view bytes);

    bool hasGroup(const std::string& path) const;
    bool hasDataSet(const std::string& path) const;
    /// The names in a group, in alphabetical order.
    std::vector<std::string> members(const std::string& group) const;
    /// Every data set under a group, at any depth. Soft links are left out.
    std::vector<Hdf5DataSet> dataSets(const std::string& group = "") const;
    Hdf5DataSet describe(const std::string& path) const;

    /// In row-major order.
    std::vector<double> readNumbers(const std::string& path, const Hdf5Selection& selection = {}) const;
    /// Nothing unless the elements are this machine's floats or doubles, in one uncompressed piece.
    std::optional<Hdf5Extent> plainReals(const std::string& path) const;
    std::vector<std::string> readStrings(const std::string& path) const;
    /// The strings of an attribute, be it one or a list, or nothing if the object has no such attribute.
    std::optional<std::vector<std::string>> textAttribute(const std::string& path, const std::string& name) const;

private:
    Hdf5File(const std::string& path, std::string_view image);

    std::shared_ptr<SideProcess> process_;
};

} // namespace lutra
