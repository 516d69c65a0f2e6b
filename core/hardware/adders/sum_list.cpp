#include "core/hardware/adders/sum_list.hpp"

#include "core/base/error.hpp"
#include "core/base/number/fixed_type.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::adders {

namespace {

double magnitudeOf(Wide code) {
    return std::abs(static_cast<double>(code));
}

/// A bound of every partial sum of the output.
double magnitudeOf(const AdderProblem& problem, const AdderProblem::Output& output) {
    double magnitude = magnitudeOf(output.constant);
    for (const auto& [input, weight] : output.products) {
        const CodeRange& range = problem.inputs[input].range;
        magnitude += magnitudeOf(weight) * std::max(magnitudeOf(range.low), magnitudeOf(range.high));
    }
    return magnitude;
}

/// The same sum with one product for each input that varies, in the inputs' order.
AdderProblem::Output tidied(const AdderProblem& problem, AdderProblem::Output output) {
    std::ranges::sort(output.products, {}, &AdderProblem::Product::input);
    std::vector<AdderProblem::Product> products;
    for (const AdderProblem::Product& product : output.products) {
        const CodeRange& range = problem.inputs[product.input].range;
        if (range.low == range.high) {
            output.constant += range.low * product.weight;
        } else if (!products.empty() && products.back().input == product.input) {
            products.back().weight += product.weight;
        } else {
            products.push_back(product);
        }
    }
    output.products = std::move(products);
    return output;
}

Wide wrapped(Wide code, int bits) {
    return shiftLeft(code, 128 - bits) >> (128 - bits);
}

void appendDigits(int input, Wide weight, Terms& terms) {
    for (int shift = 0; weight != 0; ++shift, weight >>= 1) {
        if ((weight & 1) != 0) {
            const bool negative = (weight & 2) != 0;
            terms.push_back({input, shift, negative});
            weight += negative ? 1 : -1;
        }
    }
}

SumList::Output digitsOf(const AdderProblem& problem, const AdderProblem::Output& output) {
    SumList::Output sum{.constant = output.constant, .range = {output.constant, output.constant}};
    for (const auto& [input, weight] : output.products) {
        addProduct(sum.range, problem.inputs[input].range, weight);
    }
    const bool wraps = output.bits > 0 && output.bits < wordWidth(sum.range);
    for (const auto& [input, weight] : output.products) {
        appendDigits(input, wraps ? wrapped(weight, output.bits) : weight, sum.terms);
    }
    if (wraps) {
        const Wide half = Wide{1} << (output.bits - 1);
        sum.constant = wrapped(sum.constant, output.bits);
        sum.range = {-half, half - 1};
    }
    return sum;
}

} // namespace

SumList signedDigits(const AdderProblem& problem) {
    constexpr int mostBitsShared = 100;
    SumList list{.inputs = problem.inputs};
    for (const AdderProblem::Output& output : problem.outputs) {
        const double magnitude = magnitudeOf(problem, output);
        if (magnitude >= std::ldexp(1.0, maxWidth)) {
            fail("A sum of products needs more than {} bits. Narrow its inputs or its weights.", maxWidth);
        }
        list.huge = list.huge || magnitude >= std::ldexp(1.0, mostBitsShared);
        list.outputs.push_back(digitsOf(problem, tidied(problem, output)));
    }
    return list;
}

Load loadOf(const SumList& digits, const SumList::Output& output, const DepthLimit& limit) {
    Load load = output.constant != 0 ? 1 : 0;
    for (const AdderTerm& term : output.terms) {
        load += loadOf(limit.depthAbove(digits.inputs[term.node]));
    }
    return load;
}

DepthLimit depthLimit(const SumList& digits, int slack) {
    // More levels than these change next to nothing, and loads would overflow.
    constexpr int mostLevels = 8;
    DepthLimit limit;
    for (const SumList::Output& output : digits.outputs) {
        for (const AdderTerm& term : output.terms) {
            limit.floor = std::max(limit.floor, digits.inputs[term.node].depth - mostLevels);
        }
    }
    // Sharing needs about twice the room, which the last level may have to spare. Then no level is added for it.
    const Load room = slack > 0 ? 2 * loadOf(std::min(slack, mostLevels) - 1) : 1;
    for (const SumList::Output& output : digits.outputs) {
        limit.levels = std::max(limit.levels, depthOf(room * loadOf(digits, output, limit)));
    }
    return limit;
}

} // namespace lutra::adders
