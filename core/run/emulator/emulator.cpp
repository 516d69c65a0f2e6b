#include "core/run/emulator/emulator.hpp"

#include "core/run/emulator/fixed_routine.hpp"

namespace lutra {

std::vector<Array> emulate(const Plan& plan, const std::vector<Array>& inputs, const Job& job) {
    return runRoutine(makeFixedRoutine(plan), plan.program, inputs, job);
}

} // namespace lutra
