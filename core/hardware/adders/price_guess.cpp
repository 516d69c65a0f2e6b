#include "core/base/utility.hpp"
#include "core/hardware/adders/column_heights.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace lutra {

namespace adders {
namespace {

/// What some outputs cost if nothing is shared, and what tells how much can be.
class UnsharedTally {
public:
    explicit UnsharedTally(const SumList& list) : list_(list), shifts_(list.inputs.size()) {}

    void add(const SumList::Output& output) {
        ColumnHeights heights(wordWidth(output.range));
        auto constant = static_cast<UnsignedWide>(output.constant);
        for (const AdderTerm& term : output.terms) {
            const OffsetCode code = offsetCodeOf(list_.inputs[term.node].range);
            heights.add(term.shift, code);
            constant += code.offsetAs(term);
            inputBits_ += code.width;
            shifts_[term.node] |= UnsignedWide{1} << term.shift;
        }
        luts_ += heights.lutsWith(constant);
        digits_ += sizeOf(output.terms);
        ++outputs_;
    }

    bool canShare() const { return digits_ > static_cast<double>(list_.inputs.size()); }

    AdderPrice timesShares(double luts, double adders) const {
        return {std::llround(luts_ * luts), std::llround((digits_ - outputs_) * adders)};
    }

    /// Sharing grows with how often three digits meet by chance. The constants are fitted to searched graphs.
    AdderPrice shared() const {
        if (digits_ == 0) {
            return {};
        }
        double places = 0;
        for (const UnsignedWide shifts : shifts_) {
            const auto lowest = static_cast<Wide>(shifts & -shifts);
            places += shifts == 0 ? 0 : outputs_ * (bitLength(static_cast<Wide>(shifts)) - bitLength(lowest) + 1);
        }
        constexpr double digitsOfABlock = 40000;
        const double meetings = std::min(digits_, digitsOfABlock) * std::pow(digits_ / places, 3);
        const double width = inputBits_ / digits_;
        const double worth = width / (width + 3);
        return timesShares(std::pow(1 + 174 * meetings, -0.072 * worth), std::pow(1 + 960 * meetings, -0.083 * worth));
    }

private:
    const SumList& list_;
    /// For each input, a bit for each shift that it has anywhere.
    std::vector<UnsignedWide> shifts_;
    double luts_ = 0;
    double digits_ = 0;
    double outputs_ = 0;
    double inputBits_ = 0;
};

/// An output that is a multiple of one input, as the input and the odd part of its weight.
std::pair<int, Wide> oddMultipleOf(const Terms& terms) {
    Wide weight = 0;
    for (const AdderTerm& term : terms) {
        weight += shiftLeft(term.negative ? -1 : 1, term.shift - terms[0].shift);
    }
    return {terms[0].node, weight};
}

} // namespace
} // namespace adders

AdderPrice guessAdderPrice(const AdderProblem& problem) {
    const adders::SumList digits = adders::signedDigits(problem);
    adders::UnsharedTally sums(digits);
    adders::UnsharedTally multiples(digits);
    std::set<std::pair<int, Wide>> known;
    for (const adders::SumList::Output& output : digits.outputs) {
        if (output.terms.empty()) {
            continue;
        }
        if (output.constant != 0 || output.terms.front().node != output.terms.back().node) {
            sums.add(output);
        } else if (known.insert(adders::oddMultipleOf(output.terms)).second) {
            multiples.add(output);
        }
    }
    const AdderPrice ofSums = sums.shared();
    const AdderPrice ofMultiples = multiples.timesShares(0.9, 0.65);
    // Sharing uses up the slack.
    const adders::DepthLimit limit = adders::depthLimit(digits, sums.canShare() ? problem.slack : 0);
    return {ofSums.luts + ofMultiples.luts, ofSums.adders + ofMultiples.adders, limit.floor + limit.levels};
}

} // namespace lutra
