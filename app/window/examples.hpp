#pragma once

#include "core/read/data/data_source.hpp"

#include <QString>

namespace lutra {

/// A model and its labelled test data, compiled into the window.
struct Example {
    /// Its folder in resources/examples.
    QString name;
    QString title;
    QString description;
};

const std::vector<Example>& examples();

struct ExampleFiles {
    std::filesystem::path model;
    DataSource data;
};

/// Writes an example to the user's state folder, where a cluster's tasks can read it too. Throws an Error for a name
/// that is none.
ExampleFiles unpackExample(const QString& name);

} // namespace lutra
