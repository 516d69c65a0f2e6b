#include "core/explore/trigger/trigger_report.hpp"
#include "tests/support/networks.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

TEST(TriggerReportOfTwoHeads, KeepsFloatsThresholdUnlessItsOwnSoftmaxIsDropped) {
    constexpr int samples = 200;
    Chain weights({4});
    ModelBuilder builder("heads", Framework::Keras3);
    const Operand x = builder.add({.name = "x", .kind = "InputLayer", .operation = layers::Input{{4}}});
    std::vector<Operand> heads;
    for (const char* name : {"scored", "other"}) {
        heads.push_back(builder.add({.name = name,
                                     .kind = "Dense",
                                     .operation = layers::Dense{weights.normalWeights({4, 2}, 1)},
                                     .operands = {x},
                                     .activation = Activation::of(Function::Softmax)}));
    }
    const auto model = std::make_shared<const Model>(std::move(builder).finish(heads));
    std::vector<std::int32_t> classes(samples);
    std::fill_n(classes.begin(), samples / 2, 1);
    const Evaluator evaluator(model, DataSet{.inputs = normalInputs(*model, samples),
                                             .classAxis = 0,
                                             .labels = Labels::of(Labels::Kind::Classes, samples, classes, {"a", "b"},
                                                                  Labels::Order::Given)});
    const auto hasFloatsThreshold = [&](const char* withoutSoftmax) {
        Design design;
        design.set(Scope::layer(withoutSoftmax), "activation.softmax_form", "skip");
        const TriggerReport report = reportTrigger(evaluator, design);
        return report.signalReports.at(0).cuts.back().kind == TriggerCut::Kind::AtFloatThreshold;
    };
    EXPECT_TRUE(hasFloatsThreshold("other"));
    EXPECT_FALSE(hasFloatsThreshold("scored"));
}

} // namespace
} // namespace lutra::testing
