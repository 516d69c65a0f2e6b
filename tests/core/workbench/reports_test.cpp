#include "core/workbench/reports.hpp"

#include "core/base/files.hpp"
#include "core/project/exported_project.hpp"
#include "core/project/store/database.hpp"
#include "core/workbench/firmware.hpp"
#include "tests/support/digits_project.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/stand_in_vitis.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Reports : public ::testing::Test, public DigitsProject {
protected:
    Reports() { create(); }

    Workbench opened() const { return Workbench::open(path); }
    Workbench narrowed(int width) const {
        Workbench bench = opened();
        Design design = bench.design();
        design.set(Scope::model(), knobs::precision, FixedType{width, 3});
        bench.setDesign(design);
        return bench;
    }
    static std::int64_t lutsOf(const Workbench& bench) { return bench.estimate().estimate->hls.total.lut; }

    /// smallReport, with more under UserAssignments and at the end.
    fs::path report(const fs::path& file, const std::string& assignments = "", const std::string& more = "") const {
        std::string text = smallReport;
        text.insert(text.find("<Part>"), assignments);
        text.insert(text.find("</profile>"), more);
        fs::create_directories(file.parent_path());
        writeFileAtomically(file, text);
        return file;
    }
    static std::string topNamed(const char* name) { return fmt::format("<TopModelName>{}</TopModelName>", name); }
    static std::string moduleNamed(const char* name) {
        return fmt::format(
            "<RTLDesignHierarchy><TopModule><InstancesList><Instance><InstName>i</InstName><ModuleName>{0}"
            "</ModuleName></Instance></InstancesList></TopModule></RTLDesignHierarchy><ModuleInformation>"
            "<Module><Name>{0}</Name><AreaEstimates><Resources><LUT>77</LUT></Resources></AreaEstimates>"
            "</Module></ModuleInformation>",
            name);
    }

    const fs::path hls = folder / "hls";
    const fs::path inExport = hls / reportFolderPath / "csynth.xml";
};

TEST_F(Reports, AnExportsDesignKeepsTheTypesThatWereBuilt) {
    const Workbench bench = opened();
    exportProject(bench, {.folder = scratch / "hls"});
    EXPECT_TRUE(readConfig(scratch / "hls" / designFilePath, *model).design.isSettled());
    EXPECT_EQ(readExportedDesign(scratch / "hls", *model, bench.design()), bench.design());

    writeFileAtomically(scratch / "hls" / designFilePath, R"({"Lutra": 1})");
    const Design ofFirstRelease = readExportedDesign(scratch / "hls", *model, bench.design());
    EXPECT_EQ(ofFirstRelease.resolve(knobs::result).value, Setting(parseSetting(knobs::result, "ap_fixed<16,6>")));
}

TEST_F(Reports, OneInsideAnExportBelongsToThatExportsDesign) {
    exportProject(narrowed(5), {.folder = hls});
    const ImportedReport imported = importReport(opened(), report(inExport));
    EXPECT_EQ(imported.report.design.numericHash(), narrowed(5).design().numericHash());
    EXPECT_THAT(imported.notices, ElementsAre(HasSubstr("lutra_design.json")));
    EXPECT_EQ(imported.report.total.label, "hls/csynth.xml");
    EXPECT_EQ(lutsOf(narrowed(5)), 950);
    EXPECT_GT(lutsOf(opened()), 10 * 950);

    fs::remove(hls / ".lutra-export");
    EXPECT_EQ(importReport(narrowed(7), inExport, {.isOfDesign = true}).report.design, imported.report.design);
    EXPECT_EQ(listReports(opened()).size(), 1U);
}

TEST_F(Reports, OneThatWasThereBeforeTheExportIsNotOfItsDesign) {
    exportProject(narrowed(5), {.folder = hls});
    report(inExport);
    exportProject(narrowed(5), {.folder = hls, .samples = 3});
    EXPECT_NO_THROW(importReport(Workbench::open(example("model.keras")), inExport));

    exportProject(narrowed(7), {.folder = hls});
    exportProject(narrowed(7), {.folder = hls, .samples = 3});
    EXPECT_THROW(importReport(opened(), inExport), DoubtfulReport);
    EXPECT_THAT(listReports(opened()), IsEmpty());
    EXPECT_EQ(importReport(narrowed(5), inExport, {.isOfDesign = true}).report.design, narrowed(5).design());

    report(inExport, topNamed("digits_dense_top"));
    EXPECT_EQ(importReport(opened(), inExport).report.design.numericHash(), narrowed(7).design().numericHash());
}

