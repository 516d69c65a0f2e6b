#include "core/read/keras/qkeras/value_quantisers.hpp"

#include "core/base/utility.hpp"
#include "core/read/keras/activations.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

namespace lutra::keras {
namespace {

/// The most bits of a quantiser that is no grid, and so has one comparison a level.
constexpr int maxStaircaseBits = 10;

Activation stepped(const std::string& name, StepQuantiser steps) {
    return {.name = name, .quantiser = std::move(steps)};
}

/// The staircase of a function that is constant between its breakpoints.
Activation staircaseOf(const QuantiserSpec& spec, const std::set<double>& breakpoints,
                       const std::function<double(double)>& function) {
    const double beyond = 2 * std::max(-*breakpoints.begin(), *breakpoints.rbegin()) + 1;
    StepQuantiser steps{.levels = {function(-beyond)}};
    for (auto point = breakpoints.begin(); point != breakpoints.end(); ++point) {
        const double next = std::next(point) == breakpoints.end() ? beyond : *std::next(point);
        if (const double level = function((*point + next) / 2); level != steps.levels.back()) {
            steps.edges.push_back({*point, function(*point) == level});
            steps.levels.push_back(level);
        }
    }
    return stepped(spec.name, std::move(steps));
}

/// The staircase of `levelOf(n)`, where n is x / step rounded to even and lies within +-2^bits.
Activation roundingStaircase(const QuantiserSpec& spec, double step, const std::function<double(double)>& levelOf) {
    if (spec.bits() > maxStaircaseBits) {
        fail("{} with these arguments is supported up to {} bits, not {}", spec.name, maxStaircaseBits, spec.bits());
    }
    std::set<double> breakpoints;
    for (int n = -(1 << spec.bits()); n <= 1 << spec.bits(); ++n) {
        breakpoints.insert((n + 0.5) * step);
    }
    return staircaseOf(spec, breakpoints, [&](double x) { return levelOf(std::nearbyint(x / step)); });
}

FixedType saturating(int width, int integer, bool isSigned, bool symmetric = false) {
    return {width, integer, isSigned, Rounding::RndConv, symmetric && isSigned ? Overflow::SatSym : Overflow::Sat};
}

double positiveAlpha(const QuantiserSpec& spec) {
    const double alpha = spec.number("alpha").value_or(1);
    if (alpha <= 0) {
        fail("the argument 'alpha' of {} is {}; expected a positive number", spec.name, alpha);
    }
    return alpha;
}

std::optional<int> exponentOf(double powerOfTwo) {
    const int exponent = std::ilogb(powerOfTwo);
    return std::ldexp(1.0, exponent) == powerOfTwo ? std::optional(exponent) : std::nullopt;
}

Activation signOf(const std::string& name, double low, double high) {
    return stepped(name, {{{0, true}}, {low, high}});
}

/// alpha * grid(x): unlike a scale, alpha does not divide the input first.
Activation quantisedBits(const QuantiserSpec& spec) {
    const double alpha = positiveAlpha(spec);
    FixedType type = gridTypeOf(spec);
    if (type.width == 1 && type.isSigned) {
        return signOf(spec.name, -alpha, alpha);
    }
    const std::optional<int> shift = exponentOf(alpha);
    if (!shift) {
        return roundingStaircase(spec, type.step(), [&](double n) {
            return static_cast<float>(alpha * std::clamp(n * type.step(), type.lowest(), type.highest()));
        });
    }
    type.integer += *shift;
    Activation activation = alpha == 1 ? Activation() : Activation{.function = Function::Clamp, .slope = alpha};
    activation.quantiser = GridQuantiser{type};
    return activation;
}

Activation quantisedLinear(const QuantiserSpec& spec) {
    const double alpha = positiveAlpha(spec);
    GridQuantiser grid{gridTypeOf(spec)};
    if (grid.type.width == 1 && grid.type.isSigned) {
        return signOf(spec.name, -alpha * grid.type.step() / 2, alpha * grid.type.step() / 2);
    }
    if (const std::optional<int> shift = exponentOf(alpha)) {
        grid.type.integer += *shift;
    } else {
        grid.scale = Tensor::scalar(alpha);
    }
    return {.quantiser = grid};
}

Activation quantisedHardSwish(const QuantiserSpec& spec) {
    if (spec.number("relu_shift").value_or(3) != 3 || spec.number("relu_upper_bound").value_or(6) != 6 ||
        positiveAlpha(spec) != 1 || spec.bits() == 1) {
        fail("quantized_hswish is supported with relu_shift=3, relu_upper_bound=6, alpha=1 and two bits or more");
    }
    return {.function = Function::HardSwish, .quantiser = GridQuantiser{gridTypeOf(spec)}};
}

/// The staircase of `levelOf(r)`, where r = 2 * round(m * hard_sigmoid(x / 2^integer)) / m - 1 and m = 2^fraction.
Activation sigmoidStaircase(const QuantiserSpec& spec, int fraction, const std::function<double(double)>& levelOf) {
    // With fewer bits m / 2 is odd or broken, which would move the ties.
    if (fraction < 2) {
        fail("{} with these arguments needs more than {} bits", spec.name, spec.bits());
    }
    const double step = std::ldexp(2.0, -fraction);
    const double range = std::ldexp(1.0, spec.integerBits());
    return roundingStaircase(spec, step * range, [&](double n) {
        return static_cast<float>(range * levelOf(std::clamp(n * step, -1.0, 1.0)));
    });
}

/// quantized_relu with use_sigmoid rounds to twice its step, and ends one step below its range.
Activation sigmoidRelu(const QuantiserSpec& spec) {
    const double range = std::ldexp(1.0, spec.integerBits());
    const double highest = 1 - std::ldexp(1.0, -spec.bits());
    if (spec.bits() == 1) {
        return stepped(spec.name, {{{range / 2, true}}, {0, range * highest}});
    }
    if (spec.bits() <= maxStaircaseBits) {
        return sigmoidStaircase(spec, spec.bits(), [&](double r) { return std::clamp(r, 0.0, highest); });
    }
    GridQuantiser grid{saturating(spec.bits(), spec.integerBits() + 1, false)};
    grid.cap = range * highest;
    return {.function = Function::Relu, .ceiling = range, .quantiser = grid};
}

Activation quantisedRelu(const QuantiserSpec& spec) {
    const double slope = spec.number("negative_slope").value_or(0);
    const int sign = slope != 0 ? 1 : 0;
    GridQuantiser grid{saturating(spec.bits(), spec.integerBits() + sign, sign != 0)};
    if (sign != 0) {
        grid.low = -std::ldexp(slope, spec.integerBits());
    }
    const double bound = spec.flag("is_quantized_clip", true) ? 0 : spec.number("relu_upper_bound").value_or(0);
    if (bound != 0 && bound < grid.type.highest()) {
        grid.high = bound;
    }
    for (const std::optional<double>& limit : {grid.low, grid.high}) {
        if (limit && (spec.flag("use_sigmoid") || slope < 0 || slope > 1 || std::fmod(*limit, grid.type.step()) != 0)) {
            fail("the negative_slope or relu_upper_bound of quantized_relu leads to values that its bits do not hold");
        }
    }
    if (spec.flag("use_sigmoid")) {
        return sigmoidRelu(spec);
    }
    return {.function = Function::Relu, .slope = slope, .quantiser = grid};
}

Activation quantisedUlaw(const QuantiserSpec& spec) {
    const double u = spec.number("u").value_or(255);
    if (u <= 0) {
        fail("the argument 'u' of quantized_ulaw is {}; expected a positive number", u);
    }
    const FixedType range = saturating(spec.bits(), 1, true, spec.flag("symmetric"));
    return sigmoidStaircase(spec, spec.bits() - 1, [&](double r) {
        const double companded = std::copysign(std::log1p(u * std::abs(r)) / std::log1p(u), r);
        return std::clamp(companded, range.lowest(), range.highest());
    });
}

Activation quantisedTanh(const QuantiserSpec& spec) {
    Activation activation = spec.flag("use_real_tanh") ? Activation::of(Function::Tanh) : *qkerasFunction("hard_tanh");
    activation.quantiser = GridQuantiser{saturating(spec.bits(), 1, true, spec.flag("symmetric"))};
    return activation;
}

Activation quantisedSigmoid(const QuantiserSpec& spec) {
    Activation activation =
        spec.flag("use_real_sigmoid") ? Activation::of(Function::Sigmoid) : *qkerasFunction("hard_sigmoid");
    GridQuantiser grid{saturating(spec.bits(), 0, false)};
    if (spec.flag("symmetric")) {
        grid.low = grid.type.step();
    }
    activation.quantiser = grid;
    return activation;
}

/// The power of two that quantized_po2 or quantized_relu_po2 gives for a magnitude.
class PowerRounding {
public:
    PowerRounding(const QuantiserSpec& spec, bool hasSign)
        : ceiling_(spec.number("max_value").value_or(HUGE_VAL)), stride_(spec.flag("quadratic_approximation") ? 2 : 1),
          floors_(spec.words.contains("log2_rounding") && spec.words.at("log2_rounding") == "floor") {
        // An exponent that may be positive needs a sign bit of its own.
        const double reach = std::ldexp(1.0, spec.bits() - (hasSign ? 1 : 0) - (ceiling_ > 1 ? 1 : 0));
        least_ = -reach;
        most_ = stride_ * std::floor((reach - 1) / stride_);
        if (ceiling_ <= 0 || reach < 1) {
            fail("the bits or max_value of {} are too small", spec.name);
        }
    }

