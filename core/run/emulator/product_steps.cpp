// Contract and MatMul: which kernel is exact for the ranges at hand, and the fastest.
#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"
#include "core/run/block/geometry.hpp"
#include "core/run/emulator/filter_bank.hpp"
#include "core/run/emulator/step_writer.hpp"

#include <algorithm>
#include <numeric>

namespace lutra {
namespace {

using primitives::Contract;
constexpr int halfBits = 16;

/// Rows that are gathered into one part of the panel for each patch.
struct PanelSource {
    Slot rows;
    ProductKernels::Gather gather;
    Slot panel;
};

/// How the sums of a Contract are computed.
struct Method {
    /// From the sums to the output.
    CastChain casts;
    std::vector<PanelSource> sources;
    FilterBank bank;
    ProductKernels::Sum sum;
    Lane lane;
    /// What each filter's sum needs on top of its bias.
    std::vector<Wide> offsets;
};

CodeRange withZero(const CodeRange& range) {
    return {std::min<Wide>(range.low, 0), std::max<Wide>(range.high, 0)};
}

bool fitsHalf(const CodeRange& range) {
    return range.signedWidth() <= halfBits || (range.low >= 0 && bitLength(range.high) <= halfBits);
}

/// The lane for products of which `dropped` bits are rounded off, if `sumBits` of their sum matter.
std::pair<Lane, ProductRounding> roundProducts(const CodeRange& a, const CodeRange& b, int dropped, Rounding rounding,
                                               int sumBits) {
    if (dropped <= 0) {
        return {laneFor(sumBits), {}};
    }
    const auto [least, greatest] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    const Rounder rounder = Rounder::make(withZero({least, greatest}), dropped, rounding);
    const Lane exact = laneFor(std::max(rounder.exactBits, sumBits));
    const Lane wrapping = laneFor(sumBits + rounder.dropped);
    if (wrapping < exact && !rounder.looksAtSign()) {
        return {wrapping, {rounder, rounder.dropped}};
    }
    return {exact, {rounder, 0}};
}

/// The bias, rounded to the accumulator's fraction, for the first `rows` output rows.
std::vector<Wide> roundedBiases(const Plan& plan, ValueId bias, ValueId accumulator, int rows) {
    std::vector<Wide> biases(rows);
    const FixedType& type = plan.typeOf(accumulator);
    for (int row = 0; bias != noValue && row < rows; ++row) {
        const std::vector<Wide>& codes = plan.codesOf(bias);
        biases[row] =
            alignCode(codes[row % codes.size()], plan.typeOf(bias).fraction(), type.fraction(), type.rounding);
    }
    return biases;
}

/// Whether pairs of 16-bit digits give exact products, and sooner than whole lanes do.
bool suitsPairs(const WeightCodes& weights, const CodeRange& input, Lane lane) {
    constexpr int mostWeightDigits = 3;
    const int mostDigitProducts = lane == Lane::Int32 ? 2 : 4;
    const int weightDigits = weightDigitCount(weights);
    return weights.shift >= 0 && lane != Lane::Int128 && input.signedWidth() <= 2 * halfBits &&
           weightDigits <= mostWeightDigits && weightDigits * (fitsHalf(input) ? 1 : 2) <= mostDigitProducts;
}

/// The low bits of a Contract's sums that can be cut off without changing its output.
int idleLowBits(const StepWriter& writer, const Contract& node, const WeightCodes& weights) {
    // Each pair of rows makes at most four runs.
    constexpr int mostDepth = (1 << 15) - 2;
    const FixedType& type = writer.plan.typeOf(writer.output);
    const BoundValue& accumulator = writer.plan.values[node.accumulator];
    if (writer.surveysEverything() || accumulator.mayOverflow || weights.depth > mostDepth ||
        (type.rounding != Rounding::Trn && type.rounding != Rounding::Rnd)) {
        return 0;
    }
    return std::clamp(accumulator.exactFraction - type.fraction() - (type.rounding == Rounding::Rnd ? 1 : 0), 0,
                      halfBits);
}

/// With `cutBits`, the sums come without that many low bits, in 32-bit lanes.
Method inPairs(StepWriter& writer, const Contract& node, const WeightCodes& weights, const CastChain& casts,
               int cutBits = 0) {
    const Lane lane = laneFor(casts.inputBits());
    const CastChain whole(withZero(writer.plan.values[node.input].range), 0);
    std::vector<CastChain> chains{whole};
    if (!fitsHalf(whole.range())) {
        const int lowBits = whole.range().signedWidth() / 2;
        chains = {CastChain(whole).castTo({lowBits, lowBits, false}), CastChain(whole).rescale(-lowBits)};
    }
    const ProductKernels& kernels = productKernels(writer.builder.lanes());
    Method method{.casts = casts,
                  .sum = cutBits > 0 ? kernels.sumPairsCoarsely : kernels.sumPairs[indexOf(lane)],
                  .lane = lane,
                  .offsets = std::vector<Wide>(weights.filters)};
    const int pairs = ceilDivide(weights.depth, 2);
    const Slot panel = writer.builder.scratch(pairs * sizeOf(chains), bytesOf(Lane::Int32));
    std::vector<InputDigit> digits;
    for (const CastChain& chain : chains) {
        const InputDigit digit{chain.range(), -chain.fraction()};
        method.sources.push_back({writer.transformed(node.input, chain, Lane::Int32),
                                  digit.isUnsigned() ? kernels.gatherUnsignedPairs : kernels.gatherSignedPairs,
                                  panel.part(pairs * sizeOf(digits), pairs)});
        digits.push_back(digit);
    }
    method.bank = pairBank(weights, digits, bitsOf(lane) + cutBits, method.offsets);
    method.bank.cutBits = cutBits;
    return method;
}

Method inHalves(StepWriter& writer, const Contract& node, const WeightCodes& weights, const CastChain& casts) {
    const Slot rows = writer.transformed(node.input, writer.chainFrom(node.input), Lane::Int32);
    const Slot panel = writer.builder.scratch(weights.depth, sizeof(std::int16_t));
    return {casts,
            {{rows, productKernels(writer.builder.lanes()).gatherHalves, panel}},
            halfBank(weights),
            productKernels(writer.builder.lanes()).sumHalves,
            Lane::Int32};
}

Method inWholeLanes(StepWriter& writer, const Contract& node, const WeightCodes& weights, const CastChain& casts) {
    const CastChain input = writer.chainFrom(node.input);
    const auto [lane, rounding] = roundProducts(input.range(), weights.range, -weights.shift,
                                                writer.plan.typeOf(node.accumulator).rounding, casts.inputBits());
    const PanelSource source{writer.transformed(node.input, input, lane),
                             productKernels(writer.builder.lanes()).gatherWhole[indexOf(lane)],
                             writer.builder.scratch(weights.depth, bytesOf(lane))};
    return {casts,
            {source},
            wholeBank(weights, rounding),
            productKernels(writer.builder.lanes()).sumWhole[indexOf(lane)],
            lane};
}

Method chooseMethod(StepWriter& writer, const Contract& node) {
    const Plan& plan = writer.plan;
    const FixedType& accumulator = plan.typeOf(node.accumulator);
    const WeightCodes weights(plan.codesOf(node.weights), writer.program.shapeOf(node.weights).back(),
                              accumulator.fraction() - plan.typeOf(node.input).fraction() -
                                  plan.typeOf(node.weights).fraction());
    const CodeRange input = withZero(plan.values[node.input].range);
    const CastChain sums = writer.chainInto(node.accumulator);
    const CastChain casts = writer.castToOutput(writer.castTo(sums, node.accumulator));
    const Lane lane = laneFor(casts.inputBits());
    if (suitsPairs(weights, input, lane)) {
        if (const int cutBits = idleLowBits(writer, node, weights); lane == Lane::Int64 && cutBits > 0) {
            const CastChain coarse = writer.castToOutput(sums.withoutLowBits(cutBits));
            if (laneFor(coarse.inputBits()) == Lane::Int32) {
                return inPairs(writer, node, weights, coarse, cutBits);
            }
        }
        return inPairs(writer, node, weights, casts);
    }
    if (weights.shift < 0 && weights.shift >= -halfBits && accumulator.rounding == Rounding::Trn &&
        casts.inputBits() <= halfBits && input.signedWidth() <= halfBits) {
        return inHalves(writer, node, weights, casts);
    }
    return inWholeLanes(writer, node, weights, casts);
}

struct ContractStep {
    Patches patches;
    Slot patchRows;
    Method method;
    /// What the sum of each output row starts from; it repeats.
    std::vector<Wide> starts;
    Finisher finisher;

