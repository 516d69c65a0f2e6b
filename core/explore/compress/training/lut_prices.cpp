#include "core/explore/compress/training/lut_prices.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

namespace lutra::training {
namespace {

using Kind = ScalarOp::Kind;

class LutPricer {
public:
    LutPricer(const ScalarGraph& graph, std::span<const float> values, int mostDigits)
        : graph_(graph), values_(values), mostDigits_(mostDigits), bits_(graph.ops.size()), perBit_(graph.ops.size()),
          prices_{.perDigit = std::vector<float>(values.size()),
                  .perBitOfGrid = std::vector<float>(graph.grids.size()),
                  .ofClamping = std::vector<float>(graph.grids.size()),
                  .ofOps = std::vector<float>(graph.ops.size())} {}

    LutPrices run() && {
        for (int op = 0; op < graph_.firstOfLoss; ++op) {
            bits_[op] = bitsOf(graph_.ops[op]);
        }
        for (int op = graph_.firstOfLoss - 1; op > oneOp; --op) {
            prices_.ofOps[op] = charge(op);
            prices_.total += prices_.ofOps[op];
        }
        return std::move(prices_);
    }

private:
    float bitsOf(const ScalarOp& op) const {
        constexpr float bitsOfAnEntry = 14;
        const std::span<const ScalarTerm> terms = graph_.termsOf(op);
        switch (op.kind) {
        case Kind::One:
            return 0;
        case Kind::Input:
        case Kind::Function:
        case Kind::Lookup:
            return bitsOfAnEntry;
        case Kind::Sum: {
            float widest = 0;
            for (const ScalarTerm& term : terms) {
                widest = std::max(widest, bits_[term.op]);
            }
            return widest > 0 ? widest + static_cast<float>(std::bit_width(terms.size() - 1)) : 0;
        }
        case Kind::Product:
            return bits_[terms[0].op] + bits_[terms[1].op];
        case Kind::Select:
        case Kind::Stair:
            return std::max({bits_[terms[2].op], bits_[terms[3].op], 1.0F});
        case Kind::Quantise:
            break;
        }
        return ScalarGraph::bitsOf(graph_.grids[op.detail], values_);
    }

    /// The LUTs of logic that takes so many for each bit of an operation's result.
    float forBitsOf(int op, float perBit) {
        perBit_[op] += perBit;
        return perBit * bits_[op];
    }

    float chargeSum(int index) {
        // One LUT adds three bits.
        constexpr float lutsPerBit = 0.5F;
        constexpr float lutsPerDigit = 0.2F;
        constexpr float lutsPerSum = 2;
        const std::span<const ScalarTerm> terms = graph_.termsOf(graph_.ops[index]);
        // A single term needs no adder for its first digit.
        const int freeDigits = terms.size() == 1 ? 1 : 0;
        float own = terms.size() > 1 && bits_[index] > 0 ? lutsPerSum : 0;
        for (const ScalarTerm& term : terms) {
            if (term.op == oneOp) {
                continue;
            }
            const int digits = std::min(signedDigitsOf(values_[term.parameter]), mostDigits_);
            const auto count = static_cast<float>(std::max(digits - freeDigits, 0));
            const float luts = forBitsOf(term.op, count * lutsPerBit) + count * lutsPerDigit;
            prices_.perDigit[term.parameter] += lutsPerBit * bits_[term.op] + lutsPerDigit;
            perBit_[term.op] += perBit_[index] / static_cast<float>(terms.size());
            if (graph_.roleOf(term.parameter) == ParameterRole::Fixed) {
                own += luts;
            } else {
                prices_.total += luts;
            }
        }
        return own;
    }

