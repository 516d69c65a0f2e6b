// Searches that go by the figures of the Verilog back end.
#include "core/explore/search/search.hpp"
#include "tests/support/networks.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

class VerilogSearch : public ::testing::Test {
protected:
    Pick bestWithin(const std::string& budget) const {
        SearchGoal goal{.limits = {{"relative_error", 0.05}}, .effort = 60};
        goal.budget = parseBudget(budget);
        goal.base.set(Scope::model(), knobs::backend, "verilog");
        goal.base.set(Scope::model(), knobs::ioType, "stream");
        goal.base.set(Scope::model(), knobs::part, std::string("xc7z020clg400-1"));
        return search(evaluator, goal).best.value();
    }

    const std::shared_ptr<const Model> model = std::make_shared<const Model>(Chain({6, 6, 2})
                                                                                 .convolution("conv", 3)
                                                                                 .pool("pool", layers::Pool::Kind::Max)
                                                                                 .flatten("flat")
                                                                                 .dense("out", 3)
                                                                                 .finish());
    const Evaluator evaluator{model, DataSet{.inputs = normalInputs(*model, 128)}};
};

TEST_F(VerilogSearch, KeepsTheIntervalAndSpendsALongerOneOnSize) {
    const Pick quick = bestWithin("ii=40");
    const Pick slow = bestWithin("ii=1000");
    EXPECT_LE(quick.outcome.figures.ii, 40);
    EXPECT_LE(slow.outcome.figures.ii, 1000);
    EXPECT_LT(slow.outcome.area, quick.outcome.area);
}

TEST_F(VerilogSearch, WritesTheReuseFactorsThatAreBuilt) {
    const Pick pick = bestWithin("ii=250,dsp=0");
    EXPECT_EQ(pick.outcome.figures.dsp, 0);
    EXPECT_THAT(evaluator.outlined(pick.design).schedule->notices, ::testing::IsEmpty());
}

} // namespace
} // namespace lutra::testing
