#include "app/cli/handover.hpp"

#include "core/base/files.hpp"
#include "core/workbench/types.hpp"

namespace lutra::cli {

Workbench benchNamed(const Arguments& arguments, Workbench::Use use) {
    const Handover* handover = arguments.handover();
    Workbench bench = handover != nullptr && handover->source
                          ? *handover->source
                          : Workbench::open(arguments.text("SOURCE"), arguments.text("--weights"));
    bench.setUse(use);
    if (handover != nullptr && handover->projectModel.value_or(bench.state().model) != bench.state().model) {
        fail("{}: another program has replaced the project's model since it was loaded; load it again",
             arguments.text("SOURCE"));
    }
    if (handover != nullptr && handover->design) {
        bench.setDesign(*handover->design);
    }
    return bench;
}

LoadedConfig configNamed(const std::string& text, const Arguments& arguments, const Model& model) {
    const Handover* handover = arguments.handover();
    return handover != nullptr && handover->configs.contains(text)
               ? readConfigText(handover->configs.at(text), text, model)
               : readConfig(text, model);
}

ArraySource arraySourceNamed(const std::string& text, const Arguments& arguments) {
    const Handover* handover = arguments.handover();
    return handover != nullptr && handover->arrays.contains(text)
               ? ArraySource{.path = text, .held = handover->arrays.at(text)}
               : parseArraySource(text);
}

ModelSource modelSourceNamed(const std::string& text, const Arguments& arguments) {
    const Handover* handover = arguments.handover();
    return handover != nullptr && handover->models.contains(text) ? handover->models.at(text)
                                                                  : readModelSource(text, arguments.text("--weights"));
}

void allowOwnMetrics(Workbench& bench, const Arguments& arguments) {
    if (const Handover* handover = arguments.handover();
        handover != nullptr && !handover->metrics.empty() && bench.data()) {
        DataSet data = *bench.data();
        data.ownMetrics = handover->metrics;
        bench.setData(DataSource(*bench.state().data), std::move(data), bench.state().dataHash);
    }
}

Notices settleAsAsked(Workbench& bench, const Arguments& arguments, const Job& job) {
    Handover* handover = arguments.handover();
    if (arguments.has("--settle")) {
        return settleTypesAgain(bench, job);
    }
    if (handover == nullptr || !bench.data() || bench.state().data->inputs.empty()) {
        return settleTypes(bench, job);
    }
    const bool isOutgrown = handover->settledRows > 0 && bench.data()->samples() > handover->settledRows;
    if (isOutgrown) {
        Design open = bench.design();
        open.unsettle();
        bench.setDesign(std::move(open));
    }
    const Notices line = settleTypes(bench, job);
    if (isOutgrown || !line.empty()) {
        handover->settledDesign = bench.design();
        handover->settledRows = bench.data()->samples();
    }
    return line;
}

void handBack(const Design& design, const Arguments& arguments) {
    if (Handover* handover = arguments.handover()) {
        handover->madeDesign = design;
    }
}

bool deliver(const Design& design, const Arguments& arguments) {
    handBack(design, arguments);
    const std::string path = arguments.text("--output");
    if (!path.empty()) {
        writeFileAtomically(path, toConfigText(design, syntaxOf(path)));
    }
    return !path.empty() || arguments.handover() != nullptr;
}

} // namespace lutra::cli
