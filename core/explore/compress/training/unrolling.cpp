#include "core/explore/compress/training/unrolling.hpp"

#include "core/base/utility.hpp"
#include "core/run/block/geometry.hpp"

#include <algorithm>

namespace lutra::training {
namespace {

using namespace primitives;

class Unroller {
public:
    Unroller(const Program& program, const UnrollingHooks& hooks, ScalarBuilder& builder)
        : program_(program), hooks_(hooks), builder_(builder), elements_(program.values.size()) {}

    void define(ValueId value, ScalarTerms terms) {
        hooks_.cast(value, terms);
        elements_[value] = std::move(terms);
    }

    void run(std::span<const Node> nodes) {
        for (const Node& node : nodes) {
            ScalarTerms terms = std::visit([&](const auto& primitive) { return of(primitive, node); }, node.primitive);
            if (node.output != noValue) {
                define(node.output, std::move(terms));
            }
        }
    }

    const ScalarTerms& at(ValueId value) {
        if (elements_[value].empty()) {
            elements_[value] = hooks_.constant(value);
        }
        return elements_[value];
    }

    ScalarTerms at(const std::vector<Port>& ports) {
        ScalarTerms terms;
        for (const Port& port : ports) {
            for (int element = 0; element < program_.sizeOf(port.value); ++element) {
                terms.push_back(at(port.value)[port.positionOf(element)]);
            }
        }
        return terms;
    }

private:
    /// The elements of a factor, each of which is read many times.
    ScalarTerms factor(ValueId value) {
        ScalarTerms terms = at(value);
        for (ScalarTerm& term : terms) {
            term = term.op == oneOp ? term : builder_.computed(term);
        }
        return terms;
    }

    ScalarTerm biasedSum(ScalarTerms products, ValueId bias, std::size_t element) {
        if (bias != noValue) {
            products.push_back(at(bias)[element % at(bias).size()]);
        }
        return builder_.sum(products);
    }

    ScalarTerm apply(Elementwise::Op op, const ScalarTerms& x) {
        using enum Elementwise::Op;
        switch (op) {
        case Cast:
        case Quantise:
            return x[0];
        case Add:
            return builder_.sum(x);
        case Subtract:
            return builder_.difference(x[0], x[1]);
        case Multiply:
            return builder_.product(x[0], x[1]);
        case Maximum:
            return builder_.select(x[0], x[1], x[0], x[1]);
        case Minimum:
            return builder_.select(x[0], x[1], x[1], x[0]);
        case IfGreater:
            break;
        }
        return builder_.select(x[0], x[1], x[2], x[3]);
    }

    ScalarTerms of(const Elementwise& elementwise, const Node& node) {
        std::vector<ScalarTerms> operands(program_.sizeOf(node.output));
        for (const ValueId operand : elementwise.operands) {
            auto next = operands.begin();
            for (const int source : broadcastSources(program_.shapeOf(operand), program_.shapeOf(node.output))) {
                (next++)->push_back(at(operand)[source]);
            }
        }
        ScalarTerms out;
        for (const ScalarTerms& x : operands) {
            out.push_back(apply(elementwise.op, x));
        }
        return out;
    }

    ScalarTerms of(const Contract& contract, const Node&) {
        const Patches patches(program_, contract);
        const ScalarTerms input = factor(contract.input);
        const ScalarTerms& weights = at(contract.weights);
        std::vector<int> rows(patches.depth);
        ScalarTerms out;
        for (int patch = 0; patch < patches.count; ++patch) {
            patches.listRows(patch, rows.data());
            for (int own = 0; own < patches.groupFilters; ++own) {
                const int filter = patches.firstFilter(patch) + own;
                ScalarTerms products;
                for (int i = 0; i < patches.depth; ++i) {
                    if (rows[i] >= 0) {
                        products.push_back(builder_.product(input[rows[i]], weights[i * patches.filters + filter]));
                    }
                }
                out.push_back(biasedSum(std::move(products), contract.bias, out.size()));
            }
        }
        return out;
    }

    ScalarTerms of(const MatMul& product, const Node& node) {
        const MatrixShape shape = matrixShapeOf(program_, product);
        const ScalarTerms left = factor(product.left);
        const ScalarTerms right = factor(product.right);
        ScalarTerms out;
        for (int element = 0; element < program_.sizeOf(node.output); ++element) {
            ScalarTerms products;
            for (int i = 0; i < shape.depth; ++i) {
                products.push_back(builder_.product(left[shape.firstLeft(element) + i],
                                                    right[shape.firstRight(element) + i * shape.columns]));
            }
            out.push_back(biasedSum(std::move(products), product.bias, element));
        }
        return out;
    }

