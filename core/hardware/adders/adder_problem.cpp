#include "core/hardware/adders/adder_problem.hpp"

namespace lutra {

AdderProblem separateProducts(const AdderProblem& problem) {
    AdderProblem separate{.inputs = problem.inputs, .slack = problem.slack};
    for (const AdderProblem::Output& output : problem.outputs) {
        for (const AdderProblem::Product& product : output.products) {
            separate.outputs.push_back({.products = {product}});
        }
    }
    return separate;
}

} // namespace lutra