    void gather(const Workspace& workspace, int patch) const {
        auto* rows = workspace.at<int>(patchRows);
        patches.listRows(patch, rows);
        for (const PanelSource& source : method.sources) {
            source.gather(workspace.at(source.rows), rows, patches.depth, workspace.at(source.panel));
        }
    }

    void operator()(Workspace& workspace) const {
        const std::byte* panel = workspace.at(method.sources.front().panel);
        finisher.run(workspace, [&](int firstRow, int rows, std::byte* lanes) {
            forEachSegment(firstRow, rows, patches.groupFilters, [&](int patch, int filter, int count, int done) {
                if (filter == 0) {
                    gather(workspace, patch);
                }
                method.sum(method.bank, patches.firstFilter(patch) + filter, count, panel,
                           &starts[(firstRow + done) % sizeOf(starts)],
                           lanes + done * rowBytesOf(method.lane, workspace.lanes));
            });
        });
    }
};

} // namespace

void writeSteps(StepWriter& writer, const Contract& node) {
    Patches patches(writer.program, node);
    Method method = chooseMethod(writer, node);
    const std::int64_t biases = node.bias == noValue ? 1 : writer.program.sizeOf(node.bias);
    const auto period = std::min<std::int64_t>(std::lcm(biases, patches.filters), writer.program.sizeOf(writer.output));
    std::vector<Wide> starts = roundedBiases(writer.plan, node.bias, node.accumulator, static_cast<int>(period));
    for (std::size_t row = 0; !method.offsets.empty() && row < starts.size(); ++row) {
        starts[row] += method.offsets[row % patches.filters];
    }
    const Slot patchRows = writer.builder.scratch(ceilDivide(patches.depth, writer.builder.lanes()), sizeof(int));
    Finisher finisher = writer.outputFinisher(method.casts, method.lane);
    writer.add(ContractStep{std::move(patches), patchRows, std::move(method), std::move(starts), std::move(finisher)});
}

void writeSteps(StepWriter& writer, const primitives::MatMul& node) {
    const CastChain chain = writer.castToOutput(writer.castTo(writer.chainInto(node.accumulator), node.accumulator));
    const FixedType& accumulator = writer.plan.typeOf(node.accumulator);
    const CastChain a = writer.chainFrom(node.left);
    const CastChain b = writer.chainFrom(node.right);
    const int shift = accumulator.fraction() - a.fraction() - b.fraction();
    const std::pair method = roundProducts(a.range(), b.range(), -shift, accumulator.rounding, chain.inputBits());
    const Lane lane = method.first;
    const Slot left = writer.aligned(node.left, a.fraction() + std::max(shift, 0), lane);
    const Slot right = writer.aligned(node.right, b.fraction(), lane);
    const int period = node.bias == noValue ? 1 : writer.program.sizeOf(node.bias);
    writer.add(
        [shape = matrixShapeOf(writer.program, node), dot = productKernels(writer.builder.lanes()).dot[indexOf(lane)],
         starts = roundedBiases(writer.plan, node.bias, node.accumulator, period),
         finisher = writer.outputFinisher(chain, lane), rounding = method.second, left, right](Workspace& workspace) {
            finisher.run(workspace, [&](int firstRow, int rows, std::byte* lanes) {
                for (int row = firstRow; row < firstRow + rows; ++row, lanes += left.rowBytes()) {
                    dot(workspace.at(left, shape.firstLeft(row)), workspace.at(right, shape.firstRight(row)),
                        shape.columns, shape.depth, rounding, starts[row % sizeOf(starts)], lanes);
                }
            });
        });
}

} // namespace lutra
