#include "tests/core/hardware/netlist/netlists.hpp"

#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"
#include "core/run/emulator/scalar_twin.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::testing {
namespace {

/// The twin takes doubles, so a code has at most 53 bits that matter.
Wide randomCodeOf(Dice& dice, const FixedType& type, bool isExtreme) {
    const double end = dice.oneIn(2) ? type.lowest() : type.highest();
    const double value = isExtreme ? end : std::ldexp(dice.real(1) * end, -dice.between(0, type.width));
    const Wide code = std::clamp(roundReal(value, type.fraction(), Rounding::Trn), type.minCode(), type.maxCode());
    const int dropped = std::max(bitLength(code < 0 ? -code : code) - 53, 0);
    return shiftLeft(roundCode(code, dropped, Rounding::TrnZero), dropped);
}

} // namespace

LoweredDesign::LoweredDesign(const Model& model, Design design, GraphEffort effort) {
    design.set(Scope::model(), knobs::backend, std::string("verilog"));
    plan = compile(model, design);
    schedule = outlineSchedule(model, plan, design);
    netlist = lowerToNetlist(model, plan, schedule, effort);
}

Netlist LoweredDesign::inCycles(int cycles) const {
    Target target = schedule.target;
    target.cycles = cycles;
    return pipelined(netlist, target);
}

Netlist LoweredDesign::atClock(double clockNs) const {
    Target target = schedule.target;
    target.clockNs = clockNs;
    return pipelined(netlist, target);
}

std::vector<PortCodes> LoweredDesign::samples(unsigned seed, int count) const {
    Dice dice(seed);
    std::vector<PortCodes> all(count);
    for (int sample = 0; sample < count; ++sample) {
        for (const NetPort& port : netlist.inputs) {
            std::vector<Wide>& codes = all[sample].emplace_back(port.elements.size());
            std::ranges::generate(codes,
                                  [&] { return randomCodeOf(dice, port.type, sample % 3 == 0 || dice.oneIn(8)); });
        }
    }
    return all;
}

std::vector<PortCodes> LoweredDesign::expected(const std::vector<PortCodes>& samples) const {
    std::vector<PortCodes> all;
    for (const PortCodes& sample : samples) {
        std::vector<std::vector<double>> reals(sample.size());
        for (int port = 0; port < sizeOf(sample); ++port) {
            for (const Wide code : sample[port]) {
                reals[port].push_back(toReal(code, netlist.inputs[port].type.fraction()));
            }
        }
        const SampleCodes codes = runScalarTwin(plan, {reals.begin(), reals.end()});
        PortCodes& outputs = all.emplace_back();
        for (const Port& port : plan.program.outputs) {
            outputs.emplace_back();
            for (int element = 0; element < plan.program.sizeOf(port.value); ++element) {
                outputs.back().push_back(codes[port.value][port.positionOf(element)]);
            }
        }
    }
    return all;
}

bool isRecurrent(const Model& model) {
    return std::ranges::any_of(
        model.layers, [](const Layer& layer) { return std::holds_alternative<layers::Recurrent>(layer.operation); });
}

} // namespace lutra::testing
