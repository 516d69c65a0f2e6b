#pragma once

#include "core/base/job.hpp"
#include "core/explore/diagnosis/difference.hpp"
#include "core/explore/diagnosis/distribution.hpp"
#include "core/explore/diagnosis/element_traces.hpp"
#include "core/explore/diagnosis/type_key.hpp"
#include "core/run/emulator/fixed_trace.hpp"

namespace lutra {

struct Model;

/// What one type of a design met on the data. A knob may type several values of its layer; this covers them all.
struct TypeTrace {
    TypeKey key;
    /// The value that overflowed most, or else the first.
    ValueId value = noValue;
    FixedType type;
    /// What the layer would compute here from its fixed-point inputs if it lost no bits itself.
    Distribution values;
    /// What the casts really did; for weights too.
    CastCounts counts;
    /// No input can bring anything beyond these to the cast.
    double provenLow = 0;
    double provenHigh = 0;
    /// The RMS error that the type causes, as a share of the RMS of the signal that it disturbs.
    CastError error;
    /// It types an input whose data overflows it and is all whole numbers.
    bool overflowsWithWholeNumbers = false;
    /// If the design sets a list of types, what each of them met. `type` is then their container.
    ElementTraces listed;
    /// What the list's elements without bits lose, in the measure of `error`.
    double pruningError = 0;

    double overflowShare() const;
    double vanishedShare() const;
};

/// A layer's lookups of one function.
struct TableTrace {
    int layer = 0;
    /// The knob that types the entries.
    std::string knob;
    TableFunction function = TableFunction::Sigmoid;
    int size = 0;
    Distribution inputs;
    /// The inputs that lay beyond the table.
    std::uint64_t beyond = 0;
    /// Against the function, in the samples on which the layer errs most: for inputs within the table and beyond it.
    Difference within;
    Difference outside;

    double beyondShare() const { return static_cast<double>(beyond) / static_cast<double>(inputs.count()); }
};

/// How far the rows of a softmax are from summing to 1.
struct RowSums {
    std::uint64_t rows = 0;
    double lowest = 1;
    double highest = 1;
    double deviations = 0;

    double meanDeviation() const { return rows > 0 ? deviations / static_cast<double>(rows) : 0; }
};

struct LayerTrace {
    struct Pair {
        float reference = 0;
        float fixed = 0;
    };

    /// Fixed point against float. Its count is 0 for a layer into which a normalisation is folded: that one has it.
    Difference total;
    /// Fixed point against the layer run in float on the same fixed-point inputs.
    Difference own;
    /// What its own error changes in the model's outputs, as a share of their RMS.
    double harm = 0;
    /// How far off the outputs were before that, in the same measure.
    double inheritedHarm = 0;
    /// A bounded, even choice of its outputs, with the worst of those that differ.
    std::vector<Pair> pairs;
    RowSums rowSums;
    /// `total` is against the user's own outputs for the layer.
    bool usesGivenReference = false;
};

struct OutputTrace {
    Difference difference;
    /// Whether any two neighbouring samples gave different values.
    bool floatVaries = false;
    bool fixedVaries = false;
    /// The samples whose largest value is shared by several elements, although float has a clear winner.
    std::uint64_t ties = 0;
};

/// A model in fixed point beside float, on some data. Its size does not depend on the number of samples.
struct Trace {
    std::shared_ptr<const Plan> plan;
    std::size_t samples = 0;
    double threshold = 0;
    /// One for each layer of the model, and one for each output.
    std::vector<LayerTrace> layers;
    std::vector<OutputTrace> outputs;
    /// In the order of the Program, and so of the layers.
    std::vector<TypeTrace> types;
    std::vector<TableTrace> tables;

    std::span<const TypeTrace> typesOf(int layer) const;
    std::span<const TableTrace> tablesOf(int layer) const;
    const TypeTrace* findType(const TypeKey& key) const;
    /// Whether the weights were retrained for what the type loses: it is a list, as a compression sets, and never
    /// wraps.
    bool isLearnt(const TypeTrace& type) const;
    /// The largest share of overflows in any of the layer's types, trained and learnt ones aside.
    double overflowShare(int layer) const;
    /// The largest relative difference of an output.
    double outputError() const;
    /// The first layer whose relative difference is above divergenceLimit, if any is.
    std::optional<int> firstDivergingLayer() const;
};

inline constexpr double divergenceLimit = 0.05;

/// A framework's own outputs of some layers, in the model file's layout, by index into Model::layers.
using LayerReferences = std::map<int, Array>;

struct TraceOptions {
    /// Values that differ from the reference by more than this are counted.
    double threshold = 0.05;
    /// They stand in for Lutra's float. Only as many samples are traced as all of them have.
    LayerReferences references;
    /// Only the first so many are traced.
    std::optional<std::size_t> samples;
};

/// Runs float and fixed point side by side over one array an input, in one pass.
Trace traceModel(const Model& model, std::shared_ptr<const Plan> plan, const std::vector<Array>& inputs,
                 const TraceOptions& options = {}, const Job& job = {});

} // namespace lutra
