#pragma once

#include "core/workbench/workbench.hpp"

/// The verbs that keep a design's types and its data together.
namespace lutra {

/// Settles the types that the user did not choose on all rows of the data, unless the design is settled already or
/// there is no data. Random samples settle them only until real ones come. Returns one line if any type has moved.
Notices settleTypes(Workbench& bench, const Job& job = {});
/// The same for a design that may be settled, and always with a line. Throws an Error without data.
Notices settleTypesAgain(Workbench& bench, const Job& job = {});

/// A sentence that names the layers in which a type wraps on the data, and one for the types that the user did not
/// choose and that saturate on it. Empty without data.
Notices wrapNotices(const Workbench& bench, const Job& job = {});

} // namespace lutra
