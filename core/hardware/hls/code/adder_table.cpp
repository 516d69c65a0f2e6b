#include "core/hardware/hls/code/adder_table.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <stdexcept>

namespace lutra::hls {
namespace {

/// A value of the table, shifted and perhaps negated, and the width that it then has.
struct TableOperand {
    int number = 0;
    int shift = 0;
    int bits = 1;
};

using TableOperands = std::vector<TableOperand>;

class AdderTableWriter {
public:
    explicit AdderTableWriter(const ProductGraphs& graphs) : graphs_(graphs) {
        for (const MatrixGraph& matrix : graphs.matrices) {
            for (const auto& graph : {matrix.graph, matrix.sums}) {
                constants_ += graph ? countConstants(*graph) : 0;
            }
        }
        constants_ = std::max(constants_, 1);
    }

    AdderTable write() && {
        std::vector<TableOperands> results;
        for (int index = 0; index < sizeOf(graphs_.matrices); ++index) {
            results.push_back(addGraph(*graphs_.matrices[index].graph, inputsOfMatrix(index)));
        }
        table_.firstRounded = table_.rows();
        for (int index = 0; index < sizeOf(results); ++index) {
            if (graphs_.matrices[index].sums) {
                round(results[index]);
            }
        }
        table_.endRounded = table_.rows();
        for (int index = 0; index < sizeOf(results); ++index) {
            if (const auto& sums = graphs_.matrices[index].sums) {
                results[index] = addGraph(*sums, std::move(results[index]));
            }
        }
        for (const TableOperands& sums : results) {
            for (const TableOperand& sum : sums) {
                addRow({sum}, sum.bits);
            }
        }
        table_.constants.resize(constants_);
        return std::move(table_);
    }

private:
    static int countConstants(const AdderGraph& graph) {
        return static_cast<int>(
            std::ranges::count_if(graph.nodes, [](const AdderNode& node) { return node.constant != 0; }));
    }

    static TableOperand operandOf(const AdderTerm& term, const TableOperands& nodes) {
        const TableOperand& node = nodes[term.node];
        return {term.negative ? -node.number : node.number, node.shift + term.shift,
                node.bits + term.shift + (term.negative ? 1 : 0)};
    }

    int firstConstant() const { return 1 + sizeOf(graphs_.matrices) * graphs_.terms; }

    TableOperands inputsOfMatrix(int index) {
        const MatrixGraph& matrix = graphs_.matrices[index];
        TableOperands inputs;
        for (int term = 0; term < graphs_.terms; ++term) {
            const int bits = matrix.graph->nodes[term].range.signedWidth();
            inputs.push_back({1 + index * graphs_.terms + term, -matrix.zeroBits[term], bits});
            makeRoomFor(bits + matrix.zeroBits[term]);
        }
        return inputs;
    }

    /// `nodes` are its inputs. Returns its outputs.
    TableOperands addGraph(const AdderGraph& graph, TableOperands nodes) {
        for (const AdderNode& node : std::span(graph.nodes).subspan(nodes.size())) {
            TableOperands operands;
            for (const AdderTerm& term : node.terms) {
                operands.push_back(operandOf(term, nodes));
            }
            if (node.constant != 0) {
                operands.push_back({firstConstant() + sizeOf(table_.constants), 0, signedBitLength(node.constant)});
                table_.constants.push_back(node.constant);
            }
            nodes.push_back(addRow(operands, node.range.signedWidth()));
        }
        TableOperands outputs;
        for (const AdderTerm& output : graph.outputs) {
            outputs.push_back(operandOf(output, nodes));
        }
        return outputs;
    }

    void round(TableOperands& products) {
        makeRoomFor(graphs_.droppedBits);
        for (TableOperand& product : products) {
            product = addRow({product}, std::max(product.bits - graphs_.droppedBits, 1) + 1);
        }
    }

    TableOperand addRow(const TableOperands& operands, int bits) {
        const int number = firstConstant() + constants_ + table_.rows();
        const std::size_t end = table_.cells.size() + AdderTable::columns;
        table_.cells.push_back(bits);
        makeRoomFor(bits);
        for (const TableOperand& operand : operands) {
            table_.cells.insert(table_.cells.end(), {operand.number, operand.shift});
            makeRoomFor(operand.bits);
        }
        table_.cells.resize(end);
        return {number, 0, bits};
    }

    /// For the sum of three operands of this width.
    void makeRoomFor(int bits) { table_.wordBits = std::max(table_.wordBits, bits + 2); }

    const ProductGraphs& graphs_;
    int constants_ = 0;
    AdderTable table_;
};

} // namespace

AdderTable adderTableOf(const ProductGraphs& graphs) {
    if (graphs.matrices.empty()) {
        throw std::logic_error("no code can be written from a quick schedule");
    }
    return AdderTableWriter(graphs).write();
}

} // namespace lutra::hls
