#include "core/workbench/qonnx_export.hpp"

#include "core/base/files.hpp"
#include "core/base/utility.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/explore/compress/output_stage.hpp"
#include "core/hardware/qonnx/qonnx.hpp"

#include <algorithm>

namespace lutra {

Notices exportQonnx(const Workbench& bench, const std::filesystem::path& file, QonnxEnding ending) {
    std::shared_ptr<const Model> model = bench.evaluator()->sharedModel();
    Design design = bench.design();
    std::vector<Activation> endings;
    for (int output = 0; ending == QonnxEnding::Operator && output < sizeOf(model->outputs); ++output) {
        const OutputStage stage(model, output);
        endings.push_back(stage.activation());
        design = stage.withoutStage(design);
        model = stage.upToLogits();
    }
    const Plan plan = compile(*model, design);
    const QonnxFile written = toQonnx(*model, plan, endings);
    writeFileAtomically(file, written.bytes);
    Notices notices = plan.notices;
    std::ranges::copy(written.notices, std::back_inserter(notices));
    if (!std::ranges::all_of(endings, &Activation::isIdentity)) {
        notices.emplace_back("the file gives Lutra's bits up to the logits, and leaves the last activation to the tool "
                             "that reads it");
    }
    return notices;
}

} // namespace lutra
