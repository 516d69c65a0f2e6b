#include "core/explore/compress/training/lut_prices.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace lutra::training {
namespace {

using Kind = ScalarOp::Kind;

class LutPricer {
public:
    LutPricer(const ScalarGraph& graph, std::span<const float> values, int mostDigits)
        : graph_(graph), values_(values), mostDigits_(mostDigits), bits_(graph.ops.size()), perBit_(graph.ops.size()),
          prices_{.perDigit = std::vector<float>(values.size()),
                  .perBitOfGrid = std::vector<float>(graph.grids.size())} {}

    LutPrices run() && {
        for (int op = 0; op < graph_.firstOfLoss; ++op) {
            bits_[op] = bitsOf(graph_.ops[op]);
        }
        for (int op = graph_.firstOfLoss - 1; op > oneOp; --op) {
            charge(op);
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

    /// For logic that takes `perBit` LUTs for each bit of an operation's result, and `more` besides.
    float pay(int op, float perBit, float more) {
        perBit_[op] += perBit;
        prices_.total += perBit * bits_[op] + more;
        return perBit * bits_[op] + more;
    }

    void chargeSum(int index) {
        const auto lutsPerBit = 0.5F;
        const auto lutsPerDigit = 0.8F;
        constexpr float lutsOfABias = 1;
        const std::span<const ScalarTerm> terms = graph_.termsOf(graph_.ops[index]);
        int allDigits = 0;
        double luts = 0;
        for (const ScalarTerm& term : terms) {
            const int digits = std::min(signedDigitsOf(values_[term.parameter]), mostDigits_);
            if (term.op == oneOp) {
                prices_.total += digits > 0 && bits_[index] > 0 ? lutsOfABias : 0;
                continue;
            }
            const auto count = static_cast<float>(digits);
            prices_.perDigit[term.parameter] += lutsPerBit * bits_[term.op] + lutsPerDigit;
            luts += pay(term.op, count * lutsPerBit, count * lutsPerDigit);
            perBit_[term.op] += perBit_[index] / static_cast<float>(terms.size());
            allDigits += digits;
        }
        // The first term of a sum needs no adder.
        prices_.total -= allDigits > 0 ? luts / allDigits : 0;
    }

    void charge(int index) {
        const ScalarOp& op = graph_.ops[index];
        const std::span<const ScalarTerm> terms = graph_.termsOf(op);
        switch (op.kind) {
        case Kind::One:
        case Kind::Input:
        case Kind::Lookup:
            break;
        case Kind::Sum:
            chargeSum(index);
            break;
        case Kind::Product:
            pay(terms[0].op, bits_[terms[1].op] / 2, 0);
            pay(terms[1].op, bits_[terms[0].op] / 2, 0);
            break;
        case Kind::Select:
        case Kind::Stair:
            for (const ScalarTerm& term : terms) {
                pay(term.op, 0.25F, 0);
            }
            perBit_[terms[2].op] += perBit_[index] / 2;
            perBit_[terms[3].op] += perBit_[index] / 2;
            break;
        case Kind::Function: {
            // A LUT holds 64 entries of one bit, and a table has at most 1024.
            const float luts = bits_[index] * std::exp2(std::clamp(bits_[terms[0].op], 6.0F, 10.0F) - 6);
            prices_.total += luts;
            perBit_[terms[0].op] += bits_[terms[0].op] > 6 ? luts / 2 : 1;
            break;
        }
        case Kind::Quantise: {
            const ScalarGrid& grid = graph_.grids[op.detail];
            if (grid.saturates) {
                pay(index, 1, 0);
            }
            prices_.perBitOfGrid[op.detail] += perBit_[index] + grid.lutsPerBit;
            break;
        }
        }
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
