#include "core/base/utility.hpp"
#include "core/hardware/adders/sum_network.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {

AdderPrice guessAdderPrice(const AdderProblem& problem) {
    const adders::SumList digits = adders::signedDigits(problem);
    double luts = 0;
    double additions = 0;
    for (const adders::SumList::Output& output : digits.outputs) {
        const int top = adders::wordWidth(output.range);
        for (const AdderTerm& term : output.terms) {
            const int width = std::min(adders::varyingBits(digits.inputs[term.node].range), top - term.shift);
            luts += adders::termCost(width) * 0.6 / adders::lutCost;
            additions += 0.5;
        }
    }
    const adders::DepthLimit limit = adders::depthLimit(digits, problem.slack);
    return {std::llround(luts), std::llround(additions), limit.floor + limit.levels};
}

} // namespace lutra
