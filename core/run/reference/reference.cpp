#include "core/run/reference/reference.hpp"

#include "core/run/reference/float_routine.hpp"

namespace lutra {

std::vector<Array> runFloat(const Program& program, const std::vector<Array>& inputs, const Job& job) {
    return runRoutine(makeFloatRoutine(program), program, inputs, job);
}

} // namespace lutra
