#include "core/run/emulator/emulator.hpp"

#include "core/run/emulator/fixed_routine.hpp"

namespace lutra {

std::vector<Array> emulate(const Plan& plan, const std::vector<Array>& inputs, const Job& job) {
    const int lanes = lanesFor(plan.program, checkInputs(plan.program, inputs));
    return runRoutine(makeFixedRoutine(plan, {.lanes = lanes}), plan.program, inputs, job);
}

} // namespace lutra
