#include "core/hardware/estimate/calibration.hpp"

#include "core/base/resources.hpp"
#include "core/base/text.hpp"

#include <algorithm>

namespace lutra {
namespace {

struct Entry {
    std::string name;
    double* value = nullptr;
};

std::vector<Entry> entriesOf(Calibration& calibration) {
    std::vector<Entry> entries;
    for (const NamedConstant& constant : namedConstants()) {
        entries.push_back({std::string(constant.name), &(calibration.constants.*constant.member)});
    }
    const auto add = [&](std::string_view group, ExactFigures& values, const auto& figures) {
        for (const Figure figure : figures) {
            entries.push_back({fmt::format("{}.{}", group, nameOf(figure)), &values[figure]});
        }
    };
    add("synthesis_ratio", calibration.synthesisRatio, resourceFigures);
    add("dense_spread", calibration.denseSpread, allFigures);
    add("other_spread", calibration.otherSpread, allFigures);
    add("synthesis_spread", calibration.synthesisSpread, resourceFigures);
    entries.push_back({"covered.shortest_clock_ns", &calibration.covered.shortestClockNs});
    entries.push_back({"covered.longest_clock_ns", &calibration.covered.longestClockNs});
    entries.push_back({"covered.operand_bits", &calibration.covered.operandBits});
    entries.push_back({"covered.parallel_terms", &calibration.covered.parallelTerms});
    return entries;
}

} // namespace

void Extent::include(const Extent& other) {
    shortestClockNs = shortestClockNs > 0 ? std::min(shortestClockNs, other.shortestClockNs) : other.shortestClockNs;
    longestClockNs = std::max(longestClockNs, other.longestClockNs);
    operandBits = std::max(operandBits, other.operandBits);
    parallelTerms = std::max(parallelTerms, other.parallelTerms);
}

Extent extentOf(const Circuit& circuit) {
    Extent extent{.shortestClockNs = circuit.target.clockNs, .longestClockNs = circuit.target.clockNs};
    for (const circuit::Unit* unit : allUnits(circuit)) {
        if (const auto* product = std::get_if<circuit::Product>(&unit->work)) {
            const double turns = product->isRolled() ? product->reuse : 1;
            extent.operandBits = std::max({extent.operandBits, 1.0 * product->inputBits, 1.0 * product->weightBits});
            extent.parallelTerms = std::max(extent.parallelTerms, 1.0 * product->inputs * product->outputs / turns);
        }
    }
    return extent;
}

bool isDenseOnly(const Circuit& circuit) {
    return std::ranges::none_of(circuit.stages, [](const CircuitStage& stage) {
        return std::ranges::any_of(stage.units, [&](const circuit::Unit& unit) {
            const auto* product = std::get_if<circuit::Product>(&unit.work);
            return std::holds_alternative<circuit::Loop>(unit.work) ||
                   (product != nullptr && (stage.steps > 1 || unit.passes * product->copies > 1));
        });
    });
}

Calibration parseCalibration(std::string_view text) {
    Calibration calibration;
    std::vector<Entry> missing = entriesOf(calibration);
    for (const std::string_view line : split(text, '\n')) {
        if (trimmed(line).empty() || line.starts_with('#')) {
            continue;
        }
        const std::vector<std::string_view> sides = split(line, '=');
        const auto entry = std::find_if(missing.begin(), missing.end(),
                                        [&](const Entry& e) { return e.name == trimmed(sides.front()); });
        const auto value = parseReal(sides.back());
        if (entry == missing.end() || sides.size() != 2 || !value || !(*value > 0)) {
            fail("'{}' does not give a positive value to a constant of the estimator that has none yet", line);
        }
        *entry->value = *value;
        missing.erase(entry);
    }
    if (!missing.empty()) {
        fail("the estimator's constant {} is missing; run lutra-calibrate fit", missing.front().name);
    }
    return calibration;
}

std::string toString(const Calibration& calibration) {
    Calibration copy = calibration;
    std::string text = "# Written by lutra-calibrate fit. core/hardware/estimate/cost_constants.hpp and "
                       "calibration.hpp say what each\n"
                       "# value means, and CREDITS.md whose results they were fitted to.\n";
    for (const Entry& entry : entriesOf(copy)) {
        text += fmt::format("{} = {:.5g}\n", entry.name, *entry.value);
    }
    return text;
}

const Calibration& builtInCalibration() {
    static const Calibration calibration = parseCalibration(resource("estimator/constants.txt"));
    return calibration;
}

} // namespace lutra
