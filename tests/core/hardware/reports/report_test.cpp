#include "core/hardware/reports/report.hpp"

#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

namespace lutra {
namespace {

using testing::errorOf;
using ::testing::HasSubstr;

constexpr std::string_view functionReport = R"(
== Vitis HLS Report for 'tagger'
* Version:        2023.2 (Build 1 on Oct 11 2023)
* Target device:  xcvu9p-flga2104-2-e

    +-------+---------+----------+------------+
    | Clock | Target  | Estimated| Uncertainty|
    +-------+---------+----------+------------+
    |ap_clk |  4.00 ns|  2.875 ns|     1.08 ns|
    +-------+---------+----------+------------+

    +-----+-----+--------+--------+-----+-----+---------+
    |  Latency (cycles) | Latency (absolute) |  Interval | Pipeline|
    | min | max |   min  |   max  | min | max |   Type  |
    +-----+-----+--------+--------+-----+-----+---------+
    |   20|   22|  80 ns |  88 ns |    7|    8| dataflow|
    +-----+-----+--------+--------+-----+-----+---------+

    +---------+-------+-----+-----+-----+-----+-----+-----+-----+
    |         |       | Latency (cycles) | Latency (absolute) | Interval | Pipeline|
    | Instance| Module| min | max | min | max | min | max | Type|
    +---------+-------+-----+-----+-----+-----+-----+-----+-----+
    |fc1_U0   |fc1    |    9|    ?|36 ns|    ?|    7|    8|   no|
    +---------+-------+-----+-----+-----+-----+-----+-----+-----+

    +----------+-----+-----+----------+
    |          | Latency (cycles) | Iteration|
    | Loop Name| min | max |  Latency |
    +----------+-----+-----+----------+
    |- rows    |  999|  999|         3|
    +----------+-----+-----+----------+

+--------------+---------+-----+-----+-----+-----+
|     Name     | BRAM_18K| DSP |  FF | LUT | URAM|
+--------------+---------+-----+-----+-----+-----+
|Instance      |        3|   40|  500|  900|    -|
+--------------+---------+-----+-----+-----+-----+
|Total         |        3|   40|  560|  950|    0|
+--------------+---------+-----+-----+-----+-----+
|Available SLR |       10|  100| 2000| 1000|    5|
+--------------+---------+-----+-----+-----+-----+
|Available     |       30|  300| 6000| 3000|   15|
+--------------+---------+-----+-----+-----+-----+

    +---------+-------+---------+-----+-----+-----+-----+
    | Instance| Module| BRAM_18K| DSP |  FF | LUT | URAM|
    +---------+-------+---------+-----+-----+-----+-----+
    |fc1_U0   |fc1    |        3|   40|  500|  900|    0|
    +---------+-------+---------+-----+-----+-----+-----+
    |Total    |       |        3|   40|  500|  900|    0|
    +---------+-------+---------+-----+-----+-----+-----+
)";

constexpr std::string_view summaryReport = R"(
== Synthesis Summary Report of 'tagger'
    * Version:        2024.1 (Build 2)
    * Target device:  xc7z020-clg400-1
    +----------+---------+--------+----------+---------+--------+---------+----------+----------+-----+
    |  Modules | Latency | Latency| Iteration|         |        |         |          |          |     |
    |  & Loops | (cycles)|  (ns)  |  Latency | Interval|  BRAM  |   DSP   |    FF    |    LUT   | URAM|
    +----------+---------+--------+----------+---------+--------+---------+----------+----------+-----+
    |+ tagger* |       22| 110.000|         -|        8| 3 (~0%)| 40 (18%)| 560 (~0%)|  950 (1%)|    -|
    | + fc1    |        9|  45.000|         -|        8|       -| 40 (18%)| 500 (~0%)|  900 (1%)|    -|
    |  + inner |        1|   5.000|         -|        1|       -|        -|  10 (~0%)|  20 (~0%)|    -|
    |  o rows  |        8|  40.000|         2|        1|       -|        -|         -|         -|    -|
    +----------+---------+--------+----------+---------+--------+---------+----------+----------+-----+
)";