    double operator()(double magnitude) const {
        if (magnitude < qkerasEpsilon) {
            return static_cast<float>(std::exp2(least_));
        }
        const double exact = std::log2(std::min(magnitude, ceiling_)) / stride_;
        const double exponent =
            stride_ * std::clamp(floors_ ? std::floor(exact) : std::nearbyint(exact), least_, most_);
        return std::exp2(std::min(exponent, 127.0));
    }

private:
    double ceiling_;
    double stride_;
    bool floors_;
    double least_ = 0;
    double most_ = 0;
};

Activation quantisedPowers(const QuantiserSpec& spec) {
    const bool hasSign = spec.name == "quantized_po2";
    const double slope = hasSign ? 1 : spec.number("negative_slope").value_or(0);
    if (slope < 0 || (slope != 0 && !exponentOf(slope))) {
        fail("the negative_slope of {} must be a power of two", spec.name);
    }
    const PowerRounding rounded(spec, hasSign);
    std::set<double> breakpoints{0};
    const auto addMagnitude = [&](double magnitude) {
        breakpoints.insert({magnitude, slope != 0 ? -magnitude / slope : 0});
    };
    addMagnitude(qkerasEpsilon);
    for (int halves = 2 * std::ilogb(qkerasEpsilon); halves < 256; ++halves) {
        addMagnitude(std::exp2(halves / 2.0));
    }
    return staircaseOf(spec, breakpoints,
                       [&](double x) { return x >= 0 || slope == 0 ? rounded(x) : -rounded(-x * slope); });
}

Activation binary(const QuantiserSpec& spec) {
    const double alpha = positiveAlpha(spec);
    return signOf(spec.name, spec.flag("use_01") ? 0 : -alpha, alpha);
}

Activation ternary(const QuantiserSpec& spec) {
    const double alpha = positiveAlpha(spec);
    const double threshold = std::max(spec.number("threshold").value_or(0.33F), 0.0);
    return stepped(spec.name, {{{-threshold, threshold == 0}, {threshold, threshold != 0}}, {-alpha, 0, alpha}});
}

} // namespace

Activation activationOf(const QuantiserSpec& spec) {
    static const std::map<std::string, Activation (*)(const QuantiserSpec&)> rules{
        {"quantized_bits", quantisedBits},
        {"quantized_linear", quantisedLinear},
        {"quantized_hswish", quantisedHardSwish},
        {"quantized_relu", quantisedRelu},
        {"quantized_ulaw", quantisedUlaw},
        {"quantized_tanh", quantisedTanh},
        {"quantized_sigmoid", quantisedSigmoid},
        {"quantized_po2", quantisedPowers},
        {"quantized_relu_po2", quantisedPowers},
        {"binary", binary},
        {"stochastic_binary", binary},
        {"ternary", ternary},
        {"stochastic_ternary", ternary},
    };
    if (spec.fitsScale()) {
        fail("{} with alpha='{}' fits its scale to each batch, which hardware cannot do for values; train with alpha=1",
             spec.name, spec.words.at("alpha"));
    }
    Activation activation = rules.at(spec.name)(spec);
    activation.name = spec.name;
    return activation;
}

std::optional<Activation> qkerasFunction(const std::string& name) {
    const bool isTanh = name.ends_with("_tanh");
    const std::string style = name.substr(0, name.find('_'));
    if (name != style + (isTanh ? "_tanh" : "_sigmoid")) {
        return std::nullopt;
    }
    if (style == "binary") {
        return stepped(name, {{{0, false}}, {isTanh ? -1.0 : 0.0, 1}});
    }
    if (style != "hard" && style != "smooth") {
        return std::nullopt;
    }
    const double slope = style == "hard" ? 0.5 : 0.1875;
    return isTanh ? clampedLine(name, 2 * slope, 0, -1, 1) : clampedLine(name, slope, 0.5, 0, 1);
}

FixedType gridTypeOf(const QuantiserSpec& spec) {
    const bool isSigned = spec.flag("keep_negative", true);
    return saturating(spec.bits(), spec.integerBits() + (isSigned ? 1 : 0), isSigned,
                      spec.flag("symmetric", spec.name == "quantized_linear"));
}

} // namespace lutra::keras
