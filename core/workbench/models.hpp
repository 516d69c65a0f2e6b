#pragma once

#include "core/project/store/records.hpp"
#include "core/workbench/workbench.hpp"

/// A project's several models. These verbs read the project, and need a bench that has one.
namespace lutra {

/// The bench with another of its project's models, for a look at that model's results. It has the same data, and the
/// default design. Throws an Error if the data does not fit.
Workbench benchOf(const Workbench& bench, ModelNumber model, const Job& job = {});

/// The design of a result, for the bench's model. If the result is of another, the settings follow layers by name, and
/// `notices` gets what did not follow.
Design designFor(const Workbench& bench, const Result& result, Notices& notices);

/// The data does not fit the model that is to replace the project's, or cannot be read.
class DataMisfit : public Error {
public:
    using Error::Error;
};

/// One design with the earlier model and with the new one.
struct Rescored {
    std::string name;
    Outcome before;
    Outcome after;
};

/// What replacing a model came to.
struct Replacement {
    /// With the new model. Its state is not yet saved.
    Workbench bench;
    StoredModel from;
    StoredModel to;
    /// These three are empty without data.
    MetricValues floatBefore;
    MetricValues floatAfter;
    /// The current design, and then the pinned ones.
    std::vector<Rescored> designs;
    /// The settings of those designs that found no layer, as "fc3:reuse".
    std::set<std::string> unplaced;
    Notices notices;
};

struct ReplaceOptions {
    /// In place of the bench's.
    std::optional<DataSource> data;
    bool withoutData = false;
};

/// Puts a model into the bench's project beside the earlier ones, and scores the pinned designs with it. A model that
/// the project already holds comes back with the design that it last had. Throws DataMisfit, and changes nothing then.
Replacement replaceModel(const Workbench& bench, const ModelSource& source, const ReplaceOptions& options = {},
                         const Job& job = {});

} // namespace lutra
