#include "core/base/number/cast.hpp"
#include "core/base/text.hpp"
#include "core/read/onnx/operators/operators.hpp"

#include <algorithm>
#include <cmath>

/// QuantizeLinear and DequantizeLinear, and QONNX. On a constant they give trained weights, evaluated step by step
/// in float32 as the file says; on other values they give a trained quantiser.
namespace lutra::onnx {
namespace {

using enum layers::Merge::Kind;

constexpr int maxBits = 53;
/// The integer bits of a value that is rounded but not clamped.
constexpr int unboundedBits = 32;

/// y = (round(clamp(x / scale + zeroPoint, low, high)) - zeroPoint) * scale
struct Grid {
    Value scale = Value::scalar(1);
    Value zeroPoint = Value::scalar(0);
    double low = 0;
    double high = 0;
    Rounding rounding = Rounding::RndConv;
};

Grid gridOfBits(double bits, bool isSigned, bool isNarrow) {
    if (!(bits >= 1 && bits <= maxBits) || bits != std::floor(bits)) {
        fail("a bit width of {} is not supported", bits);
    }
    const double count = std::exp2(bits);
    const double spare = isNarrow ? 1 : 0;
    return isSigned ? Grid{.low = spare - count / 2, .high = count / 2 - 1} : Grid{.high = count - 1 - spare};
}

/// The n of a scale that is 2^-n throughout.
std::optional<int> fractionOf(const Value& scale) {
    int exponent = 0;
    return std::frexp(scale.uniform().value_or(0), &exponent) == 0.5 ? std::optional(1 - exponent) : std::nullopt;
}

FixedType typeOfCodes(double low, double high, int fraction) {
    return narrowestType({castReal(low, {64, 64}), castReal(high, {64, 64})}, fraction);
}

void requireFinite(const Value& constant, std::string_view what) {
    if (!std::ranges::all_of(constant.numbers().values(), [](double x) { return std::isfinite(x); })) {
        fail("its {} is not finite", what);
    }
}

Value negated(const Call& call, const Value& value) {
    return combined(call, Multiply, value, Value::scalar(-1));
}

/// (codes - zeroPoint) * scale as trained weights.
Value decoded(const Value& codes, const Grid& grid) {
    requireFinite(grid.zeroPoint, "zero point");
    const Value steps = zipped(codes, grid.zeroPoint, DataType::Double, std::minus{});
    const std::optional<int> fraction = fractionOf(grid.scale);
    Value result =
        zipped(steps, grid.scale, DataType::Double, [&](double n, double by) { return fraction ? n * by : n; });
    result.type = DataType::Float;
    Weights& weights = *result.source.constant;
    if (!fraction) {
        weights.scale = grid.scale.numbers().broadcastTo(result.shape);
    }
    const Tensor zeros = grid.zeroPoint.numbers();
    if (std::ranges::all_of(zeros.values(), [](double zero) { return zero == std::floor(zero); })) {
        const auto [least, most] = std::ranges::minmax(zeros.values());
        weights.trained = typeOfCodes(grid.low - most, grid.high - least, fraction.value_or(0));
    }
    return result;
}

Value encoded(const Call& call, const Value& constant, const Grid& grid) {
    const Value scaled = combined(call, Add, combined(call, Divide, constant, grid.scale), grid.zeroPoint);
    return mapped(scaled, DataType::Double, [&](double x) {
        if (std::isnan(x)) {
            fail("a value to quantise is not a number");
        }
        return toReal(roundReal(std::clamp(x, grid.low, grid.high), 0, grid.rounding), 0);
    });
}

/// A quantiser on whole numbers times 2^-fraction. Bounds that its type does not give are stated.
GridQuantiser quantiserOf(const Grid& grid, int fraction) {
    GridQuantiser quantiser{typeOfCodes(grid.low, grid.high, fraction)};
    FixedType& type = quantiser.type;
    type.rounding = grid.rounding;
    type.overflow = grid.low == -grid.high && grid.high == toReal(type.maxCode(), 0) ? Overflow::SatSym : Overflow::Sat;
    if (const double low = std::ldexp(grid.low, -fraction); low > type.lowest()) {
        quantiser.low = low;
    }
    if (const double high = std::ldexp(grid.high, -fraction); high < type.highest()) {
        quantiser.high = high;
    }
    return quantiser;
}

Value quantised(const Call& call, Value value, const Grid& grid) {
    requireFinite(mapped(grid.scale, DataType::Double, [](double x) { return x + 1 / x; }), "scale or its inverse");
    if (value.isConstant()) {
        return decoded(encoded(call, value, grid), grid);
    }
    const bool isCentred = grid.zeroPoint.uniform() == 0.0;
    const std::optional<int> fraction = isCentred ? fractionOf(grid.scale) : std::nullopt;
    GridQuantiser quantiser = quantiserOf(grid, fraction.value_or(0));
    if (!fraction) {
        value = withRank(value, std::max(grid.scale.rank(), grid.zeroPoint.rank()));
        if (!grid.scale.uniform() || !grid.zeroPoint.uniform()) {
            value = call.emitter().settled(value);
        }
        const auto spread = [&](const Value& parameter) {
            const std::optional<double> only = parameter.uniform();
            return only ? Tensor::scalar(*only) : call.emitter().against(value, parameter).values;
        };
        quantiser.scale = spread(grid.scale);
        quantiser.zeroPoint = isCentred ? std::nullopt : std::optional(spread(grid.zeroPoint));
    }
    return call.emitter().activated(value, {.quantiser = quantiser});
}

// QONNX

/// No type rounds up, but that is rounding down on the mirrored grid.
Grid roundingUp(const Call& call, const Grid& grid) {
    return {negated(call, grid.scale), negated(call, grid.zeroPoint), -grid.high, -grid.low, Rounding::Trn};
}

/// The code is the sum of one that is rounded up and not below zero, and one that is rounded down and not above it.
Value quantisedAwayFromZero(const Call& call, const Value& value, const Grid& grid) {
    const Grid above = roundingUp(call, {grid.scale, grid.zeroPoint, 0, grid.high});
    const Grid below{grid.scale, grid.zeroPoint, grid.low, 0, Rounding::Trn};
    if (value.isConstant()) {
        return decoded(combined(call, Subtract, encoded(call, value, below), encoded(call, value, above)), grid);
    }
    if (grid.low == 0) {
        return quantised(call, value, above);
    }
    const Value sum = combined(call, Add, quantised(call, value, above), quantised(call, value, below));
    return combined(call, Add, sum, combined(call, Multiply, grid.zeroPoint, grid.scale));
}

/// Rounds as the node's rounding_mode says.
Value quantisedByMode(const Call& call, const Value& value, Grid grid, std::string_view usualMode) {
    static const std::map<std::string, Rounding> modes{{"round", Rounding::RndConv},  {"half_even", Rounding::RndConv},
                                                       {"floor", Rounding::Trn},      {"down", Rounding::TrnZero},
                                                       {"half_up", Rounding::RndInf}, {"half_down", Rounding::RndZero}};
    const std::string mode = call.node.text("rounding_mode", usualMode);
    if (lowered(mode) == "up") {
        return quantisedAwayFromZero(call, value, grid);
    }
    if (lowered(mode) == "ceil") {
        grid = roundingUp(call, grid);
    } else if (modes.contains(lowered(mode))) {
        grid.rounding = modes.at(lowered(mode));
    } else {
        fail("rounding_mode={} is not supported", mode);
    }
    return quantised(call, value, grid);
}

/// -scale below zero, and scale from zero on.
Value bipolar(const Call& call, const Value& value, const Value& scale) {
    if (value.isConstant()) {
        const Value signs = mapped(value, DataType::Double, [](double x) { return x >= 0 ? 1.0 : -1.0; });
        return decoded(signs, {.scale = scale, .low = -1, .high = 1});
    }
    const double level = fractionOf(scale) ? *scale.uniform() : 1;
    const Value signs = call.emitter().activated(value, {.quantiser = StepQuantiser{{{0, true}}, {-level, level}}});
    return fractionOf(scale) ? signs : combined(call, Multiply, signs, scale);
}

Values convertBipolarQuant(const Call& call) {
    return {bipolar(call, call.input(0), call.constant(1, "scale"))};
}

Grid qonnxGrid(const Call& call, int widthInput, int usuallyNarrow) {
    Grid grid = gridOfBits(call.number(widthInput, "bit width").value_or(0), call.node.integer("signed", 1) != 0,
                           call.node.integer("narrow", usuallyNarrow) != 0);
    grid.scale = call.constant(1, "scale");
    grid.zeroPoint = call.constant(2, "zeropt");
    return grid;
}

Values convertQuant(const Call& call) {
    const Grid grid = qonnxGrid(call, 3, 1);
    if (call.number(3, "bit width") != 1.0 || call.node.integer("signed", 1) == 0) {
        return {quantisedByMode(call, call.input(0), grid, "ROUND")};
    }
    if (grid.zeroPoint.uniform() != 0.0) {
        fail("a zero point is not supported with one signed bit");
    }
    return {bipolar(call, call.input(0), grid.scale)};
}

/// Rounds to the input's grid, and then drops low bits. The second version has an output scale and clamps.
Values convertTrunc(const Call& call) {
    Grid fine = gridOfBits(unboundedBits, true, false);
    fine.scale = call.constant(1, "scale");
    fine.zeroPoint = call.constant(2, "zeropt");
    const bool isSecondVersion = call.has(5);
    const double dropped =
        call.number(3, "in_bitwidth").value_or(0) - call.number(isSecondVersion ? 5 : 4, "out_bitwidth").value_or(0);
    const Value outputScale = isSecondVersion ? call.constant(4, "out_scale") : fine.scale;
    const Value factor = zipped(outputScale, fine.scale, DataType::Double, [&](double out, double in) {
        return std::exp2(isSecondVersion ? std::round(std::log2(out / in)) : dropped);
    });
    Grid coarse = isSecondVersion ? qonnxGrid(call, 5, 0) : fine;
    coarse.scale = combined(call, Multiply, fine.scale, factor);
    coarse.zeroPoint = combined(call, Divide, fine.zeroPoint, factor);
    Value result = quantisedByMode(call, quantised(call, call.input(0), fine), coarse, "FLOOR");
    result = combined(call, Multiply, result, combined(call, Divide, outputScale, coarse.scale));
    if (!isSecondVersion) {
        // The first version takes the zero point off at the input's scale.
        const Value excess = combined(call, Subtract, coarse.zeroPoint, fine.zeroPoint);
        result = combined(call, Add, result, combined(call, Multiply, excess, fine.scale));
    }
    return {result};
}

// QuantizeLinear and DequantizeLinear

/// The scale and zero point of either node, and the range of its integer type.
Grid linearGrid(const Call& call, DataType codeType) {
    call.require("block_size", 0);
    const TypeTraits traits = traitsOf(codeType);
    if (!traits.isWhole) {
        fail("only quantisation to integers is supported");
    }
    const Value& x = call.input(0);
    const auto parameter = [&](int index, std::string_view what) {
        const Value& list = call.constant(index, what);
        return elementCount(list.shape) == 1 ? Value::scalar(list.numbers()[0])
                                             : alongAxis(list, x.axis(call.node.integer("axis", 1)), x.rank());
    };
    Grid grid = gridOfBits(traits.bits, traits.isSigned, false);
    grid.scale = parameter(1, "scale");
    grid.zeroPoint = call.has(2) ? parameter(2, "zero_point") : Value::scalar(0);
    return grid;
}

Values convertQuantizeLinear(const Call& call) {
    if (call.node.integer("precision", 0) != static_cast<int>(DataType::Float)) {
        call.require("precision", 0);
    }
    const int declared = call.node.integer("output_dtype", 0);
    const DataType unstated = declared != 0 ? traitsOf(declared).type : DataType::UInt8;
    const DataType type = call.has(2) ? call.input(2).type : unstated;
    const Grid grid = linearGrid(call, type);
    const Value steps = rounded(call, combined(call, Divide, call.input(0), grid.scale), Rounding::RndConv);
    Value codes = clamped(call, combined(call, Add, steps, grid.zeroPoint), grid.low, grid.high);
    codes.type = type;
    return {codes};
}

bool areEqual(const Value& a, const Value& b) {
    return a.shape == b.shape && std::ranges::equal(a.numbers().values(), b.numbers().values());
}

/// With a QuantizeLinear before it, and perhaps a Clip to fewer bits between them, it is one quantiser.
Values convertDequantizeLinear(const Call& call) {
    Value codes = call.input(0);
    Grid grid = linearGrid(call, codes.type);
    const std::optional<Call> clip = call.producer(0, "Clip");
    if (clip) {
        grid.high = std::clamp(clip->number(2, "max").value_or(grid.high), grid.low, grid.high);
        grid.low = std::clamp(clip->number(1, "min").value_or(grid.low), grid.low, grid.high);
    }
    if (codes.isConstant()) {
        return {decoded(codes, grid)};
    }
    const std::optional<Call> encoder = clip.value_or(call).producer(0, "QuantizeLinear");
    const std::optional<double> zero = grid.zeroPoint.uniform();
    if (encoder && zero && areEqual(linearGrid(*encoder, codes.type).scale, grid.scale) &&
        linearGrid(*encoder, codes.type).zeroPoint.uniform() == zero) {
        // The zero point is added after rounding, so it only moves the bounds.
        call.emitter().setOrigin(encoder->node.name, "Quant");
        return {quantised(call, encoder->input(0),
                          {.scale = grid.scale, .low = grid.low - *zero, .high = grid.high - *zero})};
    }
    codes.type = DataType::Float;
    return {combined(call, Multiply, combined(call, Subtract, codes, grid.zeroPoint), grid.scale)};
}

} // namespace

Value rounded(const Call& call, const Value& value, Rounding rounding) {
    Grid grid = gridOfBits(value.isConstant() ? maxBits : unboundedBits, true, false);
    grid.rounding = rounding;
    Value result = value.isConstant() ? encoded(call, value, grid) : quantised(call, value, grid);
    result.type = value.type;
    return result;
}

Operators quantiserOperators() {
    constexpr Operator::Domain any = Operator::Domain::Any;
    return {
        {"BipolarQuant", convertBipolarQuant, "", any},
        {"DequantizeLinear", convertDequantizeLinear, "axis block_size output_dtype"},
        {"IntQuant", convertQuant, "narrow rounding_mode signed", any},
        {"Quant", convertQuant, "narrow rounding_mode signed", any},
        {"QuantizeLinear", convertQuantizeLinear, "axis block_size output_dtype precision saturate"},
        {"Trunc", convertTrunc, "narrow rounding_mode signed", any},
    };
}

} // namespace lutra::onnx
