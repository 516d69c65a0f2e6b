#pragma once

#include "core/project/store/database.hpp"

#include <memory>

namespace lutra {

/// A project that is made under a hidden name, and appears under its own only when it is whole.
class PendingFile {
public:
    /// Also clears away the hidden files that a crash left in the same folder more than a day ago.
    explicit PendingFile(const std::filesystem::path& target);
    ~PendingFile();
    PendingFile(const PendingFile&) = delete;
    PendingFile& operator=(const PendingFile&) = delete;

    Database& database() { return *database_; }

    /// Throws an Error if the target exists.
    void publishAsNew();
    void publishReplacing();

private:
    bool copyIntoProject();
    void rename();

    std::filesystem::path target_;
    std::filesystem::path path_;
    std::unique_ptr<Database> database_;
};

} // namespace lutra
