#include "core/reference/reference.hpp"

#include "core/reference/float_routine.hpp"

namespace lutra {

std::vector<Array> runFloat(const Program& program, const std::vector<Array>& inputs, const Job& job) {
    return runRoutine(makeFloatRoutine(program), program, inputs, job);
}

} // namespace lutra
