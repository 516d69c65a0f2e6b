#include "core/run/reference/reference.hpp"

#include "core/run/reference/float_routine.hpp"

namespace lutra {

std::vector<Array> runFloat(const Program& program, const std::vector<Array>& inputs, const Job& job) {
    const int lanes = lanesFor(program, checkInputs(program, inputs));
    return runRoutine(makeFloatRoutine(program, {.lanes = lanes}), program, inputs, job);
}

} // namespace lutra
