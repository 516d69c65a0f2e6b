#include "core/compile/lower/ties.hpp"

#include "core/base/one_of.hpp"
#include "core/base/utility.hpp"
#include "core/compile/lower/model_traits.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lutra::lowering {
namespace {

/// Values that are whole multiples of scale * 2^exponent / parts. The scale may differ from channel to channel.
struct Spacing {
    Tensor scale;
    int exponent = 0;
    std::int64_t parts = 1;
};
using KnownSpacing = std::optional<Spacing>;

/// The n for which |a| / divisor = |b| * 2^n throughout, as far as float32 can tell.
std::optional<int> octavesBetween(const Tensor& a, const Tensor& b, double divisor = 1) {
    constexpr double noise = 0x1p-22;
    const double octaves = std::round(std::log2(std::abs(a[0] / divisor / b[0])));
    const auto agree = [&](double x, double y) {
        return std::abs(std::abs(x / divisor / y) / std::exp2(octaves) - 1) <= noise;
    };
    return std::ranges::equal(a.values(), b.values(), agree) ? std::optional(static_cast<int>(octaves)) : std::nullopt;
}

KnownSpacing dividedBy(KnownSpacing spacing, std::int64_t count) {
    // Beyond this, values lie so close together that a tie is as rare as it is for any other input.
    constexpr std::int64_t mostParts = 1 << 20;
    if (!spacing || count > mostParts || spacing->parts * count > mostParts) {
        return std::nullopt;
    }
    spacing->parts *= count;
    return spacing;
}

KnownSpacing sharedBy(const KnownSpacing& a, const KnownSpacing& b) {
    const std::optional<int> octaves = a && b ? octavesBetween(b->scale, a->scale) : std::nullopt;
    if (!octaves) {
        return std::nullopt;
    }
    return dividedBy(Spacing{a->scale, std::min(a->exponent, b->exponent + *octaves)}, std::lcm(a->parts, b->parts));
}

KnownSpacing averagedBy(const layers::Pool& pool, KnownSpacing spacing) {
    for (const WindowAxis& axis : pool.window) {
        const int fewest = std::max(axis.size - axis.padBefore - axis.padAfter, 1);
        std::int64_t divisors = 1;
        for (int cells = fewest; cells <= axis.size && dividedBy(spacing, divisors); ++cells) {
            divisors = std::lcm(divisors, cells);
        }
        spacing = dividedBy(spacing, divisors);
    }
    return spacing;
}

KnownSpacing spacingOfResults(const Layer& layer, const std::vector<KnownSpacing>& known) {
    using namespace layers;
    const auto of = [&](const Operand& operand) {
        return operand.constant || operand.output != 0 ? std::nullopt : known[operand.layer];
    };
    const auto first = [&] { return of(layer.operands.front()); };
    const auto common = [&] {
        KnownSpacing all = first();
        for (const Operand& operand : layer.operands) {
            all = sharedBy(all, of(operand));
        }
        return all;
    };
    const auto merged = [&](const Merge& merge) -> KnownSpacing {
        if (merge.kind == Merge::Kind::Multiply || merge.kind == Merge::Kind::Divide) {
            return std::nullopt;
        }
        return dividedBy(common(), merge.kind == Merge::Kind::Average ? sizeOf(layer.operands) : 1);
    };
    return std::visit(
        Overloaded{[&](const OneOf<Identity, Rearrange> auto&) { return first(); },
                   [&](const Reindex& reindex) { return reindex.fill == 0 ? first() : std::nullopt; },
                   [&](const Pool& pool) { return pool.kind == Pool::Kind::Max ? first() : averagedBy(pool, first()); },
                   [&](const Reduction&) { return first(); }, merged, [&](const Concatenate&) { return common(); },
                   [](const OneOf<Input, Dense, Convolution, SeparableConvolution, layers::Einsum, Affine, LayerNorm,
                                  Interpolate, Embedding, Recurrent, Attention, Lookup, TableSoftmax,
                                  QuantisedAttention> auto&) { return KnownSpacing(); }},
        layer.operation);
}

/// After the layer's function, and before its quantiser.
KnownSpacing spacingBeforeQuantiser(const Model& model, const Layer& layer, const std::vector<KnownSpacing>& known) {
    const Activation& activation = layer.activation;
    const bool rectifies = activation.function == Function::Relu && activation.slope == 0 && !activation.ceiling;
    if (activation.function != Function::Linear && !rectifies) {
        return std::nullopt;
    }
    const auto* reduction = std::get_if<layers::Reduction>(&layer.operation);
    const bool averages = reduction != nullptr && reduction->kind == layers::Reduction::Kind::Mean;
    return dividedBy(spacingOfResults(layer, known),
                     averages ? elementCount(permuted(model.shapeOf(layer.operands.front()), reduction->axes)) : 1);
}

KnownSpacing spacingOfLevels(const GridQuantiser& grid) {
    const std::optional<FixedType> zeroPoint = exactTypeOf(grid.zeroPoint.value_or(Tensor()), maxWidth);
    if (!grid.scale || !zeroPoint) {
        return std::nullopt;
    }
    return Spacing{*grid.scale, -std::max(grid.type.fraction(), zeroPoint->fraction())};
}

std::optional<int> tieFractionOf(const Spacing& arriving, const GridQuantiser& grid) {
    const auto finest = [&](int octaves) { return std::max(-arriving.exponent - octaves, grid.type.fraction() + 1); };
    if (const std::optional<int> octaves = octavesBetween(arriving.scale, *grid.scale)) {
        return finest(*octaves) + ceilLog2(arriving.parts) + 1;
    }
    // Brevitas puts an average's divisor into the scale that follows it.
    const std::optional<int> octaves = octavesBetween(arriving.scale, *grid.scale, static_cast<double>(arriving.parts));
    return octaves ? std::optional(finest(*octaves) + 1) : std::nullopt;
}

} // namespace

std::vector<std::optional<int>> tieFractions(const Model& model) {
    std::vector<std::optional<int>> fractions;
    std::vector<KnownSpacing> known;
    for (const Layer& layer : model.layers) {
        const KnownSpacing arriving = spacingBeforeQuantiser(model, layer, known);
        const GridQuantiser* grid = gridOf(layer.activation);
        fractions.push_back(arriving && grid != nullptr && grid->scale ? tieFractionOf(*arriving, *grid)
                                                                       : std::nullopt);
        if (!layer.activation.quantiser) {
            known.push_back(arriving);
        } else {
            known.push_back(grid != nullptr ? spacingOfLevels(*grid) : std::nullopt);
        }
    }
    return fractions;
}

} // namespace lutra::lowering
