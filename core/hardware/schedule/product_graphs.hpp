#pragma once

#include "core/hardware/adders/adder_graph.hpp"
#include "core/hardware/schedule/schedule.hpp"

namespace lutra {

/// The shifts and adds that stand for one constant matrix. They give its sums as codes of the accumulator's fraction,
/// before the accumulator's overflow mode acts. A sum that no output of the model needs may be a constant.
struct MatrixGraph {
    /// Input t of `graph` is the code of term t without this many low bits, which are always zero.
    std::vector<int> zeroBits;
    /// It has one output a sum, unless there is `sums`. Its input ranges hold at every position, and for padding.
    std::shared_ptr<const AdderGraph> graph;
    /// Given if the accumulator rounds each term. Then `graph` gives single products, each of which loses
    /// ProductGraphs::droppedBits by the accumulator's rounding mode, and is then the input of the same number here.
    std::shared_ptr<const AdderGraph> sums;
};

/// Where the elements of a tensor lie that matrix m, in its use u, has as item i.
struct GraphStrides {
    int matrix = 0;
    int use = 0;
    int item = 1;

    int at(int m, int u, int i) const { return m * matrix + u * use + i * item; }
};

/// The graphs of a distributed product. A Contract has one matrix a group, which is used at each output pixel; its
/// terms are the window's cells in row-major order, each with the group's channels. A MatMul has one matrix for each
/// item of its batch, which is used for each row of the left factor, or for each column of the right if the left is
/// constant.
struct ProductGraphs {
    /// None if the effort is quick, and under the Verilog back end, whose netlist has graphs of its own.
    std::vector<MatrixGraph> matrices;
    /// The factor that the graphs read.
    ValueId input = noValue;
    /// The terms and the sums of one matrix, and how often it is used for one sample, or for one step of a Scan.
    int terms = 1;
    int outputs = 1;
    int uses = 1;
    /// Of `input`. For a Contract the uses are those of its input's pixels, and the items those of one cell.
    GraphStrides inputStrides;
    GraphStrides outputStrides;
    /// The sums include the bias, if there is one. Otherwise it changes from use to use, and is still to be added.
    bool holdsBias = true;
    /// The bits of a product below the accumulator's step.
    int droppedBits = 0;

    /// Of one use of every matrix, with the greatest depth. Without graphs it is a guess.
    AdderPrice price;
    /// The products that are rounded one by one in one use of every matrix.
    std::int64_t roundedTerms = 0;
    /// If there are any: a guess of the LUTs with an accumulator that rounds none.
    std::int64_t lutsIfExact = 0;
};

/// What it costs that a product's accumulator rounds each term, as words that go between "the accumulator" and
/// "with an exact one".
std::string costOfRoundedTerms(const ProductGraphs& graphs);

/// Gives each distributed product of the schedule its graphs. Throws an Error that names a layer that is too large.
void addGraphs(const Model& model, const Plan& plan, GraphEffort effort, const Job& job, Schedule& schedule);

} // namespace lutra