constexpr std::string_view xmlReport = R"(<profile>
<ReportVersion><Version>2023.2</Version></ReportVersion>
<UserAssignments><Part>xcvu9p-flga2104-2-e</Part><TopModelName>tagger</TopModelName>
<TargetClockPeriod>4.00</TargetClockPeriod></UserAssignments>
<PerformanceEstimates><SummaryOfOverallLatency><Best-caseLatency>20</Best-caseLatency>
<Worst-caseLatency>undef</Worst-caseLatency><Interval-min>7</Interval-min><Interval-max>8</Interval-max>
</SummaryOfOverallLatency></PerformanceEstimates>
<AreaEstimates><Resources><BRAM_18K>3</BRAM_18K><DSP>40</DSP><FF>560</FF><LUT>950</LUT></Resources></AreaEstimates>
<RTLDesignHierarchy><TopModule><InstancesList>
<Instance><InstName>fc1_U0</InstName><ModuleName>fc1</ModuleName></Instance>
</InstancesList></TopModule></RTLDesignHierarchy>
<ModuleInformation><Module><Name>fc1</Name><PerformanceEstimates><SummaryOfOverallLatency>
<Worst-caseLatency>9</Worst-caseLatency><PipelineInitiationInterval>7 ~ 8</PipelineInitiationInterval>
</SummaryOfOverallLatency></PerformanceEstimates>
<AreaEstimates><Resources><LUT>900</LUT></Resources></AreaEstimates></Module></ModuleInformation>
</profile>)";

constexpr std::string_view cosimReport = R"(Simulation tool   : xsim.
+--------+--------+-----------------+-----------------+----------------------+
|        |        | Latency(Clock Cycles) | Interval(Clock Cycles) | Total Execution Time |
+  RTL   + Status +-----------------+-----------------+    (Clock Cycles)    +
|        |        | min | avg | max | min | avg | max |                      |
+--------+--------+-----+-----+-----+-----+-----+-----+----------------------+
|    VHDL|      NA|   NA|   NA|   NA|   NA|   NA|   NA|                    NA|
| Verilog|    Pass|   30|   31|   33|    8|    8|    9|                   160|
+--------+--------+-----+-----+-----+-----+-----+-----+----------------------+
)";

constexpr std::string_view utilisationReport = R"(
| Tool Version : Vivado v.2023.2 (lin64) Build 3
| Design       : tagger
| Device       : xcvu9p-flga2104-2-e
| Design State : Routed

Utilization Design Information

+----------------+------+-------+------------+-----------+
|    Site Type   | Used | Fixed | Prohibited | Available |
+----------------+------+-------+------------+-----------+
| CLB LUTs*      |  480 |     0 |          0 |      3000 |
| CLB Registers  |  400 |     0 |          0 |      6000 |
| Block RAM Tile |  1.5 |     0 |          0 |        15 |
| DSPs           |   40 |     0 |          0 |       300 |
+----------------+------+-------+------------+-----------+

+----------------+------+------+
|    Site Type   | SLR0 | SLR1 |
+----------------+------+------+
| CLB LUTs       |  100 |  380 |
+----------------+------+------+
)";

constexpr std::string_view hierarchyReport = R"(Utilization Design Information
+-------------+--------+------------+-----+--------+--------+------------+
|   Instance  | Module | Total LUTs | FFs | RAMB36 | RAMB18 | DSP Blocks |
+-------------+--------+------------+-----+--------+--------+------------+
| tagger      |  (top) |        480 | 400 |      1 |      1 |         40 |
|   (tagger)  |  (top) |         30 |  50 |      0 |      0 |          0 |
|   fc1_U0    |    fc1 |        450 | 350 |      1 |      1 |         40 |
|     mul_U1  |    mul |          0 |   0 |      0 |      0 |          1 |
+-------------+--------+------------+-----+--------+--------+------------+
)";

TEST(Report, ReadsAFunctionsReport) {
    const Report report = parseReport(functionReport);
    EXPECT_EQ(report.stage, ReportStage::Hls);
    EXPECT_EQ(report.tool, "vitis_hls");
    EXPECT_EQ(report.version, "2023.2");
    EXPECT_EQ(report.top, "tagger");
    EXPECT_EQ(report.part, "xcvu9p-flga2104-2-e");
    EXPECT_EQ(report.clockNs, 4.0);
    EXPECT_EQ(report.estimatedClockNs, 2.875);
    EXPECT_EQ(report.total.figures, (ReportedFigures{22, 8, 950, 560, 40, 3}));
    EXPECT_EQ(report.total.latencyMin, 20);
    EXPECT_EQ(report.available.figures.lut, 3000);
    ASSERT_EQ(report.modules.size(), 1U);
    EXPECT_EQ(report.modules[0].module, "fc1");
    EXPECT_EQ(report.modules[0].measured.figures, (ReportedFigures{std::nullopt, 8, 900, 500, 40, 3}));
}

