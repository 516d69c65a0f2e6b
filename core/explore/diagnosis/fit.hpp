#pragma once

#include "core/base/job.hpp"
#include "core/compile/program/table.hpp"
#include "core/explore/diagnosis/distribution.hpp"
#include "core/explore/diagnosis/type_key.hpp"
#include "core/model/design/design.hpp"
#include "core/read/data/array.hpp"

#include <optional>

namespace lutra {

struct Model;

/// What one type has to hold.
struct Demand {
    Distribution values;
    /// No data can give values beyond these.
    double lowest = -std::numeric_limits<double>::infinity();
    double highest = std::numeric_limits<double>::infinity();
    /// If all values lie on a coarse grid, as whole numbers do: its fractional bits.
    std::optional<int> exactFraction;
    /// They are the data itself.
    bool isInput = false;
    /// They are the model's outputs, whose order a clip would lose.
    bool isOutput = false;
    bool feedsSoftmax = false;
    /// If they select rows of a table, how many it has. They then get the bits for that, whatever the width.
    int rows = 0;
};

/// The values of every type of a model on some data, in float. Measured once, they serve every width.
struct Ranges {
    std::map<TypeKey, Demand> demands;
    /// For activations' tables, by the knob of their size: the RMS slope of the function over the RMS of its results.
    std::map<std::pair<TypeKey, TableFunction>, double> steepness;
    std::size_t samples = 0;
};

/// `design` without the settings that a fit replaces: types, and the sizes and forms of tables, settled ones too.
Design withoutPrecision(Design design);

/// Runs the model over one array an input. Of `design`, only what changes the lowering matters, such as folding.
Ranges measureRanges(const Model& model, const Design& design, const std::vector<Array>& inputs, const Job& job = {});

/// The same for the types that are open in a design with no settings.
Ranges measureOpenRanges(const Model& model, const std::vector<Array>& inputs, const Job& job = {});

inline constexpr int leastFitBits = 2;
inline constexpr int mostFitBits = 32;

struct FitOptions {
    int weightBits = 16;
    int valueBits = 16;

    static FitOptions ofWidth(int bits) { return {bits, bits}; }
};

/// The narrowest integer type that holds these whole numbers, if one of a fit's widths does.
std::optional<FixedType> integerTypeFor(double low, double high);
/// The same, if the values are data and all whole.
std::optional<FixedType> wholeNumberType(const Demand& demand);

/// The rounding, saturating type of at most this width that loses least of these values, and of others like them.
FixedType fittedType(const Demand& demand, int width);

/// `design` with every type of weights and values, and the size of each activation's table, fitted;
/// accumulators and the entries of tables are left to follow them.
/// Locked settings, trained quantisers and all that affects only the hardware stay.
/// Throws an Error for a width out of range.
Design fitDesign(const Model& model, const Design& design, const Ranges& ranges, const FitOptions& options = {});

} // namespace lutra