TEST_F(Reports, OneOfAnotherModelIsRefused) {
    const auto refusal = [&](const fs::path& file) { return errorOf([&] { importReport(opened(), file); }); };
    for (const char* top : {"other_top", "big_digits_dense_top", "layer_fc1"}) {
        EXPECT_THAT(refusal(report(folder / "a.xml", topNamed(top))), HasSubstr(top));
    }
    EXPECT_THAT(refusal(report(folder / "b.xml", topNamed("digits_dense_top"), moduleNamed("layer_conv9"))),
                HasSubstr("has no layer_conv9"));
    exportProject(Workbench::open(sourceFolder() / "resources/examples/digits-conv/model.keras"), {.folder = hls});
    EXPECT_THAT(refusal(report(inExport)), HasSubstr("another model"));
    EXPECT_THAT(listReports(opened()), IsEmpty());

    importReport(opened(), report(folder / "c.xml", topNamed("myproject")), {.top = "myproject"});
    EXPECT_EQ(lutsOf(opened()), 950);
}

TEST_F(Reports, OneForAnotherPartOrClockIsOfTheDesignWithThose) {
    Workbench bench = opened();
    Design design = bench.design();
    design.set(Scope::model(), knobs::part, std::string("pynq-z2"));
    design.set(Scope::model(), knobs::clock, 10);
    bench.setDesign(design);
    const ImportedReport imported = importReport(bench, report(folder / "a.xml"));
    EXPECT_THAT(imported.notices, ElementsAre(HasSubstr("xc7z020"), HasSubstr("10 ns")));
    EXPECT_EQ(targetOf(imported.report.design).part.name, "xcvu13p-flga2577-2-e");
    EXPECT_EQ(targetOf(imported.report.design).clockNs, 5);
}

TEST_F(Reports, AFailedCosimulationCorrectsNothingEvenIfItWasStored) {
    EXPECT_THROW(importReport(opened(), scratch.write("cosim.rpt", cosimulationReport("Fail"))), FailedCosimulation);
    EXPECT_THAT(listReports(opened()), IsEmpty());

    opened().project()->addReport("old", cosimulationReport("Fail"), state.design, *opened().estimate().estimate);
    EXPECT_THAT(opened().comparisons(), IsEmpty());
    EXPECT_FALSE(listReports(opened()).at(0).corrects);

    importReport(opened(), scratch.write("cosim.rpt", cosimulationReport("Pass")));
    EXPECT_EQ(opened().estimate().estimate->synthesis.total.latency, 33);
}

TEST_F(Reports, ADesignKeepsItsReportedFiguresWhenTheEstimatorChanges) {
    Estimate older = *opened().estimate().estimate;
    older.hls.total.lut *= 2;
    opened().project()->addReport("old", smallReport, state.design, older);
    Database(path, Database::Mode::Open).run("UPDATE reports SET engine = 1", {});
    EXPECT_EQ(lutsOf(opened()), 950);
}

TEST_F(Reports, RemovingOneRestoresTheEstimate) {
    const std::int64_t before = lutsOf(opened());
    const RowId id = importReport(opened(), report(folder / "a.xml")).report.id;
    EXPECT_THAT(errorOf([&] { removeReports(opened(), {id, id + 1}); }), HasSubstr("no report 2"));
    EXPECT_EQ(lutsOf(opened()), 950);
    removeReports(opened(), {id});
    EXPECT_EQ(lutsOf(opened()), before);
}

TEST_F(Reports, SynthesisStoresItsFiguresByLayer) {
    const fs::path summary = report(folder / "csynth.xml", topNamed("digits_dense_top"), moduleNamed("layer_fc1"));
    const fs::path tool = standInProgram(
        scratch, "vitis-run", successfulSynthesis + fmt::format("cp '{}' {}\n", summary.string(), reportFolderPath));
    synthesiseDesign(narrowed(5), {.folder = hls}, tool);
    const ListedReport stored = listReports(opened()).at(0);
    EXPECT_EQ(stored.design, narrowed(5).design());
    ASSERT_EQ(stored.layers.size(), 1U);
    EXPECT_EQ(stored.layers[0].name, "fc1");
    EXPECT_EQ(stored.layers[0].reported.lut, 77);
}

} // namespace
} // namespace lutra::testing
