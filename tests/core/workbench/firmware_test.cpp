#include "core/workbench/firmware.hpp"

#include "core/base/files.hpp"
#include "core/workbench/types.hpp"
#include "tests/support/digits_project.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class Exporting : public ::testing::Test, public DigitsProject {
protected:
    Workbench withData(const DataSource& data, const Design& design = {}) const {
        Workbench bench = Workbench::open(example("model.keras"));
        bench.setDesign(design);
        bench.loadData(data);
        settleTypes(bench);
        return bench;
    }
    Design designIn(const char* file) const { return readConfig(hls / file, *model).design; }
    std::string readme() const { return readFile(hls / "README.md"); }

    /// The digits, with pixels far beyond the default type.
    DataSource brightDigits() const {
        std::string text;
        const std::vector<double> pixels = evaluator->data()->inputs[0].slice(0, 50).toVector();
        for (std::size_t index = 0; index < pixels.size(); ++index) {
            text += fmt::format("{}{}", 200 * pixels[index], index % 64 == 63 ? '\n' : ',');
        }
        return {.inputs = {{scratch.write("bright.csv", text)}}};
    }
    static std::vector<double> outputsOf(const Workbench& bench, const Design& design) {
        return bench.evaluator()->fixedOutputs(design).front().toVector();
    }

    const std::filesystem::path hls = folder / "hls";
};

TEST_F(Exporting, GivesTheScoreAndNamesTheLayersThatWrap) {
    Design design;
    design.set(Scope::layer("fc1"), knobs::result, FixedType{8, 1});
    const Workbench bench = withData(*state.data, design);
    const Exported exported = exportProject(bench, {.folder = hls});
    const double accuracy = bench.score().fixedScores.at("accuracy").value;
    ASSERT_LT(accuracy, 0.7);
    EXPECT_THAT(readme(), HasSubstr(fmt::format("| Accuracy | 0.9650 | {:.4f} |", accuracy)));
    EXPECT_THAT(exported.score, HasSubstr("AUC on 600 labelled samples"));
    const auto namesFc1 =
        Contains(Field(&ExportWarning::message, ::testing::AllOf(HasSubstr("fc1"), HasSubstr("wrap"))));
    EXPECT_THAT(exported.warnings, namesFc1);
    EXPECT_THAT(exportWarnings(bench), namesFc1);
    EXPECT_THAT(readme(), Not(HasSubstr("No type wraps")));
}

TEST_F(Exporting, WithoutLabelsTheScoreIsTheErrorAndWithoutDataThereIsNone) {
    const Exported exported = exportProject(withData({.inputs = state.data->inputs}), {.folder = hls});
    EXPECT_THAT(readme(), HasSubstr("| Relative error | 0.000 | 0.0"));
    EXPECT_THAT(readme(), HasSubstr("No type wraps"));
    EXPECT_THAT(exported.warnings, IsEmpty());
    EXPECT_THAT(exported.hls4ml, IsEmpty());

    EXPECT_EQ(exportProject(Workbench::open(example("model.keras")), {.folder = hls}).score, "");
    EXPECT_THAT(readme(), HasSubstr("it has no score"));
}

TEST_F(Exporting, BothConfigsCarryTheTypesThatWereScored) {
    Design design;
    design.set(Scope::model(), knobs::softmaxForm, "stable");
    const Workbench bench = withData(brightDigits(), design);
    const std::vector<double> scored = outputsOf(bench, bench.design());
    ASSERT_NE(scored, outputsOf(bench, design));
    exportProject(bench, {.folder = hls});
    for (const char* file : {designFilePath, hls4mlConfigPath}) {
        EXPECT_EQ(outputsOf(bench, designIn(file)), scored) << file;
        EXPECT_EQ(withData(*state.data, designIn(file)).design().numericHash(), designIn(file).numericHash()) << file;
    }
}

TEST_F(Exporting, AnHls4mlConfigStillWrapsWhateverTheData) {
    for (const char* text : {"Model: {ReuseFactor: 1}", "Model: {Precision: 'ap_fixed<16,6>'}"}) {
        const Workbench bench = withData(brightDigits(), parseConfig(text, *model).design);
        const std::shared_ptr<const Plan> plan = bench.evaluator()->plan(bench.design());
        for (const char* layer : {"pixels", "fc1", "digit"}) {
            EXPECT_EQ(toString(plan->findSetting(model->find(layer), knobs::result)->value), "ap_fixed<16,6>") << layer;
        }
        EXPECT_THAT(exportWarnings(bench), Contains(Field(&ExportWarning::message, HasSubstr("pixels"))));
    }
}

TEST_F(Exporting, SaysWhatASettingThatHls4mlLacksCostsOnTheData) {
    Design design;
    design.set(Scope::model(), knobs::softmaxForm, "precise");
    const Workbench bench = withData(*state.data, design);
    const Exported exported = exportProject(bench, {.folder = hls});
    const double auc = bench.evaluator()->scoreOnly(designIn(hls4mlConfigPath)).fixedScores.at("auc").value;
    EXPECT_THAT(exported.hls4ml,
                ElementsAre(HasSubstr("digit: hls4ml has no precise softmax"),
                            HasSubstr(fmt::format("of the 600 labelled samples. AUC: {:.4f} in hls4ml", auc))));
    EXPECT_THAT(readme(), HasSubstr(exported.hls4ml.back()));
}

TEST_F(Exporting, IsSilentOnASettingThatHls4mlLacksIfTheDataNeverShowsIt) {
    Design design;
    design.set(Scope::layer("pixels"), knobs::port, FixedType{16, 6});
    design.set(Scope::layer("pixels"), knobs::result, FixedType{6, 2});
    EXPECT_THAT(toHls4mlConfig(*model, design).warnings, Contains(HasSubstr("no cast behind a port")));
    EXPECT_THAT(exportProject(withData(*state.data, design), {.folder = hls}).hls4ml, IsEmpty());
}

} // namespace
} // namespace lutra::testing
