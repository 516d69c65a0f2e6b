#pragma once

#include "core/read/data/data_set.hpp"

/// Splits rows into those that steer a choice and those that confirm it.
namespace lutra {

/// Shuffled, and then class by class, so that every nth row makes a fair sample of each.
std::vector<std::size_t> dealingOrder(const DataSet& data, int seed);
/// Takes up to `count` evenly spread rows out of `rows`.
std::vector<std::size_t> dealOut(std::vector<std::size_t>& rows, std::size_t count);

} // namespace lutra
