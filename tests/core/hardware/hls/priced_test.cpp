// Reads the structure back out of generated code, and holds it against what the estimator prices.

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/hardware/estimate/calibration.hpp"
#include "tests/core/hardware/hls/projects.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/random_models.hpp"

#include <gmock/gmock.h>

#include <set>

namespace lutra::testing {
namespace {

/// One line for each piece of hardware, in no order.
using Pieces = std::multiset<std::string>;

int numberAfter(std::string_view line, std::string_view key) {
    return std::stoi(std::string(line.substr(line.find(key) + key.size())));
}

class CodeReader {
public:
    explicit CodeReader(const std::string& source) {
        for (const std::string_view line : split(source, '\n')) {
            read(line);
            previous_ = line;
        }
    }

    Pieces pieces;

private:
    void read(std::string_view line) {
        const auto has = [&](std::string_view text) { return line.find(text) != std::string_view::npos; };
        if (line.starts_with("static void") || line.starts_with("void")) {
            stage_ = line.starts_with("static") ? std::optional(StageCode{}) : std::nullopt;
        } else if (line == "#pragma HLS dataflow") {
            stage_.reset();
        } else if (line == "}" && stage_) {
            pieces.insert(fmt::format("stage of {} steps at {}", stage_->steps, stage_->interval));
            stage_.reset();
        } else if (has("#pragma HLS pipeline")) {
            readPipeline(line);
        } else if (stage_ && isStepLoop(line)) {
            stage_->steps *= numberAfter(line, "< ");
        } else if (has("static const int ") && has(" = ") && !has("[")) {
            constants_[std::string(split(trimmed(line), ' ')[3])] = numberAfter(line, "= ");
            if (has(" multipliers =")) {
                pieces.insert(fmt::format("product of {} x {}, reuse {}, {} multipliers", constants_["terms"],
                                          constants_["outputs"], constants_["reuse"], constants_["multipliers"]));
            } else if (has(" end_rounded =")) {
                pieces.insert(
                    fmt::format("adders that round {} terms", constants_["end_rounded"] - constants_["first_rounded"]));
            }
        } else if (has("#pragma HLS stream")) {
            pieces.insert(fmt::format("FIFO of {}", numberAfter(line, "depth=")));
        } else if (has(" held[") && !has("lutra::")) {
            stage_->isResample = true;
            pieces.insert("memory");
        }
        for (const auto& [text, piece] : {std::pair("lutra::line_buffer<", "line buffer"),
                                          {"lutra::product_resource<", "rolled product"},
                                          {"type=rom_1p impl=bram", "weights in block RAM"},
                                          {"type=fifo impl=bram", "FIFO in block RAM"}}) {
            if (has(text)) {
                pieces.insert(piece);
            }
        }
        if (has("array_partition") && has("type=cyclic")) {
            pieces.insert("memory");
        }
    }

    /// The loops of a stage's steps come before all others, and hold them.
    bool isStepLoop(std::string_view line) const {
        const std::string_view code = trimmed(line);
        return code.starts_with("for (int tick") || code.starts_with("for (int trip") ||
               code.starts_with("for (int repeat") ||
               (stage_->isResample && !stage_->hasPragma && code.starts_with("for (int i"));
    }

    void readPipeline(std::string_view line) {
        const int interval = line.ends_with("off") ? 0 : numberAfter(line, "II=");
        if (!stage_) {
            pieces.insert(fmt::format("one pipeline at {}", interval));
        } else if (previous_ == "#pragma HLS inline off" || isStepLoop(previous_)) {
            stage_->interval = interval;
            stage_->hasPragma = true;
        } else if (previous_.find("for (int pixel") != std::string_view::npos ||
                   previous_.find("for (int turn") != std::string_view::npos ||
                   previous_.find("for (int cell") != std::string_view::npos) {
            pieces.insert(fmt::format("loop of {} at {}", numberAfter(previous_, "< "), interval));
        }
    }

