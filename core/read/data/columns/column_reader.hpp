#pragma once

#include "core/base/job.hpp"
#include "core/read/containers/json.hpp"

#include <filesystem>
#include <map>
#include <memory>

namespace lutra {

enum class ColumnFormat { Root, Parquet };

/// Has uproot and pyarrow read files, in child processes that run resources/python/read_columns.py. Each starts with
/// the first request for its format, and serves all files until this object ends. For one thread at a time.
class ColumnReader {
public:
    /// Gets an answer, and the .npy file that goes with it if there is one. It tells whether more are to come.
    using Listener = std::function<bool(const Json& answer, std::string npy)>;

    ColumnReader();
    ~ColumnReader();
    ColumnReader(const ColumnReader&) = delete;
    ColumnReader& operator=(const ColumnReader&) = delete;

    /// Throws an Error with the cause; the caller adds the file's name. If no Python has the libraries, it says how
    /// to install them.
    void ask(ColumnFormat format, const std::filesystem::path& file, const Json& request, const Job& job,
             const Listener& listener);
    /// For a request with one answer.
    Json ask(ColumnFormat format, const std::filesystem::path& file, const Json& request, const Job& job);

private:
    class Python;

    std::map<ColumnFormat, std::unique_ptr<Python>> children_;
};

} // namespace lutra
