#pragma once

#include "core/model/design/design.hpp"
#include "core/model/model.hpp"
#include "core/read/data/array.hpp"

#include <random>

namespace lutra::testing {

/// Seeded choices that are the same with every standard library.
class Dice {
public:
    explicit Dice(unsigned seed) : engine_(seed) {}

    /// Both ends included.
    int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
    bool oneIn(int chances) { return between(1, chances) == 1; }
    /// A float32 from -reach to reach.
    double real(double reach) { return static_cast<float>(reach * (static_cast<double>(engine_()) * 0x1p-31 - 1)); }
    template <typename Choice>
    Choice pick(std::initializer_list<Choice> choices) {
        return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
    }
    Tensor tensor(const Shape& shape, double reach);
    /// Any sign and modes, with a width in the range, and most often a few integer bits.
    FixedType type(int leastWidth, int mostWidth);
    /// Types of that kind for a shape, with some that have no bits. Half the time they share their modes.
    ElementTypes types(const Shape& shape, int mostWidth);

private:
    std::mt19937 engine_;
};

/// A small graph of about `layers` layers, with branches and perhaps several inputs and outputs. Consecutive seeds
/// start with different kinds of layer, so any `randomLayerKinds` of them cover all. With every fifth seed it is
/// withElementQuantisers.
Model randomModel(unsigned seed, int layers = 4);
inline constexpr unsigned randomLayerKinds = 17;

/// The same with a trained type for each element, or for each along some axes, after most layers.
Model withElementQuantisers(const Model& model, unsigned seed);

/// Numeric settings with which the model compiles, and with no type wider than `mostWidth`.
/// With every third seed it is withRandomLists.
Design randomDesign(const Model& model, unsigned seed, int mostWidth = 72);
/// The design with a type for each channel or element of many of its weights and values.
Design withRandomLists(Design design, const Model& model, unsigned seed, int mostWidth = 72);

/// One array an input: mostly small numbers, with some zeros, rounding ties and values that overflow.
std::vector<Array> randomInputs(const Model& model, unsigned seed, std::size_t samples);

} // namespace lutra::testing
