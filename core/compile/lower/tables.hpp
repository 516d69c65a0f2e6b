#pragma once

#include "core/compile/lower/layer_context.hpp"

namespace lutra::lowering {

inline constexpr int defaultTableSize = 1024;

/// A function to look up, and how its entries and its results are typed.
struct TableRequest {
    TableFunction function = TableFunction::Sigmoid;
    ValueId input = noValue;
    /// The most entries.
    int size = defaultTableSize;
    Typing entries;
    Typing result;
};

/// A request that reads the layer's knobs `table` and `table_size`.
TableRequest tableRequest(const LayerContext& context, TableFunction function, ValueId input, const Typing& result,
                          int automaticSize = defaultTableSize);

/// Evenly spaced entries over the part of [low, high] that the input can reach; a value reads the nearest.
ValueId coveringTable(const LayerContext& context, const TableRequest& request, double low, double high);
/// Entries evenly spaced within each octave, from `low` up to the largest input, or `high` if that is less.
ValueId logarithmicTable(const LayerContext& context, const TableRequest& request, double low, double high);

/// hls4ml's table of a sigmoid, tanh, softplus, softsign, or the tail of an elu or selu.
ValueId hls4mlActivationTable(const LayerContext& context, const TableRequest& request);
/// hls4ml's table for a softmax, indexed by the leading bits of the input's type. The size is a power of two.
ValueId leadingBitsTable(const LayerContext& context, const TableRequest& request);
/// hls4ml's table of 1 / sqrt(x + epsilon), for x below 2^-rangePower.
ValueId hls4mlVarianceTable(const LayerContext& context, const TableRequest& request, int rangePower, double epsilon);

} // namespace lutra::lowering
