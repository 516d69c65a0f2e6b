#include "tests/core/hardware/verilog/verilog_projects.hpp"

#include "core/base/files.hpp"
#include "core/hardware/export/project_folder.hpp"
#include "tests/core/hardware/hls/projects.hpp"
#include "tests/support/random_models.hpp"

namespace lutra::testing {

Design forVerilog(Design design, const Setting& cycles) {
    design.set(Scope::model(), knobs::backend, std::string("verilog"));
    design.set(Scope::model(), knobs::cycles, cycles);
    return design;
}

std::vector<Array> extremeInputs(const Model& model, const Plan& plan, unsigned seed, std::size_t samples) {
    const std::size_t extremeSamples = (samples + 2) / 3;
    Dice dice(seed);
    std::vector<Array> arrays = randomInputs(model, seed, samples);
    for (std::size_t port = 0; port < arrays.size(); ++port) {
        const FixedType& type = plan.typeOf(plan.program.inputs[port].value);
        const std::size_t size = arrays[port].sampleSize();
        std::vector<double> values = arrays[port].toVector();
        for (std::size_t index = 0; index < extremeSamples * size; ++index) {
            values[index] = index < size || (index >= 2 * size && dice.oneIn(2)) ? type.lowest() : type.highest();
        }
        arrays[port] = Array(arrays[port].sampleShape(), std::move(values));
    }
    return arrays;
}

VerilogFolder::VerilogFolder(const FirmwareProject& project) : top_(project.top) {
    writeProject(project, path_);
}

::testing::AssertionResult VerilogFolder::succeeds(const std::vector<std::string>& command) const {
    const Simulation result = run(command, path_);
    return ::testing::AssertionResult(result.status == 0) << result.log;
}

::testing::AssertionResult VerilogFolder::make(const std::string& target) const {
    return succeeds({"make", "-s", target});
}

::testing::AssertionResult VerilogFolder::passesYosysCheck() const {
    return succeeds({"yosys", "-q", "-p",
                     fmt::format("read_verilog rtl/*.v; hierarchy -check -top {}; proc; check -assert", top_)});
}

std::string VerilogFolder::read(const std::string& file) const {
    return readFile(path_ / file);
}

void VerilogFolder::write(const std::string& file, std::string_view content) const {
    writeFileAtomically(path_ / file, content);
}

} // namespace lutra::testing
