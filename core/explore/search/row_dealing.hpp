#pragma once

#include "core/read/data/data_set.hpp"

/// Splits rows into those that steer a choice and those that confirm it.
namespace lutra {

/// Shuffled, and then class by class, so that every nth row makes a fair sample of each.
std::vector<std::size_t> dealingOrder(const DataSet& data, int seed);
/// Takes about `count` evenly spread rows out of `rows`, which are in dealing order, or all if there are no more.
/// A class that would get only a few gives more, up to `largestShare` of its rows.
std::vector<std::size_t> dealOut(const DataSet& data, std::vector<std::size_t>& rows, std::size_t count,
                                 double largestShare);
/// A factor on the weight of each dealt row, by which the classes get the shares that they have in all of the data.
/// Empty if they have those already.
std::vector<double> mixRestorers(const DataSet& data, std::span<const std::size_t> dealt);

} // namespace lutra
