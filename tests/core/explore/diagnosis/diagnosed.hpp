#pragma once

#include "core/compile/lower/lower.hpp"
#include "core/explore/diagnosis/findings.hpp"
#include "core/explore/diagnosis/fit.hpp"
#include "core/explore/diagnosis/trace.hpp"
#include "core/run/emulator/emulator.hpp"
#include "core/run/reference/reference.hpp"
#include "tests/support/networks.hpp"

#include <cmath>

namespace lutra::testing {

/// A model with data and a design, and the ways in which the tests look at them.
struct Bench {
    Model model;
    std::vector<Array> inputs = normalInputs(model, 100);
    Design design;

    Bench& fit(int bits = 16) {
        design = fitDesign(model, design, measureRanges(model, design, inputs), FitOptions::ofWidth(bits));
        return *this;
    }
    Bench& set(const std::string& layer, const std::string& knob, std::string_view value) {
        design.set(Scope::layer(layer), knob, parseSetting(knob, value));
        return *this;
    }
    FixedType typeOf(std::string_view layer, std::string_view knob) const {
        return std::get<FixedType>(compile(model, design).findSetting(model.find(layer), knob)->value);
    }
    Trace trace(const TraceOptions& options = {}, const Job& job = {}) const {
        return traceModel(model, std::make_shared<const Plan>(compile(model, design)), inputs, options, job);
    }
    std::vector<Finding> findings() const { return diagnose(model, trace()); }

    /// The RMS error of the first output as a share of its RMS, worked out without a trace.
    double error() const {
        const std::vector<double> wanted = runFloat(lowerExactly(model), inputs).front().toVector();
        const std::vector<double> got = emulate(compile(model, design), inputs).front().toVector();
        double errors = 0;
        double squares = 0;
        for (std::size_t i = 0; i < got.size(); ++i) {
            errors += (got[i] - wanted[i]) * (got[i] - wanted[i]);
            squares += wanted[i] * wanted[i];
        }
        return std::sqrt(errors / squares);
    }
};

} // namespace lutra::testing
