#include "core/hardware/adders/word_adders.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <queue>
#include <tuple>

namespace lutra::adders {

namespace {

/// A node in terms of the inputs, in their order. Terms may cancel, so only this gives an exact range.
struct LinearForm {
    std::vector<AdderProblem::Product> products;
    Wide constant = 0;

    void add(const LinearForm& other, const AdderTerm& term) {
        const Wide factor = shiftLeft(term.negative ? -1 : 1, term.shift);
        std::vector<AdderProblem::Product> merged;
        merged.reserve(products.size() + other.products.size());
        auto own = products.begin();
        for (const auto& [input, weight] : other.products) {
            while (own != products.end() && own->input < input) {
                merged.push_back(*own++);
            }
            const bool both = own != products.end() && own->input == input;
            merged.push_back({input, weight * factor + (both ? own++->weight : 0)});
        }
        merged.insert(merged.end(), own, products.end());
        products = std::move(merged);
        constant += other.constant * factor;
    }
};

class AdderCutter {
public:
    explicit AdderCutter(const SumList& list) : list_(list) {
        for (const AdderProblem::Input& input : list.inputs) {
            termOf_.push_back({.node = sizeOf(result_.nodes)});
            forms_.push_back({.products = {{sizeOf(result_.nodes), 1}}});
            result_.nodes.push_back({.range = input.range, .depth = input.depth});
            result_.ranges.push_back(input.range);
        }
    }

    WordAdders run(const Job& job) && {
        for (const Terms& terms : list_.shared) {
            job.throwIfStopped();
            const AdderTerm& term = termOf_.emplace_back(addUp(terms, 0));
            LinearForm form;
            form.add(forms_[term.node], term);
            result_.ranges.push_back(rangeOf(form));
        }
        for (const SumList::Output& output : list_.outputs) {
            job.throwIfStopped();
            const std::size_t first = forms_.size();
            result_.outputs.push_back(addUp(output.terms, output.constant));
            std::fill(forms_.begin() + first, forms_.end(), LinearForm{});
        }
        return std::move(result_);
    }

private:
    /// Stands for the constant among a sum's operands.
    static constexpr int constantOperand = -1;
    /// The depth and the top bit, by which operands are taken, and then the term.
    using Operand = std::tuple<int, int, int, int, bool>;

    Operand operandOf(const AdderTerm& term) const {
        const AdderNode& node = result_.nodes[term.node];
        return {node.depth, term.shift + wordWidth(node.range), term.node, term.shift, term.negative};
    }

    CodeRange rangeOf(const LinearForm& form) const {
        CodeRange range{form.constant, form.constant};
        for (const auto& [input, weight] : form.products) {
            addProduct(range, list_.inputs[input].range, weight);
        }
        return range;
    }

    AdderTerm addNode(AdderNode node) {
        const bool scalable = node.constant == 0 && !node.terms.empty();
        const int shift = scalable ? std::ranges::min(node.terms, {}, &AdderTerm::shift).shift : 0;
        LinearForm form{.constant = node.constant};
        for (AdderTerm& term : node.terms) {
            term.shift -= shift;
            form.add(forms_[term.node], term);
            node.depth = std::max(node.depth, result_.nodes[term.node].depth + 1);
        }
        node.range = rangeOf(form);
        forms_.push_back(std::move(form));
        result_.nodes.push_back(std::move(node));
        return {sizeOf(result_.nodes) - 1, shift};
    }

    AdderTerm addUp(const Terms& terms, Wide constant) {
        if (terms.empty()) {
            return addNode({.constant = constant});
        }
        std::priority_queue<Operand, std::vector<Operand>, std::greater<>> operands;
        for (const AdderTerm& term : terms) {
            const AdderTerm& value = termOf_[term.node];
            operands.push(operandOf({value.node, value.shift + term.shift, value.negative != term.negative}));
        }
        if (constant != 0) {
            operands.emplace(0, 0, constantOperand, 0, false);
        }
        const auto take = [&] {
            const auto [depth, top, node, shift, negative] = operands.top();
            operands.pop();
            return AdderTerm{node, shift, negative};
        };
        while (operands.size() > 1) {
            AdderNode adder;
            for (int count = operands.size() % 2 == 0 ? 2 : 3; count > 0; --count) {
                if (const AdderTerm term = take(); term.node == constantOperand) {
                    adder.constant = constant;
                } else {
                    adder.terms.push_back(term);
                }
            }
            operands.push(operandOf(addNode(std::move(adder))));
        }
        return take();
    }

    const SumList& list_;
    /// For each node of the list, its value among the adders.
    Terms termOf_;
    /// For each adder.
    std::vector<LinearForm> forms_;
    WordAdders result_;
};

} // namespace

WordAdders cutIntoAdders(const SumList& list, const Job& job) {
    return AdderCutter(list).run(job);
}

} // namespace lutra::adders
