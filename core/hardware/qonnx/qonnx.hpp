#pragma once

#include "core/compile/program/plan.hpp"
#include "core/model/model.hpp"

namespace lutra {

struct QonnxFile {
    std::string bytes;
    /// Where a run of the file may not give the Plan's bits.
    Notices notices;
};

/// The Plan's arithmetic as a QONNX graph for one sample, with ports laid out as in the model file. `endings` has
/// nothing, or one activation for each output, which is applied in float: a softmax, a sigmoid or none.
/// Throws an Error that names the layer if QONNX cannot express one of its types.
QonnxFile toQonnx(const Model& model, const Plan& plan, const std::vector<Activation>& endings = {});

} // namespace lutra
