#pragma once

#include "core/hardware/netlist/deferred.hpp"
#include "core/hardware/netlist/sequencer.hpp"
#include "core/hardware/netlist/slicing.hpp"
#include "core/hardware/schedule/schedule.hpp"

namespace lutra::netlisting {

/// Turns the nodes of a Plan into cells, lane by lane. It follows the scalar twin.
class NodeLowering {
public:
    NodeLowering(const Plan& plan, const Schedule& schedule, const ElementBounds& bounds, GraphEffort effort,
                 Workshop& workshop, const Slicing& slicing = {});

    NetPort input(const Port& port);
    void lower(const Node& node);
    NetPort output(const Port& port);

protected:
    using Numbers = std::vector<Deferred>;

    /// Each gives the node's lanes before the cast to its output's type.
    Numbers exactOf(const primitives::Elementwise& node, const Node& whole);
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
    /// Each gives the sums of a product's terms, which are rounded as the accumulator does.
    Numbers sumsOf(const Node& node);
    Numbers sumsOf(const primitives::Contract& node, const Node& whole);
    Numbers sumsOf(const primitives::MatMul& node, const Node& whole);
    void multiply(const Node& node, const MatrixLayout& layout, Numbers& sums);
    Numbers sumsOfVariables(const primitives::MatMul& node, const Node& whole);
    /// Those of one of so many steps, in which each multiplier takes another term.
    Numbers sumsOfMultipliers(const Node& node, int steps);
    struct MultiplierArray;
    /// What the multipliers get of a constant, and of a variable. The list repeats if positions share it.
    std::vector<Signal> storedFactors(const Node& node, int side, const MultiplierArray& array);
    std::vector<Signal> pickedFactors(const Node& node, int side, const MultiplierArray& array);
    SignalTerms termOf(const Signal& a, const Signal& b, const FixedType& accumulator, bool prefersDsp);
    /// Adds the bias, and lets the accumulator overflow.
    Numbers accumulated(const Node& node, Numbers sums);
    Deferred sumOfCells(const Numbers& cells, const FixedType& type);
    Numbers rowsOf(const Node& node, ValueId input, ValueId rows, const TableIndex& index);

    /// Casts a node's lanes to the type of its output, and settles them.
    void conclude(const Node& node, Numbers numbers);
    /// Makes the numbers those of a value, except in lanes that need no hardware.
    void settle(ValueId value, Numbers numbers);
    void castToOwnTypes(ValueId value, Numbers& numbers, const ElementTypes& types);
    /// Casts each lane to its type. All are rounded before any is built, so that their sums learn their offsets.
    void castEach(ValueId value, Numbers& numbers, const std::function<FixedType(int)>& typeOf);
    /// Makes new cells those of a lane, and tells whether it needs any.
    bool workOn(ValueId value, int lane);
    /// The element is one of the first turn.
    Deferred at(ValueId value, int element) const;
    /// The element, built. Later readers get the same signal.
    Signal signalAt(ValueId value, int element);

    int lanesOf(ValueId value) const { return slicing_.lanesOf(program_.sizeOf(value)); }
    int elementOf(ValueId value, int turn, int lane) const {
        return slicing_.elementOf(program_.sizeOf(value), turn, lane);
    }
    /// Those of a product or a Reduce in one turn.
    int positionsOf(const Node& node) const;
    const std::vector<ElementBound>& boundsOf(ValueId value);
    /// A lane of a value that has in each turn the code that `codeOf` gives for its element then.
    Deferred constantLane(ValueId value, int lane, int fraction, const std::function<Wide(int)>& codeOf);
    /// What `make` makes of the key that each turn has.
    Deferred byTurn(const std::vector<int>& keys, const std::function<Deferred(int)>& make);

    const Plan& plan_;
    const Program& program_;
    const Schedule& schedule_;
    AdderEffort effort_;
    Workshop& workshop_;
    const ElementBounds& bounds_;
    Slicing slicing_;
    Sequencer sequencer_;
    /// By value and lane, but not of constants.
    std::vector<Numbers> numbers_;
    std::map<ValueId, std::vector<ElementBound>> laneBounds_;
    /// A node that gets what each of its positions reads. That stands in `numbers_` for side 0, and here for side 1.
    const Node* gathered_ = nullptr;
    Numbers gatheredRight_;
};

} // namespace lutra::netlisting
