#pragma once

#include "core/compile/program/element_bounds.hpp"
#include "core/hardware/netlist/deferred.hpp"
#include "core/hardware/schedule/schedule.hpp"

namespace lutra::netlisting {

/// Turns the nodes of a Plan into cells, element by element. It follows the scalar twin.
class NodeLowering {
public:
    NodeLowering(const Plan& plan, const Schedule& schedule, AdderEffort effort, Workshop& workshop);

    NetPort input(const Port& port);
    void lower(const Node& node);
    NetPort output(const Port& port);

private:
    using Numbers = std::vector<Deferred>;

    /// Each gives the node's elements before the cast to its output's type.
    Numbers exactOf(const primitives::Elementwise& node, const Node& whole);
    Numbers exactOf(const primitives::Contract& node, const Node& whole);
    Numbers exactOf(const primitives::MatMul& node, const Node& whole);
    Numbers exactOf(const primitives::Reduce& node, const Node& whole);
    Numbers exactOf(const primitives::Table& node, const Node& whole);
    Numbers exactOf(const primitives::Gather& node, const Node& whole);
    /// Of a Move or a Concat.
    Numbers copiesOf(const Node& node);

    /// One constant matrix of a product, and where each of its uses reads and writes.
    struct MatrixLayout {
        ValueId weights = noValue;
        ValueId input = noValue;
        int terms = 0;
        int outputs = 0;
        int uses = 0;
        /// Each gives an element, of the weights, of the input or of the output. Padding is -1.
        std::function<int(int term, int output)> weightAt;
        std::function<int(int use, int term)> inputAt;
        std::function<int(int use, int output)> outputAt;
    };
    /// Writes the sums of the products, rounded as the accumulator does.
    void multiply(const Node& node, const MatrixLayout& layout, Numbers& sums);
    Numbers sumsOfVariables(const primitives::MatMul& node, const Node& whole);
    /// Adds the bias, and lets the accumulator overflow.
    Numbers accumulated(const Node& node, Numbers sums);
    Deferred sumOfCells(const Numbers& cells, const FixedType& type);
    Numbers rowsOf(const Node& node, ValueId input, ValueId rows, const TableIndex& index);

    /// Casts each element to its type. All are rounded before any is built, so that their sums learn their offsets.
    void castEach(ValueId value, Numbers& numbers, const std::function<FixedType(int)>& typeOf);
    /// Makes new cells those of an element, and tells whether it needs any.
    bool workOn(ValueId value, int element);
    Deferred at(ValueId value, int element) const;
    /// The element, built. Later readers get the same signal.
    Signal signalAt(ValueId value, int element);

    const Plan& plan_;
    const Program& program_;
    const Schedule& schedule_;
    AdderEffort effort_;
    Workshop& workshop_;
    std::shared_ptr<const ElementBounds> bounds_;
    /// By value, but not of constants.
    std::vector<Numbers> numbers_;
};

} // namespace lutra::netlisting
