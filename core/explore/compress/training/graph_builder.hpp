#pragma once

#include "core/compile/program/table.hpp"
#include "core/explore/compress/training/scalar_graph.hpp"

#include <map>

namespace lutra::training {

/// A graph with the values of its parameters.
struct ScalarNetwork {
    ScalarGraph graph;
    std::vector<float> values;
};

/// Makes a ScalarGraph from expressions. An expression is a term, so a constant or a scaling needs no operation.
class ScalarBuilder {
public:
    ScalarBuilder();

    int parameter(float value, ParameterTraits traits = {});
    int lockedType(const FixedType& type);
    int grid(const ScalarGrid& grid);
    int list(std::vector<float> entries);

    ScalarTerm number(double value);
    ScalarTerm input(int column);
    ScalarTerm sum(const std::vector<ScalarTerm>& terms);
    ScalarTerm scaled(ScalarTerm a, double factor);
    ScalarTerm difference(ScalarTerm a, ScalarTerm b) { return sum({a, scaled(b, -1)}); }
    ScalarTerm product(ScalarTerm a, ScalarTerm b);
    /// a > b ? c : d
    ScalarTerm select(ScalarTerm a, ScalarTerm b, ScalarTerm c, ScalarTerm d);
    ScalarTerm function(TableFunction function, ScalarTerm a);
    ScalarTerm lookUp(int list, ScalarTerm a);
    ScalarTerm quantised(int grid, ScalarTerm a);
    /// The same number as the result of an operation, for one that is read often.
    ScalarTerm computed(ScalarTerm a);
    /// Whether this is the larger of something and zero.
    bool isRectified(ScalarTerm a) const;
    /// The learnt grid that has just been applied to this, or -1.
    int learntGridOf(ScalarTerm a) const;
    /// Makes a grid no finer and no longer than a type.
    void narrow(int grid, const FixedType& type);

    /// All that is made after this belongs to the loss.
    void setOutputs(std::vector<ScalarTerm>& outputs);
    /// Weights that multiply nothing become biases.
    ScalarNetwork finish(ScalarTerm loss) &&;

private:
    ScalarTerm add(ScalarOp::Kind kind, const std::vector<ScalarTerm>& terms, int detail = 0);
    bool isFixed(ScalarTerm a) const { return graph_.roleOf(a.parameter) == ParameterRole::Fixed; }
    bool isNumber(ScalarTerm a) const { return a.op == oneOp && isFixed(a); }
    bool isZero(ScalarTerm a) const { return isFixed(a) && values_[a.parameter] == 0; }

    ScalarGraph graph_;
    std::vector<float> values_;
    std::vector<std::vector<float>> lists_;
    std::map<float, int> numbers_;
    /// The operation that computes each constant, by its parameter.
    std::map<int, ScalarTerm> constants_;
    ScalarTerm zero_;
};

} // namespace lutra::training