    float chargeGrid(int index) {
        constexpr float lutsToFindOverflow = 2.3F;
        const int grid = graph_.ops[index].detail;
        // Most channels of an input end up as long as its port, which clamps them for nothing.
        constexpr float chanceAtAPort = 0.2F;
        const float chance = graph_.grids[grid].port >= 0 ? chanceAtAPort : 1;
        const float own = graph_.grids[grid].saturates ? forBitsOf(index, chance) + chance * lutsToFindOverflow : 0;
        prices_.ofClamping[grid] += own / chance;
        prices_.perBitOfGrid[grid] += perBit_[index] + graph_.grids[grid].lutsPerBit;
        return own;
    }

    /// Returns what the operation costs besides its weights.
    float charge(int index) {
        const std::span<const ScalarTerm> terms = graph_.termsOf(graph_.ops[index]);
        switch (graph_.ops[index].kind) {
        case Kind::One:
        case Kind::Input:
        case Kind::Lookup:
            return 0;
        case Kind::Sum:
            return chargeSum(index);
        case Kind::Product:
            forBitsOf(terms[0].op, bits_[terms[1].op] / 2);
            return forBitsOf(terms[1].op, bits_[terms[0].op] / 2);
        case Kind::Select:
        case Kind::Stair:
            return forBitsOf(terms[0].op, 0.25F) + forBitsOf(terms[1].op, 0.25F) + chargeBranch(index, terms[2].op) +
                   chargeBranch(index, terms[3].op);
        case Kind::Function: {
            // A LUT holds 64 entries of one bit, and a table has at most 1024.
            const float luts = bits_[index] * std::exp2(std::clamp(bits_[terms[0].op], 6.0F, 10.0F) - 6);
            perBit_[terms[0].op] += bits_[terms[0].op] > 6 ? luts / 2 : 1;
            return luts;
        }
        case Kind::Quantise:
            break;
        }
        return chargeGrid(index);
    }

    float chargeBranch(int select, int branch) {
        perBit_[branch] += perBit_[select] / 2;
        return forBitsOf(branch, 0.5F);
    }

    const ScalarGraph& graph_;
    std::span<const float> values_;
    int mostDigits_;
    std::vector<float> bits_;
    /// What each bit of an operation's result costs those that read it.
    std::vector<float> perBit_;
    LutPrices prices_;
};

} // namespace

LutPrices priceInLuts(const ScalarGraph& graph, std::span<const float> values, int mostDigits) {
    return LutPricer(graph, values, mostDigits).run();
}

std::vector<float> channelShares(const ScalarGraph& graph, const LutPrices& prices, std::span<const float> strengths) {
    const auto isWeight = [&](const ScalarTerm& term) { return graph.roleOf(term.parameter) == ParameterRole::Weight; };
    const auto strengthOf = [&](const ScalarTerm& term) { return isWeight(term) ? strengths[term.parameter] : 1; };
    std::vector<float> totals(graph.ops.size(), FLT_MIN);
    for (const ScalarTerm& term : graph.terms) {
        totals[term.op] += strengthOf(term);
    }
    std::vector<float> luts = prices.ofOps;
    std::vector<float> shares(strengths.size());
    for (int op = 0; op < graph.firstOfLoss; ++op) {
        for (const ScalarTerm& term : graph.termsOf(graph.ops[op])) {
            (isWeight(term) ? shares[term.parameter] : luts[op]) +=
                luts[term.op] * (strengthOf(term) / totals[term.op]);
        }
    }
    return shares;
}

float nearestWithDigits(float value, int digits) {
    float sum = 0;
    for (int digit = 0; digit < digits && sum != value; ++digit) {
        sum += std::copysign(std::ldexp(1.0F, std::ilogb(static_cast<double>(value - sum) * 4 / 3)), value - sum);
    }
    return sum;
}

int signedDigitsOf(float value) {
    constexpr std::uint32_t leadingOne = 1U << 23;
    const std::uint32_t mantissa = (std::bit_cast<std::uint32_t>(value) & (leadingOne - 1)) | leadingOne;
    return value == 0 ? 0 : std::popcount(mantissa ^ (3 * mantissa));
}

} // namespace lutra::training
