// Vitis is not run here. Shell scripts take its place.

#include "core/base/files.hpp"
#include "core/hardware/export/project_folder.hpp"
#include "core/hardware/hls/project.hpp"
#include "core/hardware/hls/vendor_tools.hpp"
#include "core/project/exported_project.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/stand_in_vitis.hpp"

#include <gmock/gmock.h>

#include <fstream>
#include <thread>

namespace lutra::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Sets an environment variable for a scope.
class Variable {
public:
    Variable(const char* name, const std::string& value) : name_(name) {
        if (const char* old = std::getenv(name)) {
            old_ = old;
        }
        setenv(name, value.c_str(), 1);
    }
    ~Variable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }
    Variable(const Variable&) = delete;
    Variable& operator=(const Variable&) = delete;

private:
    const char* name_;
    std::optional<std::string> old_;
};

bool endsSoon(const std::string& process) {
    for (int attempt = 0; attempt < 500; ++attempt) {
        std::string status;
        if (!std::getline(std::ifstream("/proc/" + process + "/stat"), status) ||
            status.find(") Z") != std::string::npos) {
            return true;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return false;
}

class Synthesis : public ::testing::Test {
protected:
    Synthesis() { writeProject(generateProject(smallMlp(), {}), project); }

    fs::path synthesise(std::string_view name, const std::string& script) {
        return synthesiseProject(project, standInProgram(folder, name, script),
                                 [&](std::string_view line) { log.emplace_back(line); });
    }

    const ScratchFolder folder;
    const fs::path project = folder / "project";
    std::vector<std::string> log;
};

TEST_F(Synthesis, SuccessGivesTheReportWhateverTheLogSays) {
    const Report report = readReport(synthesise("vitis-run", successfulSynthesis));
    EXPECT_EQ(report.total.figures.lut, 1234);
    EXPECT_THAT(log, ElementsAre("arguments: --mode hls --tcl build.tcl", HasSubstr("ERROR")));
}

TEST_F(Synthesis, TheReportThatListsModulesIsPreferredUnlessItIsOld) {
    const std::string summary =
        "cp vitis/solution/syn/report/chain_top_csynth.xml vitis/solution/syn/report/csynth.xml\n";
    const std::string clean = "rm -f vitis/solution/syn/report/chain_top_csynth.xml; sleep 0.02\n";
    EXPECT_EQ(synthesise("vitis-run", successfulSynthesis + summary).filename(), "csynth.xml");
    EXPECT_EQ(synthesise("vitis-run", clean + successfulSynthesis).filename(), "chain_top_csynth.xml");
}

TEST_F(Synthesis, TheOlderToolGetsItsOwnFlag) {
    synthesise("vitis_hls", successfulSynthesis);
    EXPECT_EQ(log.front(), "arguments: -f build.tcl");
}

TEST_F(Synthesis, FailureNamesTheFirstError) {
    EXPECT_EQ(errorOf([&] { synthesise("vitis-run", failingSynthesis); }),
              "vitis-run failed: ERROR: [XFORM 203-504] Stop unrolling loop");
    EXPECT_EQ(errorOf([&] { synthesise("vitis-run", "printf 'no line end'; kill -9 $$"); }),
              "vitis-run failed: exit status 137");
    EXPECT_EQ(log.back(), "no line end");
}

TEST_F(Synthesis, AnEarlierRunsReportIsNotTaken) {
    synthesise("vitis-run", successfulSynthesis);
    EXPECT_THAT(errorOf([&] { synthesise("vitis-run", "exit 0"); }), HasSubstr("ended without writing"));
}

TEST_F(Synthesis, CancellingEndsAHangAndItsChildren) {
    std::stop_source stop;
    std::string child;
    const auto cancel = [&](std::string_view line) {
        child = line;
        stop.request_stop();
    };
    const fs::path tool = standInProgram(folder, "vitis-run", hangingSynthesis);
    EXPECT_THROW(synthesiseProject(project, tool, cancel, {.stop = stop.get_token()}), Cancelled);
    EXPECT_TRUE(endsSoon(child));
}

TEST_F(Synthesis, OnlyAnExportedFolderIsTaken) {
    EXPECT_THAT(errorOf([&] { verifyProject(folder.path(), "headers", {}); }), HasSubstr("not an exported project"));
    EXPECT_THAT(errorOf([&] { synthesiseProject(folder.path(), "tool", {}); }), HasSubstr("not an exported project"));
}

TEST(VendorTools, AreFoundInTheirOrderOrExplained) {
    const ScratchFolder folder;
    for (const char* inner : {"bin", "vitis/bin", "vitis/include", "hls4ml/templates/vivado/ap_types"}) {
        fs::create_directories(folder / inner);
    }
    const Variable path("PATH", (folder / "bin").string());
    const Variable apTypes("AP_TYPES", "");
    const Variable hls("XILINX_HLS", "");
    const Variable vitis("XILINX_VITIS", (folder / "vitis").string());
    EXPECT_THAT(errorOf([] { findApTypes(); }), HasSubstr("pip install hls4ml"));
    EXPECT_THAT(errorOf([] { findSynthesisTool(); }), HasSubstr("settings64.sh"));
    EXPECT_THAT(errorOf([&] { findApTypes(folder.path()); }), HasSubstr("has no ap_fixed.h"));

    standInProgram(folder, "bin/python3", "echo '" + (folder / "hls4ml").string() + "'");
    const fs::path packaged = folder.write("hls4ml/templates/vivado/ap_types/ap_fixed.h", "").parent_path();
    EXPECT_EQ(findApTypes(), packaged);
    const fs::path installed = folder.write("vitis/include/ap_fixed.h", "").parent_path();
    EXPECT_EQ(findApTypes(), installed);
    EXPECT_EQ(findApTypes(packaged), packaged);

    const fs::path older = standInProgram(folder, "bin/vitis_hls", "");
    EXPECT_EQ(findSynthesisTool(), older);
    const fs::path newer = standInProgram(folder, "vitis/bin/vitis-run", "");
    EXPECT_EQ(findSynthesisTool(), newer);
}

} // namespace
} // namespace lutra::testing
