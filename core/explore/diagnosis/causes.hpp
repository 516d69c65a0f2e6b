#pragma once

#include "core/explore/diagnosis/findings.hpp"

namespace lutra {

/// The findings about one layer's types and tables. They share the layer's harm by the errors that they cause in it.
std::vector<Finding> causesIn(const Model& model, const Trace& trace, int layer);

Finding::Severity severityOf(double harm);

} // namespace lutra
