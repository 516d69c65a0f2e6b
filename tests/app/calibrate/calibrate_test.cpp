#include "app/calibrate/commands.hpp"
#include "app/calibrate/least_squares.hpp"
#include "app/calibrate/validation.hpp"
#include "core/base/text.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/read/containers/json.hpp"
#include "tests/support/files.hpp"
#include "tests/support/random_models.hpp"
#include "tests/support/small_models.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <sstream>

namespace lutra::calibrate {
namespace {

using ::testing::HasSubstr;

std::string denseRow(int inputs, int outputs, int reuse, std::string_view results = "{}") {
    return fmt::format(
        R"({{"id": "r{0}", "source": {{"group": "projects"}}, "family": "mlp", "arch": "dense:{0}", )"
        R"("tool": "vitis_hls", "part": "xcvu13p", "clock_ns": 5, "results": {{"hls": {3}}}, )"
        R"("layers": [{{"kind": "dense", "n_in": {0}, "n_out": {1}, "reuse": {2}, "strategy": "resource", )"
        R"("input_bits": 16, "weight_bits": 16, "accum_bits": 16, "output_bits": 16}}]}})"
        "\n",
        inputs, outputs, reuse, results);
}

class Calibrate : public ::testing::Test {
protected:
    std::vector<Sample> samplesIn(std::string_view table) const {
        return samplesOf(readRows({folder.write("rows.jsonl", table)}));
    }

    int runOn(const char* command, std::string_view table) {
        return run({command, folder.write("rows.jsonl", table).string()}, results, messages);
    }

    testing::ScratchFolder folder;
    std::ostringstream results;
    std::ostringstream messages;
};

TEST_F(Calibrate, ARowAndAModelOfTheSameLayerGetTheSameEstimate) {
    testing::Dice dice(1);
    const Model model =
        testing::chainModel({32}, {testing::denseLayer("fc", dice.tensor({32, 16}, 1), dice.tensor({16}, 1))});
    Design design;
    design.set(Scope::model(), knobs::precision, FixedType{});
    design.set(Scope::model(), knobs::accum, FixedType{});
    design.set(Scope::model(), knobs::strategy, std::string("resource"));
    design.set(Scope::model(), knobs::reuse, 8);
    const Plan plan = compile(model, design);
    const Figures expected = estimate(model, plan, schedule(model, plan, design)).hls.total;

    ASSERT_EQ(runOn("predict", denseRow(32, 16, 8)), 0);
    const Json line = parseJson(results.str());
    EXPECT_EQ(line["id"], "r32");
    EXPECT_EQ(line["layers"].size(), 1U);
    for (const Figure figure : allFigures) {
        EXPECT_EQ(line[std::string(nameOf(figure))], expected[figure]) << nameOf(figure);
    }
}

TEST_F(Calibrate, AnyFieldMayBeNullOrMissing) {
    std::string table = "{}\n{\"id\": 7, \"layers\": null, \"results\": null, \"flags\": null, \"clock_ns\": null}\n";
    for (const char* kind : {"dense", "conv2d", "depthwise_conv1d", "pool1d", "global_pool2d", "lstm", "batchnorm",
                             "activation", "merge", "novel"}) {
        for (const char* io : {"io_stream", "io_parallel"}) {
            table += fmt::format(
                R"({{"io_type": "{}", "layers": [{{"kind": "{}", "n_in": null, "csd_hist": [], "weight_type": "?"}}]}})"
                "\n",
                io, kind);
        }
    }
    ASSERT_EQ(runOn("predict", table), 0) << messages.str();
    const std::string output = results.str();
    const std::vector<std::string_view> lines = split(trimmed(output), '\n');
    EXPECT_EQ(lines.size(), 22U);
    for (const std::string_view line : lines) {
        EXPECT_GE(parseJson(line)["lut"], 0) << line;
        EXPECT_EQ(parseJson(line)["ii"] >= 1, true) << line;
    }
}

TEST_F(Calibrate, RefusesBadTablesAndUsage) {
    EXPECT_EQ(runOn("predict", "{}\n[1]\n"), 1);
    EXPECT_THAT(messages.str(), HasSubstr("rows.jsonl, line 2"));
    EXPECT_EQ(runOn("fit", denseRow(8, 8, 2)), 1);
    EXPECT_THAT(messages.str(), HasSubstr("two architectures"));
    EXPECT_EQ(runOn("guess", "{}"), 2);
}

TEST_F(Calibrate, AFitLearnsFromRowsMadeWithOtherConstants) {
    Calibration truth;
    truth.constants.heldInputLut *= 2;
    truth.constants.storedTermLutPerBit /= 2;
    std::string table;
    for (int inputs = 16; inputs <= 256; inputs += 16) {
        const int outputs = inputs % 48 + 4;
        const int reuse = inputs % 32 == 0 ? 2 : 16;
        const Figures total = estimate(samplesIn(denseRow(inputs, outputs, reuse)).front().circuit, truth).hls.total;
        table += denseRow(inputs, outputs, reuse, fmt::format(R"({{"lut": {}}})", total.lut));
    }
    const std::vector<Sample> samples = samplesIn(table);
    const std::vector<HeldOut> heldOut = crossValidate(samples, 4);
    ASSERT_EQ(heldOut.size(), samples.size());
    for (const auto& [sample, estimate] : heldOut) {
        EXPECT_NEAR(static_cast<double>(estimate.hls.total.lut) / *sample->row.hls.lut, 1, 0.05);
    }
    EXPECT_NEAR(calibrate(samples, heldOut).constants.heldInputLut / truth.constants.heldInputLut, 1, 0.1);
}

TEST_F(Calibrate, CrossValidationNeverSeesTheArchitectureThatItJudges) {
    const auto heldOutLuts = [&](int reported) {
        const std::vector<Sample> samples = samplesIn(denseRow(16, 8, 2, fmt::format(R"({{"lut": {}}})", reported)) +
                                                      denseRow(16, 8, 4, fmt::format(R"({{"lut": {}}})", reported)) +
                                                      denseRow(32, 8, 2, R"({"lut": 6000})"));
        return crossValidate(samples, 2).front().estimate.hls.total.lut;
    };
    EXPECT_EQ(heldOutLuts(3000), heldOutLuts(4000));
}

TEST(LeastSquares, FindsALineDespiteAnOutlier) {
    const auto residualsAt = [](const std::vector<double>& point) {
        std::vector<Residual> residuals;
        for (int x = 0; x < 20; ++x) {
            residuals.push_back({point[0] * x + point[1] - (x == 7 ? 500 : 0.5 * x - 1)});
        }
        return residuals;
    };
    const std::vector<double> line = minimise(residualsAt, 2, {});
    EXPECT_NEAR(line[0], 0.5, 0.01);
    EXPECT_NEAR(line[1], -1, 0.05);
}

TEST(RankCorrelation, AgreesWithSciPyOnTies) {
    EXPECT_NEAR(rankCorrelation({1, 2, 3, 4, 5}, {5, 6, 7, 8, 7}), 0.8207826816681233, 1e-12);
}

} // namespace
} // namespace lutra::calibrate
