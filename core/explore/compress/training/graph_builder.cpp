#include "core/explore/compress/training/graph_builder.hpp"

#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra::training {

ScalarBuilder::ScalarBuilder() {
    number(1);
    add(ScalarOp::Kind::One, {});
    zero_ = add(ScalarOp::Kind::Sum, {});
    constants_[number(0).parameter] = zero_;
}

int ScalarBuilder::parameter(float value, ParameterTraits traits) {
    graph_.parameters.push_back(traits);
    values_.push_back(value);
    return sizeOf(values_) - 1;
}

int ScalarBuilder::lockedType(const FixedType& type) {
    graph_.lockedTypes.push_back(type);
    return sizeOf(graph_.lockedTypes) - 1;
}

int ScalarBuilder::grid(const ScalarGrid& grid) {
    graph_.grids.push_back(grid);
    return sizeOf(graph_.grids) - 1;
}

int ScalarBuilder::list(std::vector<float> entries) {
    lists_.push_back(std::move(entries));
    return sizeOf(lists_) - 1;
}

ScalarTerm ScalarBuilder::number(double value) {
    const auto [known, isNew] = numbers_.emplace(static_cast<float>(value), 0);
    if (isNew) {
        known->second = parameter(known->first);
    }
    return {oneOp, known->second};
}

ScalarTerm ScalarBuilder::input(int column) {
    return add(ScalarOp::Kind::Input, {}, column);
}

ScalarTerm ScalarBuilder::sum(const std::vector<ScalarTerm>& terms) {
    std::vector<ScalarTerm> kept = terms;
    std::erase_if(kept, [&](ScalarTerm term) { return isZero(term); });
    if (kept.size() <= 1) {
        return kept.empty() ? number(0) : kept.front();
    }
    return add(ScalarOp::Kind::Sum, kept);
}

ScalarTerm ScalarBuilder::scaled(ScalarTerm a, double factor) {
    return product(a, number(factor));
}

ScalarTerm ScalarBuilder::product(ScalarTerm a, ScalarTerm b) {
    if (isNumber(a) || (a.op == oneOp && b.op != oneOp)) {
        std::swap(a, b);
    }
    if (b.op != oneOp) {
        return add(ScalarOp::Kind::Product, {computed(a), computed(b)});
    }
    if (b.parameter == oneParameter) {
        return a;
    }
    if (isFixed(a) && isFixed(b)) {
        return {a.op, number(values_[a.parameter] * values_[b.parameter]).parameter};
    }
    return isZero(a) ? a : ScalarTerm{computed(a).op, b.parameter};
}

ScalarTerm ScalarBuilder::select(ScalarTerm a, ScalarTerm b, ScalarTerm c, ScalarTerm d) {
    if (isNumber(a) && isNumber(b)) {
        return values_[a.parameter] > values_[b.parameter] ? c : d;
    }
    const ScalarTerm tested = isNumber(a) ? b : a;
    const bool isStair = (isNumber(a) || isNumber(b)) && (isNumber(c) || isNumber(d)) && c != tested && d != tested;
    const ScalarTerm first = computed(a);
    const ScalarTerm second = computed(b);
    const auto branch = [&](ScalarTerm term) { return term == a ? first : (term == b ? second : computed(term)); };
    return add(isStair ? ScalarOp::Kind::Stair : ScalarOp::Kind::Select, {first, second, branch(c), branch(d)});
}

ScalarTerm ScalarBuilder::function(TableFunction function, ScalarTerm a) {
    return add(ScalarOp::Kind::Function, {computed(a)}, static_cast<int>(function));
}

ScalarTerm ScalarBuilder::lookUp(int list, ScalarTerm a) {
    return add(ScalarOp::Kind::Lookup, {computed(a)}, list);
}

ScalarTerm ScalarBuilder::quantised(int grid, ScalarTerm a) {
    // A grid without a sign rectifies by itself.
    const bool skips = !graph_.grids[grid].isSigned && isRectified(a);
    return add(ScalarOp::Kind::Quantise, {skips ? graph_.termsOf(graph_.ops[a.op]).front() : computed(a)}, grid);
}

ScalarTerm ScalarBuilder::computed(ScalarTerm a) {
    if (a.parameter == oneParameter) {
        return a;
    }
    if (a.op != oneOp) {
        return add(ScalarOp::Kind::Sum, {a});
    }
    const auto [known, isNew] = constants_.emplace(a.parameter, a);
    if (isNew) {
        known->second = add(ScalarOp::Kind::Sum, {a});
    }
    return known->second;
}

bool ScalarBuilder::isRectified(ScalarTerm a) const {
    const ScalarOp& op = graph_.ops[a.op];
    const std::span<const ScalarTerm> terms = graph_.termsOf(op);
    return a.parameter == oneParameter && op.kind == ScalarOp::Kind::Select && terms[0] == terms[2] &&
           terms[1] == zero_ && terms[3] == zero_;
}

int ScalarBuilder::learntGridOf(ScalarTerm a) const {
    const ScalarOp& op = graph_.ops[a.op];
    const bool isOnGrid = a.parameter == oneParameter && op.kind == ScalarOp::Kind::Quantise;
    return isOnGrid && graph_.roleOf(graph_.grids[op.detail].step) == ParameterRole::Step ? op.detail : -1;
}

void ScalarBuilder::narrow(int grid, const FixedType& type) {
    ScalarGrid& own = graph_.grids[grid];
    values_[own.step] = std::max(values_[own.step], static_cast<float>(type.step()));
    values_[own.reach] = std::min(values_[own.reach], static_cast<float>(type.highest() + type.step()));
    own.isSigned = own.isSigned && type.isSigned;
}

void ScalarBuilder::setOutputs(std::vector<ScalarTerm>& outputs) {
    for (ScalarTerm& output : outputs) {
        output = computed(output);
        graph_.outputs.push_back(output.op);
    }
    graph_.firstOfLoss = sizeOf(graph_.ops);
}

ScalarNetwork ScalarBuilder::finish(ScalarTerm loss) && {
    add(ScalarOp::Kind::Sum, {loss});
    graph_.lists = std::make_shared<const std::vector<std::vector<float>>>(std::move(lists_));
    std::vector<bool> multiplies(values_.size());
    for (const ScalarTerm& term : graph_.terms) {
        multiplies[term.parameter] = multiplies[term.parameter] || term.op != oneOp;
    }
    for (int parameter = 0; parameter < sizeOf(values_); ++parameter) {
        if (graph_.roleOf(parameter) == ParameterRole::Weight && !multiplies[parameter]) {
            graph_.parameters[parameter].role = ParameterRole::Bias;
        }
    }
    const std::vector<bool> everyWeight(values_.size(), true);
    return {livePart(graph_, values_, everyWeight), std::move(values_)};
}

ScalarTerm ScalarBuilder::add(ScalarOp::Kind kind, const std::vector<ScalarTerm>& terms, int detail) {
    graph_.ops.push_back({kind, sizeOf(graph_.terms), sizeOf(terms), detail});
    graph_.terms.insert(graph_.terms.end(), terms.begin(), terms.end());
    return {sizeOf(graph_.ops) - 1, oneParameter};
}

} // namespace lutra::training