    ScalarTerm reduced(Reduce::Op op, const ScalarTerms& cells) {
        if (op == Reduce::Op::Sum || op == Reduce::Op::Mean) {
            return builder_.scaled(builder_.sum(cells), op == Reduce::Op::Sum ? 1 : 1.0 / sizeOf(cells));
        }
        ScalarTerm extreme = cells.front();
        for (const ScalarTerm& cell : std::span(cells).subspan(1)) {
            extreme =
                apply(op == Reduce::Op::Max ? Elementwise::Op::Maximum : Elementwise::Op::Minimum, {extreme, cell});
        }
        return extreme;
    }

    ScalarTerms of(const Reduce& reduce, const Node&) {
        const Pools pools(program_, reduce);
        ScalarTerms out;
        for (int pixel = 0; pixel < pools.count(); ++pixel) {
            for (int channel = 0; channel < pools.channels; ++channel) {
                ScalarTerms cells;
                for (const int row : pools.cellsOf(pixel)) {
                    cells.push_back(at(reduce.input)[row + channel]);
                }
                out.push_back(reduced(reduce.op, cells));
            }
        }
        return out;
    }

    ScalarTerms of(const Table& table, const Node&) {
        ScalarTerms out;
        for (const ScalarTerm& x : at(table.input)) {
            out.push_back(builder_.function(table.function, x));
        }
        return out;
    }

    ScalarTerms of(const Move& move, const Node&) {
        ScalarTerms out;
        for (const int source : moveSources(move, program_.shapeOf(move.input))) {
            out.push_back(source < 0 ? builder_.number(0) : at(move.input)[source]);
        }
        return out;
    }

    ScalarTerms of(const Concat& concat, const Node& node) {
        ScalarTerms out(program_.sizeOf(node.output));
        for (const ConcatPiece& piece : concatPieces(program_, concat)) {
            std::copy_n(at(concat.operands[piece.operand]).begin() + piece.firstRow, piece.rows,
                        out.begin() + piece.outputRow);
        }
        return out;
    }

    ScalarTerms of(const Gather& gather, const Node&) {
        const Tensor& rows = *program_.values[gather.rows].constant;
        std::vector<int> lists;
        for (int column = 0; column < rows.shape().back(); ++column) {
            const Tensor entries = rows.taken(1, {column});
            lists.push_back(builder_.list({entries.values().begin(), entries.values().end()}));
        }
        ScalarTerms out;
        for (const ScalarTerm& x : at(gather.input)) {
            for (const int list : lists) {
                out.push_back(builder_.lookUp(list, x));
            }
        }
        return out;
    }

    ScalarTerms of(const Scan& scan, const Node& node) {
        const int steps = program_.shapeOf(scan.sequence).front();
        const int width = program_.sizeOf(scan.step);
        for (const Scan::State& state : scan.states) {
            elements_[state.last] = state.initial == noValue
                                        ? ScalarTerms(program_.sizeOf(state.current), builder_.number(0))
                                        : at(state.initial);
        }
        ScalarTerms out(node.output == noValue ? 0 : program_.sizeOf(node.output));
        for (int step = 0; step < steps; ++step) {
            const auto first = at(scan.sequence).begin() + (scan.readsBackwards ? steps - 1 - step : step) * width;
            elements_[scan.step].assign(first, first + width);
            for (const Scan::State& state : scan.states) {
                elements_[state.current] = at(state.last);
            }
            run(scan.body);
            for (const Scan::State& state : scan.states) {
                elements_[state.last] = at(state.next);
            }
            if (scan.emitted != noValue) {
                const int place = scan.writesBackwards ? steps - 1 - step : step;
                std::ranges::copy(at(scan.emitted), out.begin() + place * program_.sizeOf(scan.emitted));
            }
        }
        return out;
    }

    const Program& program_;
    const UnrollingHooks& hooks_;
    ScalarBuilder& builder_;
    std::vector<ScalarTerms> elements_;
};

} // namespace

UnrolledPorts unroll(const Program& program, const ScalarTerms& inputs, const UnrollingHooks& hooks,
                     ScalarBuilder& builder) {
    Unroller unroller(program, hooks, builder);
    auto next = inputs.begin();
    for (const Port& port : program.inputs) {
        ScalarTerms stored(program.sizeOf(port.value));
        for (int element = 0; element < sizeOf(stored); ++element) {
            stored[port.positionOf(element)] = *next++;
        }
        unroller.define(port.value, std::move(stored));
    }
    unroller.run(program.nodes);
    return {unroller.at(program.inputs), unroller.at(program.outputs)};
}

} // namespace lutra::training
