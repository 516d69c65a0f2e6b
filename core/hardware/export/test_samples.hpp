#pragma once

#include "core/base/job.hpp"
#include "core/hardware/schedule/schedule.hpp"
#include "core/read/data/array.hpp"

namespace lutra {

inline constexpr std::size_t defaultTestSamples = 16;

/// What the test bench runs on.
struct TestInputs {
    /// One array an input of the model; none at all means seeded random inputs.
    std::vector<Array> arrays;
    /// How many to take from the start.
    std::size_t samples = defaultTestSamples;

    /// How many the test bench runs.
    std::size_t count() const;
    /// "16 samples of the data".
    std::string describe() const;
};

/// A sample a line: each tensor in turn, flattened in the model file's layout.
struct SampleFiles {
    std::string inputs;
    /// The emulator's outputs.
    std::string expected;
};

using SpellCode = std::function<std::string(Wide code, const FixedType& type)>;

/// Throws an Error if the inputs do not fit the model.
SampleFiles writeSamples(const Model& model, const Plan& plan, const TestInputs& inputs, const SpellCode& spell,
                         const Job& job);

} // namespace lutra
