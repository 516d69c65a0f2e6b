#include "core/hardware/schedule/product_graphs.hpp"

#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/schedule/constant_matrices.hpp"
#include "core/hardware/schedule/products.hpp"

#include <algorithm>

namespace lutra {
namespace {

/// Beyond so many weights in one product, its graph takes minutes to build, and no FPGA holds it.
constexpr std::int64_t mostGraphWeights = 1 << 18;

/// In a design of more adders than this, a search would take minutes, so the greedy graphs stand.
constexpr std::int64_t mostSearchedAdders = 50'000;

/// What is to be built for one MatrixGraph.
struct MatrixProblem {
    std::vector<int> zeroBits;
    AdderProblem graph;
    std::optional<AdderProblem> sums;
    /// Given with `sums`: the guess for an accumulator that rounds no term.
    AdderPrice priceIfExact;
};

bool roundsBySign(Rounding rounding) {
    return rounding == Rounding::TrnZero || rounding == Rounding::RndZero || rounding == Rounding::RndInf;
}

/// The low bits of a sum that decide the node's output, or 0 if all do.
int decidingBitsOf(const Plan& plan, const Node& node) {
    const BoundValue& sum = plan.values[accumulatorOf(node)];
    const BoundValue& result = plan.values[node.output];
    if (sum.type.overflow != Overflow::Wrap) {
        return 0;
    }
    const int kept = result.type.integer + sum.type.fraction();
    const bool resultWraps =
        result.mayOverflow && result.type.overflow == Overflow::Wrap && !roundsBySign(result.type.rounding);
    if (resultWraps && kept > 0 && kept < sum.type.width) {
        return kept;
    }
    return sum.mayOverflow ? sum.type.width : 0;
}

AdderProblem withoutWrapping(AdderProblem problem) {
    for (AdderProblem::Output& sum : problem.outputs) {
        sum.bits = 0;
    }
    return problem;
}

class ProblemMaker {
public:
    ProblemMaker(const Plan& plan, const Node& node, const ConstantMatrices& matrices)
        : matrices_(matrices), layout_(matrices.layout()), sum_(plan.typeOf(accumulatorOf(node))),
          bits_(decidingBitsOf(plan, node)),
          addedBits_(sum_.fraction() + layout_.droppedBits - plan.typeOf(layout_.input).fraction() -
                     plan.typeOf(matrices.constant()).fraction()) {
        if (const ValueId bias = factorsOf(plan.program, node).value().bias; bias != noValue) {
            biasFraction_ = plan.typeOf(bias).fraction();
        }
    }

    MatrixProblem problemOf(int index) const {
        std::vector<int> zeroBits;
        AdderProblem products;
        for (int term = 0; term < layout_.terms; ++term) {
            products.inputs.push_back({matrices_.term(index, term).significantRange()});
            zeroBits.push_back(matrices_.term(index, term).zeroBits);
        }
        for (int output = 0; output < layout_.outputs; ++output) {
            AdderProblem::Output& sum = products.outputs.emplace_back(AdderProblem::Output{
                .constant = alignCode(matrices_.bias(index, output), biasFraction_, sum_.fraction(), sum_.rounding),
                .bits = bits_});
            for (int term = 0; term < layout_.terms; ++term) {
                if (const Wide weight = matrices_.weight(index, term, output); weight != 0) {
                    sum.products.push_back({term, shiftLeft(weight, addedBits_ + zeroBits[term])});
                }
            }
        }
        if (!losesBits(products)) {
            return {zeroBits, atAccumulatorsStep(std::move(products))};
        }
        return {zeroBits, separateProducts(products), sumsOfRounded(products),
                guessAdderPrice(withoutWrapping(products))};
    }

private:
    bool losesBits(const AdderProblem& products) const {
        const auto isCut = [&](const AdderProblem::Product& product) {
            return shiftLeft(roundCode(product.weight, layout_.droppedBits, Rounding::Trn), layout_.droppedBits) !=
                   product.weight;
        };
        return std::ranges::any_of(products.outputs, [&](const AdderProblem::Output& sum) {
            return std::ranges::any_of(sum.products, isCut);
        });
    }

    AdderProblem atAccumulatorsStep(AdderProblem products) const {
        for (AdderProblem::Output& sum : products.outputs) {
            for (AdderProblem::Product& product : sum.products) {
                product.weight = roundCode(product.weight, layout_.droppedBits, Rounding::Trn);
            }
        }
        return products;
    }

    AdderProblem sumsOfRounded(const AdderProblem& products) const {
        AdderProblem sums{.outputs = products.outputs};
        for (AdderProblem::Output& sum : sums.outputs) {
            for (AdderProblem::Product& product : sum.products) {
                const CodeRange& input = products.inputs[product.input].range;
                const Wide first = roundCode(input.low * product.weight, layout_.droppedBits, sum_.rounding);
                const Wide last = roundCode(input.high * product.weight, layout_.droppedBits, sum_.rounding);
                product = {sizeOf(sums.inputs), 1};
                sums.inputs.push_back({{std::min(first, last), std::max(first, last)}});
            }
        }
        return sums;
    }

