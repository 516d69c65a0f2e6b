#include "core/base/files.hpp"
#include "core/hardware/reports/report.hpp"
#include "core/read/containers/json.hpp"
#include "tests/support/files.hpp"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace lutra {
namespace {

template <typename T>
Json valueOf(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

Json toJson(const Measurement& measured) {
    const ReportedFigures& figures = measured.figures;
    return {{"latency_min", valueOf(measured.latencyMin)},
            {"latency_max", valueOf(figures.latency)},
            {"ii_min", valueOf(measured.iiMin)},
            {"ii_max", valueOf(figures.ii)},
            {"lut", valueOf(figures.lut)},
            {"ff", valueOf(figures.ff)},
            {"dsp", valueOf(figures.dsp)},
            {"bram18", valueOf(figures.bram18)},
            {"uram", valueOf(measured.uram)}};
}

/// In the words of expected.json.
Json toJson(const Report& report) {
    Json json = toJson(report.total);
    json["kind"] = report.stage == ReportStage::Hls
                       ? "csynth"
                       : (report.stage == ReportStage::Cosimulation ? "cosim" : "utilization");
    json["tool"] = report.tool;
    json["version"] = report.version;
    json["part"] = report.part;
    json["top"] = report.top;
    json["clock_ns"] = valueOf(report.clockNs);
    json["estimated_clock_ns"] = valueOf(report.estimatedClockNs);
    json["available"] = toJson(report.available);
    json["rtl"] = report.rtl;
    json["status"] = json["design_state"] = report.status;
    json["bram_tiles"] = static_cast<double>(report.total.figures.bram18.value_or(0)) / 2;
    for (const ReportedModule& module : report.modules) {
        Json instance = toJson(module.measured);
        instance["instance"] = module.instance;
        instance["module"] = module.module;
        json["instances"].push_back(instance);
    }
    return json;
}

TEST(VendorSamples, ParseToTheirExpectedFigures) {
    const std::filesystem::path folder = testing::sourceFolder() / "../shared/synthesis/reports";
    if (!std::filesystem::exists(folder)) {
        GTEST_SKIP() << "the vendor's reports are not in " << folder;
    }
    const Json expectations = parseJson(readFile(folder / "expected.json"));
    ASSERT_FALSE(expectations.empty());
    for (const auto& [file, expected] : expectations.items()) {
        const Json parsed = toJson(readReport(folder / file));
        const Json wanted = expected.flatten();
        for (const auto& [path, value] : wanted.items()) {
            EXPECT_EQ(parsed.at(Json::json_pointer(path)), value) << file << path;
        }
        EXPECT_EQ(parsed.value("instances", Json()).size(), expected.value("instances", Json()).size()) << file;
    }
}

} // namespace
} // namespace lutra
