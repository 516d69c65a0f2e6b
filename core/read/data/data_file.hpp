#pragma once

#include "core/base/job.hpp"
#include "core/read/data/columns/column_table.hpp"
#include "core/read/data/file_bytes.hpp"
#include "core/read/data/sheet.hpp"

#include <limits>
#include <optional>

namespace lutra {

/// One of the arrays of an HDF5 or .npz file, or of the trees of a ROOT file.
struct StoredArray {
    std::string name;
    /// With the samples first, and the fields of records last. A tree has only the former.
    std::vector<std::int64_t> shape;
    bool isText = false;
};

/// A data file in any format that Lutra reads, told by its content. Errors name the file.
class DataFile {
public:
    /// What a selector comes to.
    struct Selection {
        /// Nothing if the file holds several arrays and the selector names none.
        std::optional<std::string> array;
        std::string columns;
    };

    /// Files that share a `reader` share its child processes.
    explicit DataFile(std::filesystem::path path, const Job& job = {},
                      std::shared_ptr<ColumnReader> reader = std::make_shared<ColumnReader>());

    /// None for a .npy, Parquet or text file, whose one array has the empty name.
    const std::vector<StoredArray>& arrays() const { return arrays_; }
    Selection select(const std::string& selector) const;
    /// ROOT and Parquet files are read by table(), and all others by read().
    bool hasTables() const { return format_ == Format::Root || format_ == Format::Parquet; }
    ColumnTable table(const std::string& array, const Job& job = {}) const;
    /// The first `maxRows` rows at least.
    Sheet read(const std::string& array, const Job& job = {},
               std::size_t maxRows = std::numeric_limits<std::size_t>::max()) const;
    /// Throws an Error that lists the arrays and says how to name one.
    [[noreturn]] void askForArray(std::string_view reason) const;

private:
    enum class Format { Npy, Npz, Hdf5, Root, Parquet, Text };

    Format detectFormat() const;
    void requireUnchanged() const;
    const char* arrayNoun() const { return format_ == Format::Root ? "tree" : "array"; }

    std::filesystem::path path_;
    std::filesystem::file_time_type written_;
    FileBytes bytes_;
    std::shared_ptr<ColumnReader> reader_;
    Format format_ = Format::Text;
    std::vector<StoredArray> arrays_;
};

/// What a selector names in a file. Throws an Error if that leaves several arrays.
Sheet readSheet(const std::filesystem::path& path, const std::string& selector, const Job& job = {});

} // namespace lutra