    const ConstantMatrices& matrices_;
    const ProductGraphs& layout_;
    FixedType sum_;
    int bits_;
    /// The bits by which the accumulator's step is finer than a product's.
    int addedBits_;
    int biasFraction_ = 0;
};

void requireBuildable(const Layer& layer, const ConstantMatrices& matrices) {
    const std::int64_t weights = std::ranges::count_if(matrices.liveCodes(), [](Wide code) { return code != 0; });
    if (weights > mostGraphWeights) {
        fail("{0}: its {1} weights are too many for the distributed strategy, which takes up to {2}; set "
             "{0}:strategy=resource with a reuse factor",
             layer.name, weights, mostGraphWeights);
    }
}

void addPrice(AdderPrice& total, const AdderPrice& first, const AdderPrice& second = {}) {
    total.luts += first.luts + second.luts;
    total.adders += first.adders + second.adders;
    total.depth = std::max(total.depth, first.depth + second.depth);
}

/// A distributed product on its way to its graphs.
struct PosedProduct {
    const Node* node = nullptr;
    ProductGraphs graphs;
    std::vector<MatrixProblem> problems;
};

PosedProduct pose(const Plan& plan, const Node& node, const ConstantMatrices& matrices) {
    PosedProduct product{&node, matrices.layout()};
    const ProblemMaker maker(plan, node, matrices);
    for (int index = 0; index < matrices.count(); ++index) {
        const MatrixProblem& problem = product.problems.emplace_back(maker.problemOf(index));
        product.graphs.roundedTerms += problem.sums ? sizeOf(problem.sums->inputs) : 0;
        product.graphs.lutsIfExact += problem.priceIfExact.luts;
        addPrice(product.graphs.price, guessAdderPrice(problem.graph),
                 problem.sums ? guessAdderPrice(*problem.sums) : AdderPrice{});
    }
    return product;
}

void searchGraphs(std::vector<PosedProduct>& products, const Job& job) {
    std::vector<std::pair<const AdderProblem*, std::shared_ptr<const AdderGraph>*>> tasks;
    std::int64_t adders = 0;
    for (PosedProduct& product : products) {
        adders += product.graphs.price.adders;
        product.graphs.matrices.resize(product.problems.size());
        for (int index = 0; index < sizeOf(product.problems); ++index) {
            const MatrixProblem& problem = product.problems[index];
            MatrixGraph& matrix = product.graphs.matrices[index];
            matrix.zeroBits = problem.zeroBits;
            tasks.emplace_back(&problem.graph, &matrix.graph);
            if (problem.sums) {
                tasks.emplace_back(&*problem.sums, &matrix.sums);
            }
        }
    }
    // The largest start first, so that no thread is left alone with one at the end.
    std::ranges::stable_sort(tasks, std::greater(),
                             [](const auto& task) { return task.first->inputs.size() * task.first->outputs.size(); });
    const AdderEffort effort = adders > mostSearchedAdders ? AdderEffort::Greedy : AdderEffort::Searched;
    parallelFor(tasks.size(), job, [&](std::size_t index, int) {
        *tasks[index].second = buildAdderGraph(*tasks[index].first, effort, job.quiet());
    });
    for (PosedProduct& product : products) {
        product.graphs.price = {};
        for (const MatrixGraph& matrix : product.graphs.matrices) {
            addPrice(product.graphs.price, matrix.graph->price, matrix.sums ? matrix.sums->price : AdderPrice{});
        }
    }
}

} // namespace

std::string costOfRoundedTerms(const ProductGraphs& graphs) {
    return fmt::format("rounds each of {} terms, so its sums share no adders. They take about {} LUTs, against {}",
                       graphs.roundedTerms, graphs.price.luts, graphs.lutsIfExact);
}

void addGraphs(const Model& model, const Plan& plan, GraphEffort effort, const Job& job, Schedule& schedule) {
    std::vector<PosedProduct> products;
    Notices rounded;
    for (const Node* node : nodesWithBodies(plan.program)) {
        if (!factorsOf(plan.program, *node) || schedule.productOf(node->output).strategy != Strategy::Distributed) {
            continue;
        }
        job.throwIfStopped();
        const ConstantMatrices matrices(plan, *schedule.bounds, *node);
        if (effort == GraphEffort::Full && !schedule.target.isVerilog()) {
            requireBuildable(model.layers[node->layer], matrices);
        }
        if (const ProductGraphs& graphs = products.emplace_back(pose(plan, *node, matrices)).graphs;
            graphs.roundedTerms > 0) {
            rounded.push_back(fmt::format("{0}: its accumulator {1} with {0}:{2}=auto, which gives other bits",
                                          model.layers[node->layer].name, costOfRoundedTerms(graphs),
                                          plan.program.values[accumulatorOf(*node)].knob));
        }
    }
    addFirstNotices(std::move(rounded), "accumulators round each term", schedule.notices);
    if (effort == GraphEffort::Full && !schedule.target.isVerilog()) {
        searchGraphs(products, job);
    }
    schedule.isQuick = effort == GraphEffort::Quick && !products.empty();
    for (PosedProduct& product : products) {
        schedule.products[schedule.productIndices[product.node->output]].graphs =
            std::make_shared<const ProductGraphs>(std::move(product.graphs));
    }
}

} // namespace lutra