TEST(Report, ReadsWindowsLineEnds) {
    std::string text;
    for (const char c : functionReport) {
        text += c == '\n' ? "\r\n" : std::string(1, c);
    }
    EXPECT_EQ(parseReport(text).total.figures, parseReport(functionReport).total.figures);
    EXPECT_EQ(parseReport(text).part, "xcvu9p-flga2104-2-e");
}

TEST(Report, ReadsTheSummaryOfAllFunctions) {
    const Report report = parseReport(summaryReport);
    EXPECT_EQ(report.top, "tagger");
    EXPECT_EQ(report.total.figures, (ReportedFigures{22, 8, 950, 560, 40, 3}));
    ASSERT_EQ(report.modules.size(), 1U);
    EXPECT_EQ(report.modules[0].module, "fc1");
    EXPECT_EQ(report.modules[0].measured.figures, (ReportedFigures{9, 8, 900, 500, 40, 0}));
}

TEST(Report, ReadsXmlWithItsModules) {
    const Report report = parseReport(xmlReport);
    EXPECT_EQ(report.clockNs, 4.0);
    EXPECT_EQ(report.total.figures, (ReportedFigures{std::nullopt, 8, 950, 560, 40, 3}));
    ASSERT_EQ(report.modules.size(), 1U);
    EXPECT_EQ(report.modules[0].instance, "fc1_U0");
    EXPECT_EQ(report.modules[0].measured.figures, (ReportedFigures{9, 8, 900}));
    EXPECT_EQ(report.modules[0].measured.iiMin, 7);
}

TEST(Report, ReadsCosimulation) {
    const Report report = parseReport(cosimReport);
    EXPECT_EQ(report.stage, ReportStage::Cosimulation);
    EXPECT_EQ(report.rtl, "Verilog");
    EXPECT_EQ(report.status, "Pass");
    EXPECT_EQ(report.total.figures, (ReportedFigures{33, 9}));
}

TEST(Report, CountsHalfTilesAndTellsImplementationFromSynthesis) {
    const Report report = parseReport(utilisationReport);
    EXPECT_EQ(report.stage, ReportStage::Implementation);
    EXPECT_EQ(report.version, "2023.2");
    EXPECT_EQ(report.top, "tagger");
    EXPECT_EQ(report.total.figures, (ReportedFigures{.lut = 480, .ff = 400, .dsp = 40, .bram18 = 3}));
    EXPECT_EQ(report.available.figures.bram18, 30);
}

TEST(Report, ReadsUtilisationByHierarchy) {
    const Report report = parseReport(hierarchyReport);
    EXPECT_EQ(report.stage, ReportStage::Synthesis);
    EXPECT_EQ(report.total.figures, (ReportedFigures{.lut = 480, .ff = 400, .dsp = 40, .bram18 = 3}));
    ASSERT_EQ(report.modules.size(), 1U);
    EXPECT_EQ(report.modules[0].measured.figures.lut, 450);
}

TEST(Report, ACutFileIsRefusedOrGivesTheWholeFilesTotals) {
    for (const std::string_view text :
         {functionReport, summaryReport, xmlReport, cosimReport, utilisationReport, hierarchyReport}) {
        const ReportedFigures whole = parseReport(text).total.figures;
        for (std::size_t length = 0; length < text.size(); ++length) {
            errorOf(
                [&] { ASSERT_EQ(parseReport(text.substr(0, length)).total.figures, whole) << text.substr(0, length); });
        }
    }
}

TEST(Report, ErrorsNameTheFileAndTheCause) {
    const testing::ScratchFolder folder;
    EXPECT_THAT(errorOf([&] { readReport(folder.write("notes.rpt", "hello")); }),
                HasSubstr("notes.rpt: it is not a C synthesis report"));
    EXPECT_THAT(errorOf([&] { parseReport("<svg/>"); }), HasSubstr("no AreaEstimates"));
    EXPECT_THAT(errorOf([&] { parseReport(functionReport.substr(0, 900)); }), HasSubstr("cut short"));
}

TEST(Report, NamesOfStagesAndFiguresReadBack) {
    EXPECT_EQ(findReportStage(nameOf(ReportStage::Implementation)), ReportStage::Implementation);
    EXPECT_EQ(findFigure(nameOf(Figure::Bram18)), Figure::Bram18);
    EXPECT_FALSE(findFigure("LUTs"));
}

} // namespace
} // namespace lutra
