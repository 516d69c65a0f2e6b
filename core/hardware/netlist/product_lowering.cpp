#include "core/base/utility.hpp"
#include "core/compile/program/element_reads.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/netlist/node_lowering.hpp"
#include "core/hardware/netlist/number_arithmetic.hpp"
#include "core/hardware/schedule/constant_matrices.hpp"

#include <algorithm>

namespace lutra::netlisting {

using namespace primitives;

namespace {

bool roundsAnyProduct(const SumMatrix& matrix, const std::vector<std::vector<Signal>>& uses, int fraction) {
    std::vector<int> finest(uses[0].size(), Dyadic::coarsest);
    for (const std::vector<Signal>& inputs : uses) {
        for (int i = 0; i < sizeOf(inputs); ++i) {
            finest[i] = std::max(finest[i], inputs[i].fraction());
        }
    }
    return std::ranges::any_of(matrix.outputs, [&](const std::vector<SumMatrix::Entry>& entries) {
        return std::ranges::any_of(entries, [&](const SumMatrix::Entry& entry) {
            return finest[entry.input] + entry.weight.fraction() > fraction;
        });
    });
}

/// By use, then by output.
std::vector<Deferred> exactSums(Workshop& workshop, SumMatrix matrix, std::vector<std::vector<Signal>> uses,
                                const std::function<bool(int, int)>& isNeeded) {
    const int outputs = sizeOf(matrix.outputs);
    const auto bank = std::make_shared<SumBank>(std::move(matrix), workshop.cells.source);
    std::vector<Deferred> sums;
    for (std::vector<Signal>& inputs : uses) {
        workshop.job.throwIfStopped();
        const int use = bank->addUse(std::move(inputs));
        for (int output = 0; output < outputs; ++output) {
            bank->at(use, output).isNeeded = isNeeded(use, output);
            sums.push_back(isNeeded(use, output) ? Deferred(bank, use, output) : Deferred());
        }
    }
    return sums;
}

/// Rounded products are not linear in the inputs, so only the multiples of each input are shared.
std::vector<Deferred> sumsOfRoundedProducts(Workshop& workshop, const SumMatrix& matrix,
                                            std::vector<std::vector<Signal>> uses, const FixedType& type) {
    SumMatrix singles{.effort = matrix.effort, .mayUseDsps = matrix.mayUseDsps};
    for (const std::vector<SumMatrix::Entry>& entries : matrix.outputs) {
        for (const SumMatrix::Entry& entry : entries) {
            singles.outputs.push_back({entry});
        }
    }
    const int useCount = sizeOf(uses);
    const std::vector<Deferred> products =
        exactSums(workshop, std::move(singles), std::move(uses), [](int, int) { return true; });
    std::vector<Deferred> sums;
    auto product = products.begin();
    for (int use = 0; use < useCount; ++use) {
        workshop.job.throwIfStopped();
        for (const std::vector<SumMatrix::Entry>& entries : matrix.outputs) {
            SignalTerms terms;
            for (const auto end = product + sizeOf(entries); product != end; ++product) {
                terms.append(roundedTerm(workshop, product->built(workshop), type.fraction(), type.rounding));
            }
            sums.push_back(Deferred::sumOf(workshop, terms));
        }
    }
    return sums;
}

} // namespace

NodeLowering::Numbers NodeLowering::sumsOf(const Node& node) {
    const bool hasOneConstant = hasConstantFactor(program_, node) && hasOneMatrix(program_, node) &&
                                !program_.isConstant(factorsOf(program_, node)->left);
    if (slicing_.rounds > 1 || (gathered_ == &node && !hasOneConstant)) {
        return sumsOfMultipliers(node, 1);
    }
    const auto* contract = std::get_if<Contract>(&node.primitive);
    return contract != nullptr ? sumsOf(*contract, node) : sumsOf(std::get<MatMul>(node.primitive), node);
}

NodeLowering::Numbers NodeLowering::sumsOf(const Contract& node, const Node& whole) {
    const std::vector<int> pixels = windowSources(program_.shapeOf(node.input), node.window);
    const int cells = cellCount(node.window);
    const int channels = program_.shapeOf(node.input).back();
    const int filters = program_.shapeOf(node.weights).back();
    const int groupChannels = channels / node.groups;
    const int groupFilters = filters / node.groups;
    Numbers sums(lanesOf(whole.output));
    for (int group = 0; group < node.groups; ++group) {
        const auto inputAt = [&](int use, int term) {
            const int cell = use * cells + term / groupChannels;
            const int pixel = gathered_ == &whole ? cell : pixels[cell];
            return pixel < 0 ? -1 : pixel * channels + group * groupChannels + term % groupChannels;
        };
        const auto filterAt = [&](int row, int output) { return row * filters + group * groupFilters + output; };
        multiply(whole,
                 {node.weights, node.input, cells * groupChannels, groupFilters, sizeOf(sums) / filters, filterAt,
                  inputAt, filterAt},
                 sums);
    }
    return sums;
}

NodeLowering::Numbers NodeLowering::sumsOf(const MatMul& node, const Node& whole) {
    if (!program_.isConstant(node.left) && !program_.isConstant(node.right)) {
        return sumsOfVariables(node, whole);
    }
    const int rows = program_.shapeOf(node.left)[1] / slicing_.turns;
    const int depth = program_.shapeOf(node.left)[2];
    const int columns = program_.shapeOf(node.right)[2];
    Numbers sums(lanesOf(whole.output));
    for (int batch = 0; batch < program_.shapeOf(node.left)[0]; ++batch) {
        const auto leftAt = [&](int row, int k) { return (batch * rows + row) * depth + k; };
        const auto rightAt = [&](int k, int column) { return (batch * depth + k) * columns + column; };
        const auto outputAt = [&](int row, int column) { return (batch * rows + row) * columns + column; };
        const auto swapped = [](const auto& at) { return [&at](int a, int b) { return at(b, a); }; };
        multiply(whole,
                 program_.isConstant(node.right)
                     ? MatrixLayout{node.right, node.left, depth, columns, rows, rightAt, leftAt, outputAt}
                     : MatrixLayout{node.left, node.right, depth, rows, columns, swapped(leftAt), swapped(rightAt),
                                    swapped(outputAt)},
                 sums);
    }
    return sums;
}

void NodeLowering::multiply(const Node& node, const MatrixLayout& layout, Numbers& sums) {
    const bool isDistributed = schedule_.productOf(node.output).strategy == Strategy::Distributed;
    SumMatrix matrix{.outputs = std::vector<std::vector<SumMatrix::Entry>>(layout.outputs),
                     .effort = isDistributed ? effort_ : AdderEffort::Greedy,
                     .mayUseDsps = !isDistributed};
    for (int term = 0; term < layout.terms; ++term) {
        for (int output = 0; output < layout.outputs; ++output) {
            if (const Wide code = plan_.codesOf(layout.weights)[layout.weightAt(term, output)]; code != 0) {
                matrix.outputs[output].push_back({term, Dyadic(code, plan_.typeOf(layout.weights).fraction())});
            }
        }
    }
    const ValueId accumulator = accumulatorOf(node);
    workshop_.cells.source = {node.layer, accumulator};
    std::vector<std::vector<Signal>> uses(layout.uses);
    for (int use = 0; use < layout.uses; ++use) {
        for (int term = 0; term < layout.terms; ++term) {
            const int element = layout.inputAt(use, term);
            uses[use].push_back(element < 0 ? Signal() : signalAt(layout.input, element));
        }
    }
    const FixedType& type = plan_.typeOf(accumulator);
    const auto isNeeded = [&](int use, int output) {
        return boundsOf(node.output)[layout.outputAt(use, output)].isLive();
    };
    Numbers results = roundsAnyProduct(matrix, uses, type.fraction())
                          ? sumsOfRoundedProducts(workshop_, matrix, std::move(uses), type)
                          : exactSums(workshop_, std::move(matrix), std::move(uses), isNeeded);
    for (int i = 0; i < sizeOf(results); ++i) {
        sums[layout.outputAt(i / layout.outputs, i % layout.outputs)] = std::move(results[i]);
    }
}

NodeLowering::Numbers NodeLowering::sumsOfVariables(const MatMul& node, const Node& whole) {
    const FixedType& type = plan_.typeOf(node.accumulator);
    ElementReads reads(program_, whole);
    Numbers sums(lanesOf(whole.output));
    for (int element = 0; element < sizeOf(sums); ++element) {
        if (!workOn(whole.output, element)) {
            continue;
        }
        const std::span<const ElementPlace> factors = reads.of(element);
        SignalTerms terms;
        for (std::size_t i = 0; i < factors.size(); i += 2) {
            const Signal a = signalAt(factors[i].value, factors[i].element);
            const Signal b = signalAt(factors[i + 1].value, factors[i + 1].element);
            terms.append(termOf(a, b, type, false));
        }
        sums[element] = Deferred::sumOf(workshop_, terms);
    }
    return sums;
}

SignalTerms NodeLowering::termOf(const Signal& a, const Signal& b, const FixedType& accumulator, bool prefersDsp) {
    const auto rounded = [&](const Deferred& product) {
        return roundedTerm(workshop_, product.built(workshop_), accumulator.fraction(), accumulator.rounding);
    };
    if (a.isConstant() || b.isConstant()) {
        return rounded(multiplied(workshop_, Deferred(a), Deferred(b), true));
    }
    const SignalTerms terms = (prefersDsp ? dspProduct : variableProduct)(workshop_.cells, a, b, workshop_.dspPorts);
    return a.fraction() + b.fraction() > accumulator.fraction() ? rounded(Deferred::sumOf(workshop_, terms)) : terms;
}

NodeLowering::Numbers NodeLowering::accumulated(const Node& node, Numbers sums) {
    const FixedType& type = plan_.typeOf(accumulatorOf(node));
    const ValueId bias = factorsOf(program_, node)->bias;
    const auto termAt = [&](int element) {
        const Dyadic term = at(bias, element % program_.sizeOf(bias)).range().low;
        return term.rounded(type.fraction(), type.rounding).codeAt(type.fraction());
    };
    for (int lane = 0; bias != noValue && lane < sizeOf(sums); ++lane) {
        workOn(node.output, lane);
        sums[lane] = added(workshop_, sums[lane], constantLane(node.output, lane, type.fraction(), termAt));
    }
    castEach(node.output, sums, [&](int) { return type; });
    return sums;
}

} // namespace lutra::netlisting
