#pragma once

#include "core/read/data/held_array.hpp"
#include "core/run/metrics/own_metric.hpp"

#include <pybind11/numpy.h>

/// Arrays and functions on their way between Python and the core. Both sides keep what they view alive.
namespace lutra::python {

/// `values` is contiguous, and is what `npyHeader` describes.
std::shared_ptr<const HeldArray> heldArrayOf(std::string npyHeader, const pybind11::array& values);

/// A view, with the samples on axis 0.
pybind11::array toNumpy(const Array& array);

/// Calls `function` with the keywords output, float_output, inputs, labels, targets and weights, as read-only arrays.
OwnMetric::Function metricFunctionOf(const pybind11::function& function);

} // namespace lutra::python
