#pragma once

#include "core/base/number/fixed_type.hpp"

#include <functional>

class QWidget;

namespace lutra {

/// Makes a widget for the inspector to show under the type that is being edited, such as a histogram.
/// It is given the layer, the knob's id, and a function with which to edit the type; it keeps itself up to date.
using TypeDecorator =
    std::function<QWidget*(int layer, const std::string& knob, std::function<void(const FixedType&)> edit)>;

} // namespace lutra