    struct StageCode {
        int steps = 1;
        int interval = 0;
        bool isResample = false;
        bool hasPragma = false;
    };
    std::optional<StageCode> stage_;
    std::string_view previous_;
    std::map<std::string, int> constants_;
};

void addPieces(const circuit::Unit& unit, Pieces& pieces) {
    const auto* product = std::get_if<circuit::Product>(&unit.work);
    const auto* tree = std::get_if<circuit::Tree>(&unit.work);
    if (product != nullptr && product->adders) {
        pieces.insert(fmt::format("adders that round {} terms", product->roundedTerms));
    } else if (product != nullptr) {
        pieces.insert(fmt::format("product of {} x {}, reuse {}, {} multipliers", product->inputs, product->outputs,
                                  product->reuse, product->multipliers));
        if (product->isRolled()) {
            pieces.insert("rolled product");
        }
        if (product->storage == Storage::BlockRam) {
            pieces.insert("weights in block RAM");
        }
    }
    if ((product != nullptr && product->window) || (tree != nullptr && tree->window)) {
        pieces.insert("line buffer");
    }
    if ((product != nullptr || tree != nullptr) && unit.passes > 1) {
        pieces.insert(fmt::format("loop of {} at {}", unit.passes, unit.loop.value().interval.value_or(0)));
    }
    if (std::holds_alternative<circuit::Memory>(unit.work)) {
        pieces.insert("memory");
    }
}

Pieces pricedPiecesOf(const Circuit& circuit) {
    Pieces pieces;
    for (const CircuitStage& stage : circuit.stages) {
        // In code, the loop of a streamed Scan looks like that of any other.
        const bool scans = std::ranges::any_of(
            stage.units, [](const circuit::Unit& unit) { return std::holds_alternative<circuit::Loop>(unit.work); });
        pieces.insert(fmt::format("stage of {} steps at {}", scans ? 1 : stage.steps, stage.interval.value_or(0)));
    }
    for (const circuit::Unit* unit : allUnits(circuit)) {
        addPieces(*unit, pieces);
    }
    for (const CircuitLink& link : circuit.links) {
        if (circuit.flow == Flow::Stream && link.from != noStage && link.to != noStage) {
            pieces.insert(fmt::format("FIFO of {}", link.depth));
        }
        if (link.storage == Storage::BlockRam) {
            pieces.insert("FIFO in block RAM");
        }
    }
    if (circuit.flow == Flow::Pipeline) {
        pieces.insert(fmt::format("one pipeline at {}", estimate(circuit, builtInCalibration()).hls.total.ii));
    }
    return pieces;
}

Pieces expectPricedAsPrinted(const Model& model, const Design& design) {
    const Plan plan = compile(model, design);
    const Schedule planned = schedule(model, plan, design);
    const Circuit circuit = circuitOf(plan, planned);
    Pieces printed = CodeReader(sourceOf(generateFirmware(model, plan, planned))).pieces;
    EXPECT_THAT(pricedPiecesOf(circuit), ::testing::ContainerEq(printed));

    // Beyond its steps, a pipelined loop takes only the time to fill.
    const CircuitCost cost = costOf(circuit, builtInCalibration().constants);
    for (int index = 0; index < sizeOf(circuit.stages); ++index) {
        if (const CircuitStage& stage = circuit.stages[index]; stage.interval) {
            EXPECT_GE(cost.stages[index].ii, stage.steps * *stage.interval);
            EXPECT_LE(cost.stages[index].ii,
                      stage.steps * *stage.interval + (stage.steps > 1 ? cost.steps[index].depth + 4 : 0));
        }
    }
    return printed;
}

TEST(PricedAsPrinted, OnRandomModelsAndHardware) {
    for (const unsigned seed : seedsOr(0, 20 * randomLayerKinds)) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        const Model model = seed % 5 == 0 ? randomImageModel(seed, true) : randomModel(seed);
        expectPricedAsPrinted(model, withRandomHardware(randomDesign(model, seed), model, seed));
    }
}

TEST(PricedAsPrinted, WithAdderGraphsAndParallelPositions) {
    for (const unsigned seed : seedsOr(0, randomLayerKinds)) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        const Model model = randomModel(seed, 1);
        Design design = withRandomUnrolling(randomDesign(model, seed, 6), model, seed);
        // The time of a search grows with the digits of the weights.
        design.set(Scope::model(), knobs::weight, FixedType{.width = 4, .integer = 1});
        expectPricedAsPrinted(model, design);
    }
}

TEST(PricedAsPrinted, AStreamedVolumeIsHeldInMemoriesAndHasNoLineBuffer) {
    const layers::Convolution convolution{.kernel = {Dice(1).tensor({3, 3, 3, 2, 3}, 1)},
                                          .window = Window(3, {.size = 3})};
    const Model model = Chain({10, 10, 10, 2}).add("conv", convolution, Activation::of(Function::Relu)).finish();
    const Pieces pieces = expectPricedAsPrinted(model, scheduled({}, "latency", 1, "stream"));
    EXPECT_EQ(pieces.count("line buffer"), 0U);
    EXPECT_GE(pieces.count("memory"), 2U);
    // Its 27 cells come through two ports.
    EXPECT_EQ(pieces.count("loop of 512 at 14"), 1U);
}

TEST(Firmware, APipelineThatSpansSamplesFlushes) {
    const std::string source = sourceOf(firmwareOf(smallMlp(), scheduled({}, "latency", 2, "stream")));
    int pipelines = 0;
    for (const std::string_view line : split(source, '\n')) {
        if (line.starts_with("#pragma HLS pipeline")) {
            EXPECT_THAT(line, ::testing::EndsWith(" style=flp"));
            ++pipelines;
        }
    }
    EXPECT_GT(pipelines, 0);
    EXPECT_THAT(source, ::testing::Not(::testing::HasSubstr("aggregate")));
}

} // namespace
} // namespace lutra::testing
