#include "core/workbench/workbench.hpp"

#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

namespace lutra {
namespace {

std::filesystem::path digitsFile(const char* name) {
    return testing::sourceFolder() / "resources/examples/digits-dense" / name;
}

TEST(Workbench, EstimatesWithoutDataAndSaysWhatNeedsIt) {
    const Workbench bench = Workbench::open(digitsFile("model.keras"));
    EXPECT_GT(bench.estimate().estimate->hls.total.lut, 0);
    EXPECT_THAT(testing::errorOf([&] { bench.score(); }), ::testing::HasSubstr("needs data"));
}

TEST(Workbench, ACopyKeepsItsOwnDesignAndData) {
    Workbench bench = Workbench::open(digitsFile("model.keras"));
    const Workbench before = bench;
    bench.loadData({.inputs = {{digitsFile("x.npy")}}, .labels = ArraySource{digitsFile("y.npy")}});
    Design narrow;
    narrow.set(Scope::model(), knobs::precision, FixedType{.width = 4, .integer = 2});
    Workbench edited = bench;
    edited.setDesign(narrow);

    EXPECT_FALSE(before.data());
    EXPECT_GT(bench.score().fixedScores.at("accuracy").value, edited.score().fixedScores.at("accuracy").value + 0.1);
}

} // namespace
} // namespace lutra
