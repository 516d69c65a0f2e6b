#include "core/explore/evaluation/evaluator.hpp"
#include "core/read/data/data_source.hpp"
#include "tests/support/plain_models.hpp"

#include <gtest/gtest.h>

namespace lutra::testing {
namespace {

TEST(AnomalyScore, ASignalThatWrapsAwayAtThePortIsNotFound) {
    const auto model = std::make_shared<const Model>(modelOfShapes({4}, {4}));
    // Wrapped into -2 to 2, the signal is all zeros, which the model reproduces.
    const Array inputs({4}, {1, 0, 0, 0, 0, 1, 0, 0, 8, 0, 0, 0, 0, 0, 4, 0});
    const Evaluator evaluator(model, makeDataSet(*model, {inputs}, Array({}, {0, 0, 1, 1})));
    Design design;
    design.set(Scope::layer("in"), knobs::result, FixedType{8, 2});
    const Evaluation evaluation = evaluator.scoreOnly(design);
    EXPECT_EQ(evaluation.floatScores.at("anomaly_auc_mse").value, 1);
    EXPECT_EQ(evaluation.fixedScores.at("anomaly_auc_mse").value, 0);
}

} // namespace
} // namespace lutra::testing
