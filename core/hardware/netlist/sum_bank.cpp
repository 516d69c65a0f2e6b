#include "core/hardware/netlist/sum_bank.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/netlist/multipliers.hpp"

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

namespace lutra::netlisting {
namespace {

/// A use gets a graph of its own if sharing one would widen the inputs of either by more than this share.
constexpr double mostWaste = 0.1;
/// Uses get further graphs only while all of them have fewer weights than this, which bounds the search.
constexpr std::size_t mostGroupedWeights = 20'000;

/// The non-zero digits of a weight in its canonical signed form.
int signedDigitsOf(Wide weight) {
    const auto magnitude = static_cast<UnsignedWide>(weight < 0 ? -weight : weight);
    const UnsignedWide digits = (magnitude + (magnitude >> 1)) ^ (magnitude >> 1);
    return std::popcount(static_cast<std::uint64_t>(digits)) + std::popcount(static_cast<std::uint64_t>(digits >> 64));
}

/// A product that a DSP block computes, and which is then a further input of the graph.
struct BlockProduct {
    int input = 0;
    Wide weight = 0;
    auto operator<=>(const BlockProduct&) const = default;
};

/// Takes the hard products out of a problem. Those of one input whose weights differ by a shift or a sign are one.
std::vector<BlockProduct> takeBlockProducts(AdderProblem& problem) {
    std::vector<BlockProduct> taken;
    std::map<BlockProduct, int> inputs;
    for (AdderProblem::Output& output : problem.outputs) {
        for (AdderProblem::Product& product : output.products) {
            const CodeRange range = problem.inputs[product.input].range;
            const Wide odd = Dyadic(product.weight < 0 ? -product.weight : product.weight, 0).code();
            if (signedDigitsOf(odd) <= 2 || !isWorthDsp(bitsOf(range), signedBitLength(odd))) {
                continue;
            }
            const auto [found, isNew] = inputs.try_emplace({product.input, odd}, sizeOf(problem.inputs));
            if (isNew) {
                taken.push_back(found->first);
                problem.inputs.push_back({{range.low * odd, range.high * odd}});
            }
            product = {found->second, product.weight / odd};
        }
    }
    return taken;
}

Signal blockProduct(Workshop& workshop, const Signal& x, Wide weight) {
    if (x.isConstant()) {
        return Signal(x.range().low * Dyadic(weight, 0));
    }
    const SignalTerms pieces = dspProduct(workshop.cells, x, Signal(Dyadic(weight, 0)), workshop.dspPorts);
    Signal total;
    for (const SignalTerms::Term& term : pieces.terms) {
        total = add(workshop.cells, total, term.signal, term.isNegative);
    }
    return total.within(pieces.range);
}

NetRow rowOf(std::span<const BitField> fields, const std::vector<NetRow>& words) {
    NetRow row;
    for (const BitField& field : fields) {
        for (int i = 0; i < field.width; ++i) {
            const NetBit bit = field.word == BitField::zeros ? zeroBit : words[field.word][field.from + i];
            row.push_back(field.inverted ? ~bit : bit);
        }
    }
    return row;
}

/// Appends the result of each chain to the words of the inputs.
void addChains(CellBuilder& cells, const CarryChains& chains, std::vector<NetRow>& words) {
    for (const CarryChain& chain : chains.chains) {
        std::vector<NetRow> rows;
        for (const BitRow& row : chain.rows) {
            rows.push_back(rowOf(row, words));
        }
        words.push_back(cells.add(std::move(rows), rowOf({&chain.carry, 1}, words)[0]));
    }
}

} // namespace

int SumBank::addUse(std::vector<Signal> inputs) {
    std::vector<DyadicRange> ranges;
    for (const Signal& input : inputs) {
        ranges.push_back(input.range());
    }
    Use use;
    for (const std::vector<SumMatrix::Entry>& entries : matrix_.outputs) {
        Sum& sum = use.sums.emplace_back();
        for (const auto& [input, weight] : entries) {
            if (inputs[input].isConstant()) {
                sum.constantPart = sum.constantPart + ranges[input].low * weight;
            } else {
                sum.range = sum.range + ranges[input] * weight;
                sum.fraction = std::max(sum.fraction, inputs[input].fraction() + weight.fraction());
            }
        }
    }
    std::ranges::replace_if(inputs, &Signal::isConstant, Signal());
    use.inputs = std::move(inputs);
    uses_.push_back(std::move(use));
    return sizeOf(uses_) - 1;
}

bool SumBank::suits(const Group& group, const Use& use) const {
    const auto isAlike = [](const Sum& a, const Sum& b) { return a.isNeeded == b.isNeeded && a.offset == b.offset; };
    if (!std::ranges::equal(use.sums, uses_[group.uses[0]].sums, isAlike)) {
        return false;
    }
    // Inputs that only one side has cost the other little, since adders of zeros fold away.
    int own = 0;
    int theirs = 0;
    int shared = 0;
    for (int i = 0; i < sizeOf(use.inputs); ++i) {
        const Signal& input = use.inputs[i];
        if (const auto& [range, fraction] = group.inputs[i]; !input.isConstant() && range.low != range.high) {
            own += input.width();
            theirs += bitsOf(range.codesAt(fraction));
            shared += bitsOf(range.joined(input.range()).codesAt(std::max(fraction, input.fraction())));
        }
    }
    return shared <= (1 + mostWaste) * std::min(own, theirs);
}

std::vector<SumBank::Group> SumBank::groups() const {
    std::size_t weights = 0;
    for (const std::vector<SumMatrix::Entry>& entries : matrix_.outputs) {
        weights += entries.size();
    }
    constexpr std::size_t mostGroups = 64;
    std::vector<Group> groups;
    for (int index = 0; index < sizeOf(uses_); ++index) {
        const Use& use = uses_[index];
        auto group = std::ranges::find_if(groups, [&](const Group& other) { return suits(other, use); });
        if (group == groups.end()) {
            const bool hasRoom = groups.size() < mostGroups && (groups.size() + 1) * weights < mostGroupedWeights;
            if (groups.empty() || hasRoom) {
                groups.push_back({.inputs = std::vector<Group::Input>(use.inputs.size())});
            }
            group = groups.end() - 1;
        }
        for (int i = 0; i < sizeOf(use.inputs); ++i) {
            Group::Input& input = group->inputs[i];
            input.range = group->uses.empty() ? use.inputs[i].range() : input.range.joined(use.inputs[i].range());
            input.fraction = std::max(input.fraction, use.inputs[i].fraction());
        }
        group->uses.push_back(index);
    }
    return groups;
}

void SumBank::build(Workshop& workshop) {
    const CellSource reader = std::exchange(workshop.cells.source, source_);
    for (const Group& group : groups()) {
        build(workshop, group);
    }
    for (Use& use : uses_) {
        use.inputs = {};
    }
    workshop.cells.source = reader;
    isBuilt_ = true;
}

void SumBank::build(Workshop& workshop, const Group& group) {
    AdderProblem problem;
    for (const Group::Input& input : group.inputs) {
        problem.inputs.push_back({input.range.codesAt(input.fraction)});
    }
    // Each sum is posed on the coarsest grid that holds it.
    std::vector<int> fractions(matrix_.outputs.size(), Dyadic::coarsest);
    for (int output = 0; output < sizeOf(fractions); ++output) {
        AdderProblem::Output& posed = problem.outputs.emplace_back();
        if (std::ranges::none_of(group.uses, [&](int use) { return at(use, output).isNeeded; })) {
            continue;
        }
        const auto varies = [&](const SumMatrix::Entry& entry) {
            return group.inputs[entry.input].range != DyadicRange();
        };
        for (const auto& [input, weight] : matrix_.outputs[output] | std::views::filter(varies)) {
            fractions[output] = std::max(fractions[output], group.inputs[input].fraction + weight.fraction());
        }
        for (const auto& [input, weight] : matrix_.outputs[output] | std::views::filter(varies)) {
            posed.products.push_back({input, weight.codeAt(fractions[output] - group.inputs[input].fraction)});
        }
        posed.constant = at(group.uses[0], output).offset.codeAt(fractions[output]);
    }
    const std::vector<BlockProduct> blocks =
        matrix_.mayUseDsps ? takeBlockProducts(problem) : std::vector<BlockProduct>();
    const std::shared_ptr<const AdderGraph> graph = buildAdderGraph(problem, matrix_.effort, workshop.job);

    for (const int index : group.uses) {
        workshop.job.throwIfStopped();
        Use& use = uses_[index];
        std::vector<NetRow> words;
        const auto addWord = [&](const Signal& x, int fraction) {
            words.push_back(x.row(fraction, problem.inputs[words.size()].range.signedWidth()));
        };
        for (int i = 0; i < sizeOf(use.inputs); ++i) {
            addWord(use.inputs[i], group.inputs[i].fraction);
        }
        for (const auto& [input, weight] : blocks) {
            addWord(blockProduct(workshop, use.inputs[input], weight), group.inputs[input].fraction);
        }
        addChains(workshop.cells, graph->chains, words);
        for (int output = 0; output < sizeOf(use.sums); ++output) {
            if (Sum& sum = use.sums[output]; sum.isNeeded) {
                const CarryChains::Output& built = graph->chains.outputs[output];
                sum.offset = Dyadic(problem.outputs[output].constant, fractions[output]);
                const CodeRange codes = (sum.range + sum.offset).codesAt(fractions[output]);
                NetRow row = rowOf(built.bits, words);
                row.resize(std::max(sizeOf(row), bitsOf(codes)), built.range.low < 0 ? row.back() : zeroBit);
                sum.result = Signal(std::move(row), fractions[output], codes)
                                 .floored(std::max(sum.fraction, sum.offset.fraction()));
            }
        }
    }
}

} // namespace lutra::netlisting
