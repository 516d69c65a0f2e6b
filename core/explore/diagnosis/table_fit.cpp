#include "core/explore/diagnosis/table_fit.hpp"

#include "core/compile/lower/lower.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/project/config/hls4ml_differences.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

/// Tables are not made finer than this share of their results, or than the values are.
constexpr double errorAim = 0.005;
constexpr int smallestTable = 64;
constexpr int usualTable = 1024;
constexpr int largestTable = 8192;

TypeKey sizeKnobOf(const Program& program, const primitives::Table& table) {
    const Value& entries = program.values[table.entries];
    return TypeKey{entries.layer, entries.knob}.sibling(knobs::tableSize);
}

/// For each knob of a size, the largest RMS error of its tables as a share of their results.
std::map<TypeKey, double> tableErrors(const Plan& plan, const Ranges& ranges) {
    std::map<TypeKey, double> errors;
    for (const primitives::Table* table : sizedTables(plan)) {
        const TypeKey size = sizeKnobOf(plan.program, *table);
        const auto steepness = ranges.steepness.find({size, table->function});
        if (steepness != ranges.steepness.end()) {
            const double cell = std::ldexp(1.0 / std::abs(table->index.multiplier), -table->index.shift);
            const double noise = cell / std::sqrt(table->index.rounding == Rounding::Rnd ? 12.0 : 3.0);
            // A table with a cell for each code of its input makes no error, and gains nothing from more.
            const bool exact = cell <= plan.typeOf(table->input).step() && table->index.rounding == Rounding::Rnd;
            errors[size] = std::max(errors[size], exact ? 0 : noise * steepness->second);
        }
    }
    return errors;
}

} // namespace

std::vector<const primitives::Table*> sizedTables(const Plan& plan) {
    std::vector<const primitives::Table*> tables;
    for (const Node* node : nodesWithBodies(plan.program)) {
        const auto* table = std::get_if<primitives::Table>(&node->primitive);
        if (table == nullptr || table->index.mantissaBits > 0) {
            continue;
        }
        const EffectiveSetting* form =
            plan.findSetting(node->layer, sizeKnobOf(plan.program, *table).sibling(knobs::tableForm).knob);
        if (form != nullptr && form->value != Setting("exact")) {
            tables.push_back(table);
        }
    }
    return tables;
}

void recordTable(Ranges& ranges, const Program& program, const primitives::Table& table, const Distribution& inputs) {
    constexpr double nudge = 1e-4;
    const auto f = [&](double x) { return evaluate(table.function, x); };
    double slopes = 0;
    double results = 0;
    for (int bin = 0; bin < Distribution::binCount; ++bin) {
        const auto count = static_cast<double>(inputs.inBin(bin));
        for (const double x : {-inputs.typicalOf(bin), inputs.typicalOf(bin)}) {
            if (count > 0 && x >= inputs.low() && x <= inputs.high()) {
                slopes += count * std::pow((f(x + nudge) - f(x - nudge)) / (2 * nudge), 2);
                results += count * f(x) * f(x);
            }
        }
    }
    double& steepness = ranges.steepness[{sizeKnobOf(program, table), table.function}];
    steepness = std::max(steepness, results > 0 ? std::sqrt(slopes / results) : 0);
}

Design withFittedTables(const Model& model, Design design, const Ranges& ranges, int width) {
    if (ranges.steepness.empty()) {
        return design;
    }
    const double aim = std::max(errorAim, std::ldexp(1.0, 1 - width));
    const auto set = [&](const TypeKey& key, const Setting& value) {
        design.set(Scope::layer(model.layers[key.layer].name), key.knob, value);
    };
    for (const auto& [size, error] : tableErrors(compile(model, design), ranges)) {
        // hls4ml's index errs toward zero, which adds up over the steps of a recurrent layer.
        const bool isRecurrent = std::holds_alternative<layers::Recurrent>(model.layers[size.layer].operation);
        if ((error > aim || isRecurrent) && !isHeldToHls4ml(design)) {
            set(size.sibling(knobs::tableForm), "covering");
        }
    }
    for (const auto& [size, error] : tableErrors(compile(model, design), ranges)) {
        int entries = error > 0 ? smallestTable : usualTable;
        while (entries < largestTable && error * usualTable / entries > aim) {
            entries *= 2;
        }
        set(size, entries);
    }
    return design;
}

} // namespace lutra
